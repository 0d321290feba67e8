cmake_minimum_required(VERSION 3.21)
project(rocsparse VERSION 3.4.0 LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(hip REQUIRED)

file(GLOB sources src/level1/*.cpp)
add_library(rocsparse STATIC ${sources})
target_include_directories(rocsparse PRIVATE include src/include ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/rocsparse)
target_link_libraries(rocsparse PRIVATE hip::device)
install(TARGETS rocsparse)

include(GenerateExportHeader)
generate_export_header(rocsparse EXPORT_FILE_NAME rocsparse/rocsparse-export.h)
configure_file(include/rocsparse-version.h.in rocsparse/rocsparse-version.h)
