cmake_minimum_required(VERSION 3.21)
project(rocrand_part CXX ASM)
set(CMAKE_CXX_STANDARD 17)
find_package(hip REQUIRED)

set(rocrand_VERSION_NUMBER 0)
configure_file(include/rocrand/rocrand_version.h.in include/rocrand/rocrand_version.h @ONLY)
add_library(tables OBJECT src/rocrand_sobol32_precomputed.S)
target_include_directories(tables PRIVATE src)
add_library(rocrand_part SHARED src/rng/generator_type_sobol32.cpp src/rng/generator_type_mrg31k3p.cpp
            src/rng/generator_type_mtgp32.cpp)
target_include_directories(rocrand_part PRIVATE include "${PROJECT_BINARY_DIR}/include")
target_link_libraries(rocrand_part PRIVATE tables hip::device)
install(TARGETS rocrand_part)
