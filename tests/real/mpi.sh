#!/usr/bin/env bash
# Builds six MPI stacks for real, and runs two-rank programs on each. That takes over an hour of CPU time, so CI leaves
# it out. Needs gcc, gfortran, clang, micromamba, Slurm and libpmix-dev.
# Usage: tests/real/mpi.sh ROOT
# shellcheck disable=SC2317 # Checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

# Installed packages link to these, so they stay.
externals=${CAIRN_EXTERNALS:-$root/externals}

from_conda() { [[ -d $externals/$1 ]] || micromamba create -y -q -p "$externals/$1" -c conda-forge "${@:2}"; }

declaration() {
  printf '[packages.%s]\nbuildable = false\nexternals = [{ spec = "%s", prefix = "%s" }]\n' "${1%%@*}" "$1" "$2"
}

# Usage: prove SITE SPEC
prove() {
  check "install $2" cairn --config "$work/$1.toml" install "$2"
  check "  it passes its audit" cairn audit "$2"
  check "  its C and Fortran programs give correct results" cairn test "$2"
}

# Usage: ring_prints PATTERN SPEC OPTION...     (with nothing but the stack's environment)
ring_prints() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  env -i PATH=/usr/bin:/bin bash -c 'eval "$1" && mpicc "$2" && mpirun --oversubscribe -n 2 "${@:3}" ./a.out' ring \
    "$(cairn env "$2")" "$top/recipes/openmpi/ring.c" "${@:3}" 2>&1 | tee output
  grep -qE "$1" output
}

needs_no_hip() {
  ldd "$(cairn location "$1")/lib/libmpi.so" >needed
  expect "lines that name HIP" "$(grep -c libamdhip64 needed)" 0
}

# Usage: compiled_by PATTERN SPEC LIBRARY
compiled_by() {
  readelf -p .comment "$(cairn location "$2")/lib/$3" >comment
  expect "whether clang took part" "$(grep -q 'clang version' comment && echo clang || echo gcc)" "$1"
}

rocm_without_headers() {
  mkdir -p rocm/.info
  ln -s "$(cairn location "hip gpu=amd ^llvm+prebuilt")/lib" rocm/lib
  echo 6.4.3 >rocm/.info/version
  declaration hip@6.4.3 "$PWD/rocm" >site.toml
  refused 'ROCm transport' install ucx@1.15.0+rocm~verbs --config site.toml
}

# conda-forge's runtime comes without HIP's headers. Those of 6.4 describe the same ABI.
foreign_rocm() {
  from_conda rocm hip-runtime-amd=6.3.3
  [[ -d $externals/rocm/include/hip ]] ||
    cp -rL "$(cairn location "hip gpu=amd ^llvm+prebuilt")/include/hip" "$externals/rocm/include"
}

starts_under_srun() {
  local cluster=$top/tests/support/slurm_cluster.sh
  cairn run "$1" -- mpicc "$top/recipes/openmpi/ring.c" -o ring
  "$cluster" start "$PWD/cluster"
  # shellcheck disable=SC2064 # The directory is the present one.
  trap "'$cluster' stop '$PWD/cluster'" EXIT
  # The cluster has no other interface, and Open MPI leaves this one out unless it is named.
  OMPI_MCA_btl_tcp_if_include=lo "$cluster" run "$PWD/cluster" srun --mpi=pmix --nodes=1 --ntasks=2 --overcommit ./ring |
    tee output
  grep -q "2 ranks" output
}

check "conda-forge has XPMEM" from_conda xpmem --no-deps xpmem=2.7.4
check "conda-forge has UCC and its UCX" from_conda ucc ucc=1.3.0 ucx=1.18.0
declaration xpmem@2.7.4 "$externals/xpmem" >xpmem.toml
{ declaration ucc@1.3.0~rocm "$externals/ucc" && declaration ucx@1.18.0~rocm "$externals/ucc"; } >ucc.toml

ucx=ucx@1.15.0+rocm+verbs+xpmem
spec="openmpi@5.0.7+rocm fabrics=ucx,xpmem,cma amdgpu_target=gfx90a ^$ucx ^llvm+prebuilt"
prove xpmem "$spec"
check "  UCX carries the messages unasked" ring_prints "all connections are ucx" "$spec" \
  --mca hook_comm_method_display mpi_init
for driver in amd mainline; do
  for bar in large small; do
    check "  it moves device buffers between virtual GPUs, with the $driver driver and a $bar BAR" \
      cairn test "$spec" --virtual-gpu gfx90a,gfx90a --virtual-driver "$driver" --virtual-bar "$bar"
  done
done
check "  libmpi loads no HIP" needs_no_hip "$spec"
check "UCX fails on a ROCm tree without headers, and names the transport" rocm_without_headers

prove xpmem "mpich@4.0.2 netmod=ucx ^$ucx ^llvm+prebuilt"
check "MPICH 4.0.2 refuses HIP, and says why" refused memoryType plan mpich@4.0.2+rocm amdgpu_target=gfx90a

spec="openmpi@4.1.4+cxx+openshmem %clang fabrics=ucx,cma ^$ucx %gcc ^llvm+prebuilt"
prove xpmem "$spec"
check "  clang built it" compiled_by clang "$spec" libmpi.so
check "  GCC built its UCX" compiled_by gcc "$ucx" libucp.so

spec="openmpi@4.1.4 %clang fabrics=ucx,ucc,cma"
prove ucc "$spec"
check "  UCC does the allreduce" ring_prints "running ucc allreduce" "$spec" --mca coll_ucc_verbose 3

check "conda-forge has a ROCm" foreign_rocm
declaration hip@6.3.3 "$externals/rocm" >rocm.toml
spec="openmpi@5.0.7+rocm fabrics=ofi,cma amdgpu_target=gfx90a ^libfabric~verbs ^hip@6.3.3"
prove rocm "$spec"
check "  libfabric carries the messages" ring_prints "all connections are ofi" "$spec" --mca pml cm \
  --mca opal_common_ofi_provider_include tcp --mca hook_comm_method_display mpi_init
check "  srun starts it through PMIx" starts_under_srun "$spec"

prove xpmem "mpich@4.2.1+rocm netmod=ofi amdgpu_target=gfx90a ^libfabric~verbs ^llvm+prebuilt"
finish
