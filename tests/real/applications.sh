#!/bin/bash
# Builds real applications with the modules of ROOT, and runs their own tests on the virtual GPU.
# Usage: applications.sh ROOT [gromacs|lammps|sundials|spfft...]. CAIRN names the tool. The sources come through apt.
# It needs Lmod and Perl, and for SpFFT the development packages of FFTW, GoogleTest, CLI11 and nlohmann-json.
# shellcheck disable=SC2317 # The checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

settings=(amdgpu_target=gfx90a ^llvm+prebuilt)
applications=("${@:2}")
((${#applications[@]} > 0)) || applications=(gromacs lammps sundials spfft)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

on_gpu() { timeout 1800 "$tool" --root "$root" run --virtual-gpu gfx90a rocm "${settings[@]}" -- "$@"; }

# Usage: unpack DIRECTORY PACKAGE SHA256     (an archive of a source package in Debian 13, which ROOT/sources keeps)
unpack() {
  mkdir -p repo/archive "$1"
  printf 'summary = "An archive"\nbuild.system = "copy"\n[[versions]]\nversion = "1"\n%s\n' \
    "sources = [{ apt = \"$2\", suite = \"trixie\", sha256 = \"$3\" }]" >repo/archive/recipe.toml
  cairn fetch archive --repo repo
  tar -xf "$root/sources/$3" -C "$1" --strip-components=1
}

with_modules() {
  set +u
  module() { eval "$("${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}" bash "$@")"; }
  module use "$root/modules/lua"
  module load rocm cmake
  expect "hipcc" "$(command -v hipcc)" "$ROCM_PATH/bin/hipcc"
  "$@"
}

gromacs() {
  unpack source gromacs 0df09f9d45a99ef00e66b9baa9493a27e906813763a3b6c7672217c66b43ea11
  unpack tests gromacs 78b72161b4fdb45597b7ef8a005c017de9d856d3e68832a5a46dffc4dfc5e08d
  cmake -S source -B build -DGMX_GPU=HIP -DGMX_HIP_TARGET_ARCH=gfx90a \
    "-DCMAKE_HIP_COMPILER=$ROCM_PATH/bin/amdclang++" "-DCMAKE_PREFIX_PATH=$ROCM_PATH" \
    -DGMX_FFT_LIBRARY=fftpack -DGMX_SIMD=None -DGMX_USE_COLVARS=none -DGMX_USE_PLUMED=OFF -DGMX_USE_TNG=OFF \
    -DGMXAPI=OFF -DBUILD_TESTING=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O0
  cmake --build build --target gmx
  PATH=$PWD/build/bin:$PATH
  cd tests
  # GROMACS computes energy groups only on the CPU.
  on_gpu perl gmxtest.pl -nt 1 -ntomp 1 -mdparam '-nb gpu' -only '^nbnxn.(?!energy-groups)' complex | tee output
  grep -x 'All 14 complex tests PASSED' output
}

thermodynamics() { awk '$1 == "Loop" { inside = 0 } inside { $1 = $1; print } $1 == "Step" { inside = 1 }' "$1"; }

lammps() {
  unpack source lammps 3671165bd52fad36734e0a9136c5bc5ecb225e03988f8c89aa13366a8b53b1c7
  cmake -S source/cmake -B build -DPKG_GPU=on -DGPU_API=HIP -DHIP_ARCH=gfx90a -DGPU_PREC=double \
    -DHIP_USE_DEVICE_SORT=no -DBUILD_MPI=no -DBUILD_OMP=no -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O0
  cmake --build build --target lmp
  on_gpu build/lmp -suffix gpu -in source/examples/melt/in.melt | tee output
  grep 'Using acceleration for lj/cut' output
  thermodynamics source/examples/melt/log.8Apr21.melt.g++.1 >reference
  expect "the rows of the reference" "$(wc -l <reference)" 6
  thermodynamics output | diff reference -
}

sundials() {
  unpack source sundials 8ed409272af77e958d0ac02fd72199d8643063faf2aa61811e5c615d7db5cf8e
  cmake -S source -B build -DENABLE_HIP=ON -DAMDGPU_TARGETS=gfx90a -DCMAKE_C_COMPILER=hipcc -DCMAKE_CXX_COMPILER=hipcc \
    -DBUILD_STATIC_LIBS=OFF -DCMAKE_BUILD_TYPE=Release
  cmake --build build --target cvAdvDiff_kry_hip
  on_gpu build/examples/cvode/hip/cvAdvDiff_kry_hip | diff source/examples/cvode/hip/cvAdvDiff_kry_hip.out -
}

spfft() {
  [[ -e $root/stacks/hipfft ]] || cairn install hipfft "${settings[@]}"
  module load hipfft
  unpack source spfft 675a048124a96b8c7f89d59d3ac0355833e28b38622e76c4d478ee91b25d766c
  cmake -S source -B build -DSPFFT_GPU_BACKEND=ROCM -DSPFFT_MPI=OFF -DSPFFT_BUILD_TESTS=ON -DSPFFT_BUNDLED_LIBS=OFF
  cmake --build build --target run_local_tests
  on_gpu build/tests/run_local_tests '--gtest_filter=*GPUSize11x12x13' | tee output
  grep -F '[  PASSED  ] 3 tests.' output
}

check "install rocm" cairn install rocm "${settings[@]}"
check "install CMake, as GROMACS needs 3.28" cairn install cmake@3.31
((failed == 0)) || finish
for application in "${applications[@]}"; do
  check "$application builds, and its results on the virtual GPU are right" with_modules "$application"
done
finish
