# Unpacks conda-forge's GCC and its glibc 2.17 into CMAKE_INSTALL_PREFIX, and writes toolchain.cmake for them.
cmake_minimum_required(VERSION 3.21...3.31)
project(cairn-toolchain LANGUAGES NONE)
include(../../bootstrap/archives.cmake)

# One at a time, since they create the same directories.
foreach(name sysroot kernel-headers libgcc libstdcxx libzlib libzstd ld binutils libgcc-devel libstdcxx-devel gxx gcc)
  cairn_conda_package(${name} .)
  if(DEFINED previous)
    ExternalProject_Add_StepDependencies(${name} install ${previous})
  endif()
  set(previous ${name})
endforeach()

set(tools "${CMAKE_INSTALL_PREFIX}/bin/x86_64-conda-linux-gnu")
file(CONFIGURE OUTPUT toolchain.cmake @ONLY CONTENT [[
set(CMAKE_C_COMPILER "@tools@-gcc")
set(CMAKE_CXX_COMPILER "@tools@-g++")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static-libgcc)
# Nothing may come from the host's /usr.
set(CMAKE_FIND_ROOT_PATH "@CMAKE_INSTALL_PREFIX@/x86_64-conda-linux-gnu/sysroot" ${CMAKE_PREFIX_PATH})
set(ENV{PKG_CONFIG_LIBDIR} "@CMAKE_INSTALL_PREFIX@/none")
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
]])
