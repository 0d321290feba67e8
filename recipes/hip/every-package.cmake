# Finds each CMake package of the tree, and links a program to each library that they define.
cmake_minimum_required(VERSION 3.21)
project(everything C CXX)

file(GLOB packages RELATIVE $ENV{ROCM_PATH}/lib/cmake $ENV{ROCM_PATH}/lib/cmake/*)
list(REMOVE_ITEM packages hip-lang) # enable_language(HIP) is its only user.
foreach(package IN LISTS packages)
  find_package(${package} REQUIRED CONFIG)
endforeach()

add_library(main OBJECT main.c)
get_directory_property(targets IMPORTED_TARGETS)
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(SHARED|STATIC)_LIBRARY$" AND target MATCHES "::")
    string(MAKE_C_IDENTIFIER uses_${target} program)
    add_executable(${program} $<TARGET_OBJECTS:main>)
    set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
    target_link_options(${program} PRIVATE LINKER:--trace,--no-as-needed)
    target_link_libraries(${program} -Wl,--whole-archive $<TARGET_FILE:${target}> -Wl,--no-whole-archive ${target})
  endif()
endforeach()
