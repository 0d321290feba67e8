# The virtual AMD GPU. cairn builds it as a package, with the site's compiler and for the site's CPU.
cmake_minimum_required(VERSION 3.21)
project(virtual-gpu LANGUAGES C CXX)

find_package(Threads REQUIRED)

# A folder may include only those before it.
set(VIRTUAL_GPU_LAYERS base memory decoding execution isa kernels queues driver)

add_library(virtual_gpu_model OBJECT)
foreach(layer IN LISTS VIRTUAL_GPU_LAYERS)
  file(GLOB sources CONFIGURE_DEPENDS "${layer}/*.cpp")
  target_sources(virtual_gpu_model PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()
target_include_directories(virtual_gpu_model PUBLIC .)
target_link_libraries(virtual_gpu_model PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# C++17 is all that ROCm asks of a site's compiler.
set_target_properties(virtual_gpu_model PROPERTIES
  CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON UNITY_BUILD_MODE GROUP)
# A formula must round exactly where it says. The other two let loops over lanes vectorise.
target_compile_options(virtual_gpu_model PUBLIC -ffp-contract=off -fno-math-errno -fno-trapping-math
                                                $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-pragmas>)

add_library(virtual_gpu_driver MODULE)
target_link_libraries(virtual_gpu_driver PRIVATE virtual_gpu_model)
set_target_properties(virtual_gpu_driver PROPERTIES PREFIX "" OUTPUT_NAME driver LIBRARY_OUTPUT_DIRECTORY lib/virtual-gpu)

add_library(virtual-gpu MODULE preload.c)
target_link_libraries(virtual-gpu PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(virtual-gpu PROPERTIES C_STANDARD 11 LIBRARY_OUTPUT_DIRECTORY lib UNITY_BUILD OFF)
add_dependencies(virtual-gpu virtual_gpu_driver)

# What a listing of the topology's nodes shows, for a CPU and up to eight devices.
set(beside "${PROJECT_BINARY_DIR}/lib/virtual-gpu")
foreach(last RANGE 1 8)
  math(EXPR count "${last} + 1")
  foreach(node RANGE ${last})
    file(WRITE "${beside}/nodes-${count}/${node}" "")
  endforeach()
  list(APPEND listings "${beside}/nodes-${count}")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS virtual-gpu DESTINATION lib)
  install(TARGETS virtual_gpu_driver DESTINATION lib/virtual-gpu)
  install(DIRECTORY ${listings} DESTINATION lib/virtual-gpu)
endif()
