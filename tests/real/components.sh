#!/bin/bash
# Builds the tested libraries and tools of ROCm into ROOT, and uses them. It needs no GPU, but takes hours.
# Usage: components.sh ROOT. CAIRN names the tool; LLVM_SPEC names a compiler other than llvm+prebuilt.
# shellcheck disable=SC2317 # The checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

full=(rocm+libs+opencl+tools amdgpu_target=gfx90a "^${LLVM_SPEC:-llvm+prebuilt}")

in_full() { cairn run "${full[@]}" -- "$@"; }

# The library is named, so that it is built even while it is marked untested.
found_by_cmake() {
  local library=("$1" "${full[@]:1}")
  cairn install "${library[@]}" --untested
  printf 'cmake_minimum_required(VERSION 3.21)\nproject(user CXX)\nfind_package(%s REQUIRED)\n' "$1" >CMakeLists.txt
  printf 'add_executable(check "%s")\ntarget_link_libraries(check %s)\n' "$top/recipes/$1/check.cpp" "$2 hip::host" \
    >>CMakeLists.txt
  cairn run "${library[@]}" -- cmake -B build -DCMAKE_CXX_COMPILER=hipcc -DCMAKE_CXX_STANDARD=17
  cmake --build build
  grep "^$1_DIR:PATH=$root/" build/CMakeCache.txt
}

opencl_platform() {
  in_full clinfo >platforms || true # Its status says whether there is a GPU.
  grep 'AMD Accelerated Parallel Processing' platforms
}

marked_ranges() {
  printf '#include <roctracer/roctx.h>\nint main() { return roctxRangePushA("a") != 0 || roctxRangePushA("b") != 1; }\n' >ranges.cpp
  in_full hipcc ranges.cpp -o ranges -lroctx64
  ./ranges
}

check "install ${full[*]}" cairn install "${full[@]}"
check "its programs build and start" cairn test "${full[@]}"
for target in roc::rocrand roc::rocfft hip::hipfft roc::rocsparse roc::rocblas roc::rocsolver; do
  check "CMake finds ${target#*::}" found_by_cmake "${target#*::}" "$target"
done
check "the OpenCL loader finds the stack's runtime" opencl_platform
check "ROCTX counts nested ranges" marked_ranges
finish
