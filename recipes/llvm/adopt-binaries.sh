#!/bin/sh
# Makes conda-forge's LLVM packages, unpacked into the current directory, stand on their own.
# Arguments: the prefixes of zlib, zstd and xz.
set -eu

for library in "$1/lib/libz.so.1" "$2/lib/libzstd.so.1" "$3/lib/liblzma.so.5"; do
  if [ -e "$library" ]; then ln -s "$library" lib/; fi
done
find . -xtype l -delete

# These name the sysroot of a conda environment.
find bin -name '*.cfg' -delete
# Only then does a stack's clang++ lead to the stack's own copy of clang.
ln -sf clang bin/clang++
