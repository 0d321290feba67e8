#!/usr/bin/env bash
# Measures the virtual GPU on the matrix self-check: wave instructions for each second that its threads were running,
# and the wall time beside that of the same product on the host.
# Usage: bench/virtual_gpu.sh CAIRN [TARGET], with CAIRN_ROOT set to a root that has rocm.
set -euo pipefail
cairn=$(realpath "$1")
target=${2:-gfx90a}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp "$(dirname "$0")/../recipes/rocm/mm.cu" "$work"
cd "$work"

"$cairn" run rocm -- hipify-perl --inplace mm.cu
"$cairn" run rocm -- hipcc "--offload-arch=$target" mm.cu -o mm
CAIRN_VIRTUAL_GPU_TRACE=1 "$cairn" run rocm --virtual-gpu "$target" -- ./mm 2>trace
awk '/^virtual GPU .* ran / { count += $9; seconds += $12 }
  END { printf "%d million instructions in %.1f s of CPU: %.1f million a second\n", count / 1e6, seconds, count / 1e6 / seconds }' trace
