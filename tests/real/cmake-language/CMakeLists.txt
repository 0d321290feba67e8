# A user's project in CMake's HIP language. It names no compiler, path or GPU target.
cmake_minimum_required(VERSION 3.21)
project(hello LANGUAGES CXX)
enable_language(HIP)
add_executable(gpu_hello "${SOURCE}")
set_source_files_properties("${SOURCE}" PROPERTIES LANGUAGE HIP)
