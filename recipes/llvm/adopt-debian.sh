#!/bin/sh
# Makes Debian's LLVM packages, unpacked into the current directory, independent of /usr.
# Arguments: the prefixes of zlib, zstd and xz.
set -eu

# LLVM's own files look in $ORIGIN/../lib already; these libraries rely on the loader's cache.
for library in libbsd.so.0 libedit.so.2 libicuuc.so.72 libxml2.so.2; do
  # shellcheck disable=SC2016
  patchelf --set-rpath '$ORIGIN' "$(readlink -f "lib/$library")"
done
for library in "$1/lib/libz.so.1" "$2/lib/libzstd.so.1" "$3/lib/liblzma.so.5"; do
  if [ -e "$library" ]; then ln -s "$library" lib/; fi
done
ln -s libLLVM.so.19.1 lib/libLLVM.so
find . -xtype l -delete
rm -rf build

# The shared library stands for the 300 MB of static ones, and CMake must not insist on the files that are left out.
sed -i 's|/lib/libLLVM[A-Za-z0-9]*\.a"|/lib/libLLVM.so.19.1"|' lib/cmake/llvm/LLVMExports-*.cmake
sed -i '/^  INTERFACE_LINK_LIBRARIES /d' lib/cmake/llvm/LLVMExports.cmake
sed -i '/^list(APPEND _cmake_import_check_/d' lib/cmake/*/*-relwithdebinfo.cmake
