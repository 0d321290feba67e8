# Stands in for upstream's CMakeLists.txt, which Debian's archive of comgr 2.6 leaves out.
cmake_minimum_required(VERSION 3.16)
project(amd_comgr VERSION 2.6.0 LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(AMDDeviceLibs REQUIRED CONFIG)
find_package(Clang REQUIRED CONFIG)
find_package(LLD REQUIRED CONFIG)

set(amd_comgr_NAME amd_comgr)
configure_file(include/amd_comgr.h.in include/amd_comgr.h @ONLY)
configure_file(src/exportmap.in exportmap @ONLY)

file(GLOB_RECURSE sources src/*.cpp)
add_library(amd_comgr SHARED ${sources})
set_target_properties(amd_comgr PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_definitions(amd_comgr PRIVATE AMD_COMGR_EXPORT AMD_COMGR_GIT_BRANCH=none AMD_COMGR_GIT_COMMIT=none)
target_include_directories(amd_comgr PRIVATE src ${LLVM_INCLUDE_DIRS} INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(amd_comgr PRIVATE lldELF lldCommon clang-cpp LLVM pthread dl)
target_link_options(amd_comgr PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/exportmap,--no-undefined")

# These embed the device libraries and OpenCL's headers.
include(cmake/bc2h.cmake)
include(cmake/opencl_pch.cmake)
include(cmake/DeviceLibs.cmake)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(amd_comgr-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS amd_comgr EXPORT amd_comgr-config)
install(EXPORT amd_comgr-config DESTINATION lib/cmake/amd_comgr)
install(FILES "${PROJECT_BINARY_DIR}/amd_comgr-config-version.cmake" DESTINATION lib/cmake/amd_comgr)
install(FILES "${PROJECT_BINARY_DIR}/include/amd_comgr.h" DESTINATION include/amd_comgr)
