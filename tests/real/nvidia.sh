#!/bin/bash
# Installs HIP for NVIDIA GPUs into ROOT, unless it is there, and compiles and links with it. It needs no GPU.
# Usage: nvidia.sh ROOT. CAIRN names the tool. Needs Lmod, CMake and a conda client.
# shellcheck disable=SC2317 # The checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

spec=(rocm gpu=nvidia cuda_arch=90)
hello=$top/recipes/hip/gpu_hello.cpp

# With NVIDIA's driver a program must give the right result; elsewhere it must start and say that it has no GPU.
expect_program() {
  local status=0
  expect "the GPU code in $1" "$("$stack/cuda/bin/cuobjdump" --list-elf "$1" | grep -o 'sm_[0-9]*' | sort -u | paste -sd,)" \
    "${2:-sm_90}"
  [[ ${2:-} ]] && return
  env -i "./$1" || status=$?
  expect "the status of $1" "$status" "$([[ -e /dev/nvidiactl ]] && echo 0 || echo 77)"
}

with_module() {
  set +u
  module() { eval "$("${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}" bash "$@")"; }
  module use "$root/modules/lua"
  module load "$module_name"
  "$@"
}

packages() {
  expect "the packages" "$(cairn plan --json "${spec[@]}" | jq -r '[.nodes[].name] | sort | join(" ")')" \
    "cuda hip hipcc hipify hipother rocm"
}

converted_cuda() {
  cp "$top/recipes/rocm/mm.cu" .
  hipify-perl --inplace mm.cu
  hipcc mm.cu -o mm
  expect_program mm
  expect "the platform" "$(hipconfig --platform)" nvidia
}

empty_environment() {
  env -i "$stack/bin/hipcc" "$hello" -o gpu_hello
  expect_program gpu_hello
}

options_of_clang() {
  cp "$hello" hello.hip
  hipcc -Wall -O2 -fPIC -std=gnu++17 -c hello.hip -o 'the hello.o'
  hipcc 'the hello.o' -Wl,-z,now -o gpu_hello
  expect_program gpu_hello
  readelf -d gpu_hello | grep BIND_NOW
}

named_targets() {
  hipcc --offload-arch=sm_80,sm_86 -c "$hello" -o two.o
  expect_program two.o sm_80,sm_86
  hipcc -arch=sm_75 -c "$hello" -o one.o
  expect_program one.o sm_75
}

# The first block of that language in the page for users.
example() { awk -v start="\`\`\`$1" '$0 == start { inside = 1; next } inside && /^```/ { exit } inside' "$top/docs/first-program.md"; }

cmake_package() {
  example cpp >square.hip
  example cmake >CMakeLists.txt
  cmake -B build -DCMAKE_CXX_COMPILER=hipcc
  cmake --build build
  expect_program build/square sm_90
  (build/square || true) | grep -E '^(7 squared is 49|cudaError(InsufficientDriver|NoDevice))$'
}

exported_checks() {
  cairn test "${spec[@]}" --export checks
  env -i PATH=/usr/bin:/bin checks/run.sh | tee output
  grep -E ' 0 failed$' output
}

only_cuda_13() {
  printf '[packages.cuda]\nbuildable = false\nexternals = [{ spec = "cuda@13.0.88", prefix = "%s" }]\n' "$PWD" >site.toml
  refused 'CUDA 13 removed' plan rocm@5.7.1 gpu=nvidia --config site.toml
}

vendor_stays() {
  expect "the vendor" "$(cairn plan --json rocm | jq -r '.nodes[] | select(.name == "hip").variants.gpu')" amd
}

check "install ${spec[*]}" cairn install "${spec[@]}"
((failed == 0)) || finish
stack=$(cairn location --stack "${spec[@]}")
module_name=$(cairn install --json "${spec[@]}" | jq -r '.stacks[0].module')

check "no LLVM, ROCr or comgr is in the plan" packages
check "a CUDA program builds after hipify-perl" with_module converted_cuda
check "hipcc works with an empty environment" empty_environment
check "hipcc takes .hip files and clang's options" with_module options_of_clang
check "a named target replaces cuda_arch" with_module named_targets
check "the users' page builds with CMake's find_package(hip)" with_module cmake_package
check "the self-checks build, and run without cairn" exported_checks
check "a cuda_arch that the toolkit lacks is refused" refused 'Blackwell needs CUDA 12.8' plan rocm gpu=nvidia cuda_arch=100
check "HIP 5.7 is refused over CUDA 13" only_cuda_13
check "rocm still means AMD" vendor_stays
finish
