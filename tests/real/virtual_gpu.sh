#!/bin/bash
# Runs kernels on the virtual GPU, through the HIP core in ROOT, which it builds unless it is there.
# Usage: virtual_gpu.sh ROOT [TARGET...]. CAIRN names the tool; SEEDS and KERNELS choose the random programs.
# shellcheck disable=SC2317 # The checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

spec=(rocm amdgpu_target=gfx90a ^llvm+prebuilt)
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(gfx90a gfx942 gfx950 gfx1030 gfx1100)
sources=$top/tests/real/virtual_gpu
ulimit -c 0

listed() { tr ' ' , <<<"$*"; }

# Usage: compile PROGRAM TARGETS ARGUMENT...
compile() {
  "$stack/bin/hipcc" -std=c++17 -w -ffp-contract=off -fwrapv -fno-strict-aliasing "-I$top/recipes/hip" "-I$sources" \
    "--offload-arch=$2" -o "$work/$1" "${@:3}"
}

# Usage: on GPUS [OPTION...] -- COMMAND...
on() { timeout 300 "$tool" --root "$root" run "${spec[@]}" --virtual-gpu "$@"; }

# Usage: prints PATTERN COMMAND...
prints() {
  "${@:2}" 2>&1 | tee output
  grep -qE "$1" output
}

# Usage: ends STATUS PATTERN COMMAND...
ends() {
  local status=0
  "${@:3}" >output 2>&1 || status=$?
  cat output
  expect "the status" "$status" "$1"
  grep -qE "$2" output
}

programs() {
  compile features "$(listed "${targets[@]}")" "$sources/features.cpp"
  compile unoptimised gfx90a -O0 "$sources/features.cpp"
  for name in sharing mistakes; do compile "$name" gfx90a "$sources/$name.cpp"; done
  compile first.o gfx90a -c "$sources/managed.cpp"
  compile other.o gfx90a -c -DOTHER "$sources/managed.cpp"
  compile managed gfx90a "$work/first.o" "$work/other.o"
  g++ -std=c++17 "$sources/write_random_kernels.cpp" -o "$work/write_random_kernels"
}

# Usage: random_kernels SEED
random_kernels() {
  "$work/write_random_kernels" "$1" "${KERNELS:-6}" >random.cpp
  compile random "$(listed "${targets[@]}")" "-O$(($1 % 3 + 1))" random.cpp
  for target in "${targets[@]}"; do
    echo "$target:"
    on "$target" -- "$work/random"
  done
}

every_target_loads() {
  local all=() target
  while read -r target _; do
    [[ $target == gfx* && $target != *-generic ]] || continue
    # For some targets the planner would choose another ROCm than the one under test.
    cairn plan --json rocm "amdgpu_target=$target" ^llvm+prebuilt >plan.json || continue
    grep -q '"action": *"build"' plan.json || all+=("$target")
  done <"$top/data/gpu-processors.tsv"
  ((${#all[@]} > 30))
  compile load "$(listed "${all[@]}")" -O0 "$sources/load.cpp"
  for target in "${all[@]}"; do prints "^cairn virtual GPU, $target" on "$target" -- "$work/load"; done
}

generic_code_runs() {
  compile generic gfx9-4-generic,gfx11-generic -mcode-object-version=6 "$top/recipes/hip/gpu_hello.cpp"
  for target in gfx950 gfx1153; do on "$target" -- "$work/generic"; done
}

check "install ${spec[*]}" cairn install "${spec[@]}"
((failed == 0)) || finish
stack=$(cairn location --stack "${spec[@]}")

check "cairn test passes with nothing skipped, and says where" \
  prints '^[1-9][0-9]* passed, 0 skipped.* 0 failed, not on hardware but on a virtual gfx90a' \
  cairn test "${spec[@]}" --virtual-gpu gfx90a
check "the programs compile" programs
for target in "${targets[@]}"; do check "$target: HIP's features work" on "$target" -- "$work/features"; done
check "gfx90a: they work without optimisation" on gfx90a -- "$work/unoptimised" shuffles atomics private heap
for seed in ${SEEDS:-1 2}; do check "the random kernels of seed $seed agree with the host" random_kernels "$seed"; done
check "for every target, the runtime starts and loads code" every_target_loads
check "generic code runs on the newest GPUs of its family" generic_code_runs

check "two devices reach each other's memory" prints 'direct access: ok' on gfx90a,gfx90a -- "$work/sharing" peers
check "with a small BAR they can only copy" prints 'copies only: ok' \
  on gfx90a,gfx90a --virtual-bar small -- "$work/sharing" peers
for driver in amd mainline; do
  for bar in large small; do
    check "$driver driver, $bar BAR: two processes share a buffer" \
      on gfx90a --virtual-driver "$driver" --virtual-bar "$bar" -- "$work/sharing" processes
  done
done

mistake() { on gfx90a "${@:2}" -- "$work/mistakes" "$1"; }
check "a right program ends" ends 0 'it ran to the end' mistake none
check "a wild address faults" ends 134 'Memory access fault .* address 0x1234000' mistake wild
check "freed memory faults" ends 134 'Memory access fault' mistake freed
check "host memory that is not registered faults" ends 134 'Memory access fault' mistake host
check "with XNACK it does not" ends 0 'it ran to the end' on gfx90a:xnack+ -- "$work/mistakes" host
check "an address beyond the last is a violation" ends 134 APERTURE_VIOLATION mistake aperture
check "a failed assert prints and aborts" ends 134 "assertion .value == 1. failed" mistake assert
check "what is no instruction is illegal" ends 134 ILLEGAL_INSTRUCTION mistake garbage
check "the CPU reads device memory through a large BAR" ends 0 'it ran to the end' mistake device
check "and crashes on a small one" ends 139 'small BAR' mistake device --virtual-bar small
check "code for another target is refused" ends 1 hipErrorInvalidDeviceFunction on gfx1030 -- "$work/mistakes" none
check "an unknown instruction stops by name" ends 70 "cannot run 'ds_append v0' on gfx90a" mistake instruction
check "an unknown ioctl stops by number" ends 70 'KFD ioctl 0x7f is not implemented' mistake ioctl

check "without a temporary directory, HIP says so" ends 1 'Set TMPDIR to a writable directory' \
  on gfx90a -- env TMPDIR=/nonexistent "$work/mistakes" none
check "a managed variable works" ends 0 '^hipSuccess copied 10$' on gfx90a -- "$work/managed"
check "without a GPU it keeps its value" ends 0 '^hipErrorNoDevice refused 5$' env ROCR_VISIBLE_DEVICES=-1 "$work/managed"
check "and so it does on another GPU" ends 0 '^hipErrorInvalidDeviceFunction refused 5$' on gfx1030 -- "$work/managed"
finish
