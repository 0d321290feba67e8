cmake_minimum_required(VERSION 3.21)
project(cairn VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Builds ROCm and GPU-aware MPI from source, without root, and proves the result")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

option(CAIRN_TESTS "Build the tests and benchmarks" OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

include(cmake/dependencies.cmake)
include(cmake/generated.cmake)

# A layer may include only the layers before it.
set(CAIRN_LAYERS base spec target binary recipe site plan source build audit store cache stack schedule impact cli)

add_library(cairn_core STATIC ${CAIRN_GENERATED_SOURCES})
target_include_directories(cairn_core PUBLIC src)
target_link_libraries(cairn_core PUBLIC cairn_dependencies)
set_target_properties(cairn_core PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(layer IN LISTS CAIRN_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "src/${layer}/*.cpp")
  target_sources(cairn_core PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()

add_executable(cairn src/main.cpp)
target_link_libraries(cairn PRIVATE cairn_core)

# The binary looks for ../share/cairn/recipes, in the build tree as when installed.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/cairn")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/recipes" "${PROJECT_BINARY_DIR}/share/cairn/recipes" SYMBOLIC)

if(CAIRN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
