#!/bin/sh
# LLVM's program opens the HIP runtime by its bare name, and was built before there was one to have on its run path.
self=$(readlink -f "$0")
stack=${self%/lib/llvm/bin/*}
export LD_LIBRARY_PATH="$stack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
# This script has taken the link's place, so a neighbour's link shows the way to LLVM's own directory.
neighbour=$(readlink -f "${self%/*}/llvm-mc")
exec "${neighbour%/*}/amdgpu-arch" "$@"
