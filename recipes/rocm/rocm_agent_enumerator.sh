#!/bin/sh
# hipcc and CMake build for what this prints when they are given no target: the stack's targets, or else this
# machine's GPUs, or else a word that clang refuses.
targets='{amdgpu_target}'
[ -n "$targets" ] || targets=$("${0%/*}/../lib/llvm/bin/amdgpu-arch" 2>/dev/null)
echo "${targets:-no-GPU-here-so-pass---offload-arch}" | tr , '\n'
