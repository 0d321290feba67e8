#!/bin/sh
# Makes a distribution's LLVM packages, unpacked into the current directory, stand on their own.
# Arguments: the prefixes of zlib, zstd and xz.
set -eu

for library in "$1/lib/libz.so.1" "$2/lib/libzstd.so.1" "$3/lib/liblzma.so.5"; do
  if [ -e "$library" ]; then ln -s "$library" lib/; fi
done
find . -xtype l -delete
rm -rf build info

# The shared library stands for 300 MB of static ones, and CMake must not insist on the files that are left out.
sed -i 's|/lib/libLLVM[A-Za-z0-9]*\.a"|/lib/libLLVM.so"|' lib/cmake/llvm/LLVMExports-*.cmake
sed -i 's/^\(  INTERFACE_LINK_LIBRARIES\) .*/\1 ""/' lib/cmake/llvm/LLVMExports.cmake
sed -i '/^list(APPEND _cmake_import_check_/d' lib/cmake/*/*-rel*.cmake
