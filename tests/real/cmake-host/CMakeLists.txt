# Host code with OpenMP and link-time optimisation, which calls the HIP runtime and is installed.
cmake_minimum_required(VERSION 3.21)
project(host C)

include(CheckIPOSupported)
check_ipo_supported()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
find_package(OpenMP REQUIRED)
find_library(runtime amdhip64 REQUIRED)

add_library(threads STATIC threads.c)
target_link_libraries(threads OpenMP::OpenMP_C)
add_executable(host main.c)
target_link_libraries(host threads ${runtime})
install(TARGETS host)
