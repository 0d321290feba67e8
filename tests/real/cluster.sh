#!/bin/bash
# Deploys real packages as a cluster would. It needs no GPU and no root.
# Usage: cluster.sh ROOT [PART...]. CAIRN names the tool, and MIRROR a directory of sources to try first.
#   offline  builds the HIP core from a mirror, with the network unshared, in a fresh root
#   slurm    builds four libraries on two Slurm nodes, through a time limit and a killed slurmd, in a fresh root
#   core     pushes ROOT's HIP core, and uses it under a longer path with ROOT hidden
#   mpi      likewise for Open MPI; MPI_SPEC chooses which, and may hold a --config
#   image    compiles against an unpacked image of ROOT's HIP core, with ROOT hidden
# The last three first install what ROOT lacks. A ROOT that exists must have been made with `padding`.
# shellcheck disable=SC2317 # The checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

parts=("${@:2}")
((${#parts[@]} > 0)) || parts=(offline slurm core mpi image)
core=(rocm amdgpu_target=gfx90a ^llvm+prebuilt)
read -ra mpi <<<"${MPI_SPEC:-openmpi+rocm ^llvm+prebuilt}"
mirror=(${MIRROR:+--mirror "$MIRROR"})
longer=$work/software/$(tr / _ <<<"$root")
hello=$top/recipes/hip/gpu_hello.cpp

hiding_root() { bwrap --dev-bind / / --tmpfs "$root" "$@"; }
at_longer_root() { hiding_root "$tool" --root "$longer" "$@"; }

offline_build() {
  "$tool" --root login "${mirror[@]}" fetch "${core[@]}" --to mirror
  bwrap --dev-bind / / --unshare-net "$tool" --root compute --mirror mirror install "${core[@]}"
  "$tool" --root compute run rocm -- hipcc "$hello" -o gpu_hello
}

slurm() { "$top/tests/support/slurm_cluster.sh" "$1" "$work/slurm" "${@:2}"; }

eventually() {
  for _ in $(seq 600); do
    "$@" && return
    sleep 1
  done
  echo "it never came about that: $*"
  return 1
}

running_on() { slurm run squeue --noheader --states=running --nodelist="$1" --format=%i | grep .; }
requeued() { slurm run scontrol show job "$1" | grep 'Restarts=[1-9]'; }

slurm_build() {
  local libraries=(zlib xz zstd libevent) limited lost
  local install=("$tool" --root "$PWD/root" --stage "$PWD/stage" install "${libraries[@]}" --slurm)
  # The cluster has no network, so its sources come through a mirror too.
  "$tool" --root root "${mirror[@]}" fetch "${libraries[@]}" --to mirror
  install+=(--mirror "$PWD/mirror")
  slurm start
  trap 'slurm stop' EXIT
  slurm run "${install[@]}" --detach
  limited=$(eventually running_on n1)
  lost=$(eventually running_on n2)
  slurm run scontrol update "JobId=$limited" TimeLimit=1
  slurm kill n2
  eventually requeued "$limited"
  slurm run scontrol update "JobId=$limited" TimeLimit=60
  eventually requeued "$lost"
  slurm revive n2
  slurm run "${install[@]}"

  grep -r 'near the time limit' root/logs/slurm
  slurm run squeue --noheader >queue
  expect "the jobs that are left" "$(<queue)" ""
  "$tool" --root root list --json | jq -r '.packages[].hash' | sort >installed
  "$tool" --root elsewhere plan --json "${libraries[@]}" | jq -r '.nodes[].hash' | sort | diff installed -
}

ensure_installed() {
  echo 'padding = 160' >padded.toml
  cairn location --stack "$@" || cairn --config padded.toml "${mirror[@]}" install "$@"
}

moved() {
  ensure_installed "$@"
  cairn push "$@" --to "$work/cache" --key "$work/site.key"
  at_longer_root key trust "$work/site.key.pub"
  at_longer_root install "$@" --cache "$work/cache" 2>&1 | tee output
  expect "the packages that were compiled" "$(grep -c ': built in' output)" 0
}

# The program must start, and either work or say that it has no GPU.
starts() { hiding_root env -i "$@" || (($? == 77)); }

moved_hipcc() {
  at_longer_root run rocm -- hipcc "$hello" -o gpu_hello
  starts ./gpu_hello
}

moved_hiprtc() {
  at_longer_root run rocm -- hipcc "$top/recipes/hip/runtime_compile.cpp" -o rtc -lhiprtc
  starts AMD_COMGR_CACHE=0 ./rtc gfx90a | tee output
  grep 'compiled a kernel for gfx' output
}

moved_cmake() {
  at_longer_root run rocm -- cmake -S "$top/tests/real/cmake-$1" -B . "-DSOURCE=$hello"
  at_longer_root run rocm -- cmake --build .
  starts ./gpu_hello
}

moved_mpirun() {
  at_longer_root run openmpi -- mpicc "$top/recipes/openmpi/ring.c" -o ring
  at_longer_root run openmpi -- mpirun --allow-run-as-root --oversubscribe -n 2 ./ring
}

unpacked_image() {
  ensure_installed "${core[@]}"
  cairn image "${core[@]}" --to rocm.squashfs --compression lz4
  unsquashfs -quiet -no-progress -dest image rocm.squashfs
  cp "$top/recipes/rocm/mm.cu" .
  hiding_root image/bin/hipify-perl --inplace mm.cu
  hiding_root image/bin/hipcc mm.cu -o mm
  hiding_root image/bin/hipcc "$hello" -o gpu_hello
  starts ./mm
  starts ./gpu_hello
}

cairn key create site.key >/dev/null
for part in "${parts[@]}"; do
  case $part in
    offline) check "the core builds from a mirror without a network" offline_build ;;
    slurm) check "a build on two nodes survives a time limit and a killed slurmd" slurm_build ;;
    core)
      check "the core moves to a longer root" moved "${core[@]}"
      check "hipcc works there" moved_hipcc
      check "hiprtc works there" moved_hiprtc
      check "CMake's enable_language(HIP) works there" moved_cmake language
      check "CMake's find_package(hip) works there" moved_cmake package
      ;;
    mpi)
      check "Open MPI moves to a longer root" moved "${mpi[@]}"
      check "mpicc and mpirun work there" moved_mpirun
      ;;
    image) check "the samples compile against the unpacked image" unpacked_image ;;
    *) echo "there is no part called $part" >&2 && exit 2 ;;
  esac
done
finish
