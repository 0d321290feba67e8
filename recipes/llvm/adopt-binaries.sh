#!/bin/sh
# Makes conda-forge's LLVM packages, unpacked into the current directory, stand on their own.
# Arguments: the libraries that they take from dependencies.
# Where one is missing, the loader finds the host's.
set -eu

for library; do
  if [ -e "$library" ]; then ln -s "$library" lib/; fi
done
find . -xtype l -delete

# These name the sysroot of a conda environment.
find bin -name '*.cfg' -delete
# Only then does a stack's clang++ lead to the stack's own copy of clang.
ln -sf clang bin/clang++
