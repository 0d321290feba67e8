#!/bin/sh
# compiles NVCC HOST_COMPILER ARCH,...: succeeds if that toolkit compiles a kernel over these headers for each ARCH.
# The recipe's conflicts go by version numbers; this asks the toolkit itself.
set -eu

nvcc=$1 host=$2 architectures=$3
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cat >"$work/kernel.cu" <<END
#include <hip/hip_runtime.h>
__global__ void fill(unsigned* out) { out[hipThreadIdx_x] = 1; }
END

set --
IFS=,
for arch in $architectures; do set -- "$@" -gencode "arch=compute_$arch,code=sm_$arch"; done
"$nvcc" -ccbin "$host" -D__HIP_PLATFORM_NVIDIA__ "-I${0%/libexec/*}/include" "$@" -fatbin "$work/kernel.cu" -o "$work/kernel"
