#!/bin/sh
# LLVM's CMake package searches the host for every library that LLVM was built with, in each project that uses it.
# Only zlib and zstd are ever linked, and the linker's search path already holds the right ones.
set -eu

sed -i '/^  find_package(/d' lib/cmake/llvm/LLVMConfig.cmake
sed -i 's/ZLIB::ZLIB/z/; s/zstd::libzstd_shared/zstd/' lib/cmake/llvm/LLVMExports.cmake lib/cmake/lld/LLDTargets.cmake
