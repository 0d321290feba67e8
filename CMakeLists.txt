cmake_minimum_required(VERSION 3.21)
project(cairn VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Builds ROCm and GPU-aware MPI from source, without root, and proves the result")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

option(CAIRN_TESTS "Build the tests and benchmarks" OFF)
option(CAIRN_FUZZERS "Build the libFuzzer targets too; needs clang" OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CAIRN_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/dependencies.cmake)
include(cmake/generated.cmake)

# A layer may include only the layers before it. `solve` comes late, so that nothing which builds can choose anew.
set(CAIRN_LAYERS base step spec target binary recipe site plan source build audit store cache stack schedule install slurm solve impact cli)

# What cairn-step is made of. It needs no library but fmt, so that it starts in a millisecond.
file(GLOB step_sources CONFIGURE_DEPENDS src/step/*.cpp)
foreach(name error files process text)
  list(APPEND step_sources "${PROJECT_SOURCE_DIR}/src/base/${name}.cpp")
endforeach()
add_library(cairn_step STATIC ${step_sources})
target_include_directories(cairn_step PUBLIC src)
target_link_libraries(cairn_step PUBLIC Threads::Threads PRIVATE fmt::fmt-header-only)
set_target_properties(cairn_step PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_library(cairn_core STATIC ${CAIRN_GENERATED_SOURCES})
target_link_libraries(cairn_core PUBLIC cairn_step cairn_dependencies)
set_target_properties(cairn_core PROPERTIES UNITY_BUILD_MODE GROUP)
# Every unit compiles the standard containers, JSON and regular expressions anew, so a unity build has only three, of
# about equal size. These layers each start one.
set(first_of_units base build solve)
foreach(layer IN LISTS CAIRN_LAYERS)
  if(layer IN_LIST first_of_units)
    set(unit ${layer})
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "src/${layer}/*.cpp")
  list(REMOVE_ITEM sources ${step_sources})
  target_sources(cairn_core PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
endforeach()
set_source_files_properties(${CAIRN_GENERATED_SOURCES} PROPERTIES UNITY_GROUP ${unit})

# It runs inside sandboxes, which show no library of the toolchain that built it. RHEL packages the static libstdc++
# apart, but there the distribution's shared one serves.
add_executable(cairn-step src/step_main.cpp)
target_link_libraries(cairn-step PRIVATE cairn_step fmt::fmt-header-only)
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ CAIRN_HAS_STATIC_LIBSTDCXX)
if(CAIRN_HAS_STATIC_LIBSTDCXX)
  target_link_options(cairn-step PRIVATE -static-libstdc++ -static-libgcc)
endif()

add_executable(cairn src/main.cpp)
add_dependencies(cairn cairn-step)
target_link_libraries(cairn PRIVATE cairn_core)

# The binary looks for ../share/cairn/recipes, in the build tree as when installed.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/cairn")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/recipes" "${PROJECT_BINARY_DIR}/share/cairn/recipes" SYMBOLIC)

include(cmake/packaging.cmake)

if(CAIRN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
