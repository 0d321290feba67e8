# The oldest of the three ways to use HIP from CMake.
cmake_minimum_required(VERSION 3.21)
project(gpu_hello CXX)

set(CMAKE_HIP_ARCHITECTURES OFF) # CMake wants it set, though only hipcc chooses the targets here.
list(APPEND CMAKE_MODULE_PATH $ENV{ROCM_PATH}/lib/cmake/hip)
find_package(HIP MODULE REQUIRED)
set_source_files_properties(${SOURCE} PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_executable(gpu_hello ${SOURCE})
