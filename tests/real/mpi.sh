#!/bin/bash
# Builds four MPI stacks for real, and runs two-rank programs on each. It takes hours of CPU time, so CI leaves it out.
# Usage: tests/real/mpi.sh ROOT [OPTION...]
# The options go to every cairn command. Needs gcc, gfortran, clang and micromamba.
set -u

root=$(realpath -m "${1:?usage: $0 ROOT [OPTION...]}")
shift
options=("$@")
program=${CAIRN:-$(dirname "$0")/../../cairn}
# Installed packages link to these, so they stay.
externals=${CAIRN_EXTERNALS:-$root/externals}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0
failed=0

cairn() { "$program" --root "$root" "${options[@]}" "$@"; }

check() {
  local claim=$1
  shift
  if "$@" >"$work/output" 2>&1; then
    passed=$((passed + 1))
    echo "ok      $claim"
  else
    failed=$((failed + 1))
    echo "FAILED  $claim"
    tail -n 30 "$work/output"
  fi
}

# prints PATTERN COMMAND...: the command succeeds, and a line of its output matches.
prints() {
  local pattern=$1 output
  shift
  output=$("$@" 2>&1) && grep -E -e "$pattern" <<<"$output" && return
  echo "$output"
  return 1
}

# refuses PATTERN COMMAND...: likewise, but it ends with status 1.
refuses() {
  local pattern=$1 output status
  shift
  output=$("$@" 2>&1)
  status=$?
  echo "$output"
  [ "$status" = 1 ] && grep -qE -e "$pattern" <<<"$output"
}

fetch_external() { [ -d "$externals/$1" ] || micromamba create -y -q -p "$externals/$1" -c conda-forge "${@:2}"; }

declare_external() {
  printf '[packages.%s]\nbuildable = false\nexternals = [{ spec = "%s", prefix = "%s" }]\n' "${1%%@*}" "$1" "$2"
}

# prove CONFIG SPEC: installs it, and runs its C and Fortran checks.
prove() {
  check "$2 installs" cairn --config "$1" install --untested "$2"
  check "$2 passes its audit" cairn --config "$1" audit "$2"
  check "$2 gives correct results" cairn --config "$1" test "$2"
}

# ring SPEC OPTION...: runs the C ring under Open MPI with nothing but the stack's environment.
ring() {
  local settings
  settings=$(cairn env "$1") || return
  # shellcheck disable=SC2016 # The inner shell expands them.
  env -i PATH=/usr/bin:/bin bash -c 'eval "$1" && mpicc "$2" -o "$3" &&
    mpirun --allow-run-as-root --oversubscribe -n 2 "${@:4}" "$3"' ring \
    "$settings" "$(dirname "$0")/../../recipes/openmpi/ring.c" "$work/ring" "${@:2}"
}

built_by() { readelf -p .comment "$(cairn location "$1")/lib/$2"; }

needs_no_hip() {
  local needed
  needed=$(ldd "$(cairn location "$1")/lib/libmpi.so") && ! grep libamdhip64 <<<"$needed"
}

make_headerless_rocm() {
  local hip
  hip=$(cairn location "$1") || return
  mkdir -p "$work/rocm/.info" && ln -s "$hip/lib" "$work/rocm/lib" && echo 6.4.3 >"$work/rocm/.info/version"
}

check "conda-forge has XPMEM" fetch_external xpmem --no-deps xpmem=2.7.4
check "conda-forge has UCC and its UCX" fetch_external ucc ucc=1.3.0 ucx=1.18.0
declare_external xpmem@2.7.4 "$externals/xpmem" >"$work/xpmem.toml"
declare_external ucc@1.3.0~rocm "$externals/ucc" >"$work/ucc.toml"
declare_external ucx@1.18.0~rocm "$externals/ucc" >>"$work/ucc.toml"
declare_external hip@6.4.3 "$work/rocm" >"$work/headerless.toml"

ucx="ucx@1.13.1+rocm+verbs+xpmem"

spec="openmpi@5.0.7+rocm fabrics=ucx,xpmem,cma amdgpu_target=gfx90a ^$ucx ^llvm+prebuilt"
prove "$work/xpmem.toml" "$spec"
check "UCX carries the messages unasked" prints "all connections are ucx" \
  ring "$spec" --mca hook_comm_method_display mpi_init
check "libmpi loads no HIP" needs_no_hip "$spec"

check "a ROCm tree without headers is ready" make_headerless_rocm "hip ^llvm+prebuilt"
check "UCX fails on that tree, and names the transport" refuses "ROCm transport" \
  cairn --config "$work/headerless.toml" install "ucx@1.13.1+rocm~verbs"

prove "$work/xpmem.toml" "mpich@4.0.2 netmod=ucx ^$ucx ^llvm+prebuilt"
check "MPICH 4.0.2 refuses HIP, and says why" refuses "memoryType" cairn plan "mpich@4.0.2+rocm amdgpu_target=gfx90a"

spec="openmpi@4.1.4+cxx %clang fabrics=ucx,cma ^$ucx %gcc ^llvm+prebuilt"
prove "$work/xpmem.toml" "$spec"
check "clang built that Open MPI" prints "clang version" built_by "$spec" libmpi.so

spec="openmpi@4.1.4 %clang fabrics=ucx,ucc,cma"
prove "$work/ucc.toml" "$spec"
check "UCC does the allreduce" prints "running ucc allreduce" ring "$spec" --mca coll_ucc_verbose 3

echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
