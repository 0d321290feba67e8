#!/bin/bash
# Builds the HIP core of ROCm into ROOT, unless it is there, and uses it as a newcomer would. It needs no GPU.
# Usage: core.sh ROOT [VERSION]. CAIRN names the tool; MODULECMD names Environment Modules' modulecmd.tcl;
# LLVM_SPEC names a compiler other than llvm+prebuilt.
# shellcheck disable=SC2317 # The checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

version=${2:-6.4.3}
spec=("rocm@$version" amdgpu_target=gfx90a "^${LLVM_SPEC:-llvm+prebuilt}")

expect_targets() {
  local found
  found=$(cairn audit --json --path "$PWD/$1" | grep -o 'gfx[0-9a-z]*' | sort -u | paste -sd,)
  expect "the GPU code in $1" "$found" "$2"
}

# Where the kernel has AMD's driver, a program must give the right result; elsewhere it must say "no device".
expect_run() {
  local status=0
  env -i "$@" || status=$?
  expect "the status of $1" "$status" "$([[ -e /dev/kfd ]] && echo 0 || echo 77)"
}

expect_program() {
  expect_targets "$1" gfx90a
  expect_run "./$1"
}

start_lmod() {
  module() { eval "$("${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}" bash "$@")"; }
  module use "$root/modules/lua"
}

start_tcl() {
  module() { eval "$(tclsh "$modulecmd" bash "$@")"; }
  module use "$root/modules/tcl"
}

with_module() {
  set +u
  "start_$1"
  module load rocm
  expect "hipcc" "$(command -v hipcc)" "$ROCM_PATH/bin/hipcc"
  "${@:2}"
}

hello() {
  hipcc "$top/recipes/hip/gpu_hello.cpp" -o gpu_hello
  expect_program gpu_hello
}

converted_cuda() {
  cp "$top/recipes/rocm/mm.cu" .
  hipify-perl --inplace mm.cu
  hipcc mm.cu -o mm
  expect_program mm
}

runtime_compilation() {
  hipcc "$top/recipes/hip/runtime_compile.cpp" -o rtc -lhiprtc
  expect_run AMD_COMGR_CACHE=0 ./rtc gfx90a | tee output
  grep 'compiled a kernel for gfx' output
}

# As in a program that was linked by the host's compiler, and opens HIP later.
beside_host_libstdcxx() {
  "$stack/bin/hipcc" "$top/recipes/hip/runtime_compile.cpp" -o rtc -lhiprtc
  expect_run LD_PRELOAD="$(g++ -print-file-name=libstdc++.so.6)" AMD_COMGR_CACHE=0 ./rtc gfx90a | tee output
  grep 'compiled a kernel for gfx' output
}

# Given no target, hiprtc opens the HIP runtime to ask for one.
beside_another_rocm() {
  echo 'void _exit(int); __attribute__((constructor)) static void loaded(void) { _exit(9); }' >other.c
  gcc -shared -fPIC other.c -o libamdhip64.so
  printf '%s\n' '#include <hip/hiprtc.h>' 'int main() { hiprtcProgram p;' \
    'hiprtcCreateProgram(&p, "int a;", "k.hip", 0, nullptr, nullptr); hiprtcCompileProgram(p, 0, nullptr); }' >rtc.cpp
  "$stack/bin/hipcc" rtc.cpp -o rtc -lhiprtc
  env -i LD_LIBRARY_PATH="$PWD" LD_DEBUG=files AMD_COMGR_CACHE=0 ./rtc 2>loaded
  grep "calling init: .*/libamdhip64\.so\.${version%%.*}$" loaded
}

host_openmp() {
  printf '#include <omp.h>\nint main() { int n = 0;\n#pragma omp parallel num_threads(3) reduction(+ : n)\nn++;\nreturn n - 3; }\n' >threads.cpp
  "$stack/bin/$1" -fopenmp threads.cpp -o threads
  env -i ./threads
}

disassembly() {
  "$stack/bin/hipcc" --offload-device-only --no-gpu-bundle-output -c "$top/recipes/hip/gpu_hello.cpp" -o kernel.o
  "$stack/llvm/bin/llvm-objdump" -d kernel.o >listing
  grep s_endpgm listing
}

cmake_project() {
  cmake -S "$top/tests/real/cmake-$1" -B . "-DSOURCE=$top/recipes/hip/gpu_hello.cpp"
  cmake --build .
  expect_program gpu_hello
}

shape() {
  expect "the version" "$(cat "$ROCM_PATH/.info/version")" "$version-0"
  expect "the platform" "$(hipconfig --platform)" amd
  ls "$ROCM_PATH"/{bin/amdclang++,bin/rocm-smi,llvm/bin/clang++,include/hip/hip_runtime.h,lib/libamdhip64.so}
  ls "$ROCM_PATH"/{bin/rocminfo,llvm/bin/amdclang,llvm/bin/amdclang++}
  printf '#include <rocm-core/rocm_version.h>\nROCM_VERSION_MAJOR ROCM_VERSION_MINOR ROCM_VERSION_PATCH\n' >version.c
  expect "the header's version" "$(gcc -E -P "-I$ROCM_PATH/include" version.c | xargs | tr ' ' .)" "$version"
}

# Host compilers add no run path.
start_without_run_path() {
  printf '%s\n' '#include <dlfcn.h>' '#include <hip/hip_runtime_api.h>' '#include <roctracer/roctx.h>' \
    'int main(void) { int n; hipGetDeviceCount(&n); roctxRangePushA("outer");' \
    'return roctxRangePushA("inner") != 1 || !dlopen("libhiprtc.so", RTLD_NOW); }' >host.c
  gcc -D__HIP_PLATFORM_AMD__ "-I$ROCM_PATH/include" host.c "-L$ROCM_PATH/lib" -lamdhip64 -lroctx64 -ldl -o host
  ./host
}

others_keep_their_libraries() {
  local directory
  for directory in ${LD_LIBRARY_PATH//:/ }; do ls "$directory"; done >offered
  grep libamdhip64 offered
  expect "what is not ROCm's" "$(grep -vE '^(lib)?(amd|hip|hsa|roc)' offered)" ""
}

# Usage: installed_by_cmake COMPILER
installed_by_cmake() {
  cmake -S "$top/tests/real/cmake-host" -B . "-DCMAKE_C_COMPILER=$1" -DCMAKE_INSTALL_PREFIX=installed
  cmake --build .
  cmake --install .
  installed/bin/host
}

# The user's tree has more than hip's, which the recipe checks.
every_package() {
  sh "$top/recipes/hip/link-every-package.sh" "$ROCM_PATH" "$(command -v gcc)" "$(command -v g++)" \
    "$top/recipes/hip/every-package.cmake"
  printf 'cmake_minimum_required(VERSION 3.21)\nproject(p C)\nfind_package(ROCmCMakeBuildTools REQUIRED)\n' >CMakeLists.txt
  cmake .
}

code_objects() {
  hipcc -c "$top/recipes/hip/gpu_hello.cpp" -o kernel.o
  roc-obj-ls kernel.o | grep gfx90a
  roc-obj -d kernel.o
  grep s_endpgm kernel.o*gfx90a.s
}

# Usage: expect_compiled_for TARGETS COMMAND...
expect_compiled_for() {
  "${@:2}" '-###' 2>commands
  expect "the targets of ${*:2}" "$(grep -o '"-target-cpu" "gfx[0-9a-z]*' commands | cut -d '"' -f 4 | sort -u | paste -sd,)" "$1"
}

wrapper_follows_clang() {
  touch kernel.cpp kernel.hip hip
  echo '-x hip' >language
  echo '--offload-arch=gfx1100' >target
  expect_compiled_for gfx90a amdclang++ -c @language kernel.cpp
  expect_compiled_for gfx90a "$ROCM_PATH/llvm/bin/amdclang" -c kernel.hip
  expect_compiled_for gfx1100 amdclang++ -c @target kernel.hip
  expect_compiled_for gfx906 amdclang++ -c --offload-arch=gfx906 kernel.hip
  expect_compiled_for "" amdclang++ -Werror -c kernel.cpp -o hip
}

# Without the module, and with a GPU that is not the stack's.
asking_the_gpu() {
  on_gpu() { cairn run "${spec[@]}" --virtual-gpu gfx1100 -- env -u LD_LIBRARY_PATH "$@"; }
  on_gpu rocminfo | tee agents
  grep -E '^ +Name: +gfx1100' agents
  expect "amdgpu-arch" "$(on_gpu "$stack/llvm/bin/amdgpu-arch")" gfx1100
  touch kernel.hip
  expect_compiled_for gfx1100 on_gpu amdclang++ -c --offload-arch=native kernel.hip
}

unloading() {
  set +u
  "start_$1"
  # The module systems keep their own records in the environment.
  visible() { env | grep -vE '^(_|LOADEDMODULES=|LMOD_|MODULES_)' | sort; }
  visible >before
  module load rocm
  command -v hipcc
  module unload rocm
  visible | diff before -
}

empty_environment() {
  env -i "$stack/bin/hipcc" "$top/recipes/hip/gpu_hello.cpp" -o gpu_hello
  expect_program gpu_hello
}

foreign_environment() {
  mkdir bin
  printf '#!/bin/sh\ntouch "%s/nvcc-ran"\n' "$PWD" >bin/nvcc
  chmod +x bin/nvcc
  PATH=$PWD/bin:$PATH CUDA_PATH=$PWD ROCM_PATH=$PWD HIP_PATH=$PWD "$stack/bin/hipcc" "$top/recipes/hip/gpu_hello.cpp" -o gpu_hello
  test ! -e nvcc-ran
  expect_program gpu_hello
}

bare_clang() {
  local link=()
  [[ $version != 5.* ]] || link=(--hip-link) # clang 17 links the runtime only when told to.
  "$stack/bin/amdclang++" -x hip "${link[@]}" "$top/recipes/hip/gpu_hello.cpp" -o gpu_hello
  expect_program gpu_hello
}

named_target() {
  "$stack/bin/hipcc" --offload-arch=gfx1100 "$top/recipes/hip/gpu_hello.cpp" -o gpu_hello
  expect_targets gpu_hello gfx1100
}

nothing_to_rebuild() {
  cairn list --json >before
  cairn plan --json "${spec[@]}" >nodes
  expect "the actions" "$(grep -o '"action": *"[a-z]*' nodes | cut -d '"' -f 4 | sort -u | paste -sd,)" installed
  cairn install "${spec[@]}"
  cairn list --json | diff before -
}

# Usage: kernels COMMAND ROOT TARGETS [OPTION...]     (a small HIP library, in a root of its own above the core's)
kernels() {
  echo "upstreams = [\"$root\"]" >site.toml
  "$tool" "$1" kernels "amdgpu_target=$3" --root "$2" --config site.toml "${@:4}"
}

# Usage: expect_compiles N ROOT TARGETS     (N sides of one source file are not in the compiler cache)
expect_compiles() {
  : >cache/log
  kernels install "$2" "$3" "${recipe[@]}" --config ccache.toml
  expect "compiles for $3" "$(awk '/^#/ { file = $2 } file ~ /atomics/ && /^cache_miss/' cache/log | wc -l)" "$1"
}

added_target() {
  local recipe=(--repo "$top/tests/real/repo" --source "kernels=$top/recipes/hip") both=gfx90a,gfx1100 library
  mkdir cache
  echo "ccache = \"$PWD/cache\"" >ccache.toml
  echo "stats_log = $PWD/cache/log" >cache/ccache.conf
  expect_compiles 2 first gfx90a
  expect_compiles 2 first "$both"
  expect_compiles 0 second "$both"
  library=$(kernels location second "$both")/lib/libkernels.so
  cp "$library" cached.so
  rm -r second # Its path is in the library's run path.
  kernels install second "$both" "${recipe[@]}"
  cmp cached.so "$library"
}

# The hipcc of a site's ROCm searches only its own tree.
library_over_external() {
  local hash
  hash=$(cairn plan "${spec[@]}" | awk '$3 ~ /^hip@/ { print $2 }')
  printf 'sandbox_paths = ["%s"]\n[packages.hip]\nexternals = [{ spec = "hip@%s", prefix = "%s" }]\nbuildable = false\n' \
    "$root/store" "$version" "$(cairn location "hip/$hash")" >site.toml
  "$tool" install rocprim amdgpu_target=gfx90a --root root --config site.toml --mirror "$root/sources"
  "$tool" test rocprim --root root --config site.toml | tee report
  grep -E '^(passed|skipped) +rocprim/' report
}

# Arguments: the status and a pattern of the message, then the recipe's only source.
source_refused() {
  local status=0
  mkdir -p repo/sample root
  printf 'summary = "A sample"\n[[versions]]\nversion = "1"\nsources = [{ %s }]\n[build]\nsystem = "copy"\n' "$3" \
    >repo/sample/recipe.toml
  "$tool" --root root --repo repo install sample 2>message || status=$?
  cat message
  expect "the status" "$status" "$1"
  grep -qE "$2" message
  find root -path 'root/store*/*' -name '*sample*' >left
  expect "what is installed" "$(<left)" ""
}

unwritable_root() {
  mkdir -m 555 root
  source_refused 1 'root.*(ermission|writ)|writ.*root' "url = \"file://$work/sample.tar\", sha256 = \"$sample_sum\""
}

check "install ${spec[*]}" cairn install "${spec[@]}"
((failed == 0)) || finish
stack=$(cairn location --stack "${spec[@]}")
# Where the host lacks these, or its CMake is older than 3.21 and does not know HIP, cairn has built with its own.
for package in cmake pkgconf; do
  prefix=$(cairn location "$package" 2>/dev/null) && PATH=$prefix/bin:$PATH
done
modulecmd=${MODULECMD:-$("$top/tests/support/environment_modules.sh" "$work/modules")}

for system in lmod tcl; do
  check "$system: the tree is shaped like /opt/rocm" with_module $system shape
  check "$system: hipcc builds a program for gfx90a" with_module $system hello
  check "$system: a CUDA program builds after hipify-perl" with_module $system converted_cuda
  check "$system: hiprtc compiles a kernel" with_module $system runtime_compilation
  check "$system: CMake's enable_language(HIP)" with_module $system cmake_project language
  check "$system: CMake's find_package(hip)" with_module $system cmake_project package
  check "$system: a program without a run path starts, and opens libraries by name" with_module $system start_without_run_path
  check "$system: other programs keep their own zlib and libstdc++" with_module $system others_keep_their_libraries
  check "$system: unloading restores the environment" unloading $system
done
check "hipcc works with an empty environment" empty_environment
check "hipcc ignores nvcc and another ROCM_PATH" foreign_environment
check "amdclang++ builds for the stack's target" bare_clang
check "--offload-arch replaces the stack's target" named_target
check "amdclang reads a command line as clang does" with_module lmod wrapper_follows_clang
check "CMake's FindHIP links a program" with_module lmod cmake_project module
check "hiprtc works beside the host's libstdc++" beside_host_libstdcxx
check "hiprtc opens no other ROCm's runtime" beside_another_rocm
if [[ $version != 5.* && -z ${LLVM_SPEC-} ]]; then
  check "hipcc builds OpenMP for the host" host_openmp hipcc
  check "amdclang++ builds OpenMP for the host" host_openmp amdclang++
  check "llvm-objdump disassembles a kernel" disassembly
  check "roc-obj lists, extracts and disassembles code objects" with_module lmod code_objects
  check "CMake installs a program with OpenMP and link-time optimisation" with_module lmod installed_by_cmake amdclang
fi
if [[ $version != 5.* ]]; then
  check "every CMake package and pkg-config file is found and links" with_module lmod every_package
  check "rocminfo, amdgpu-arch and --offload-arch=native see the virtual GPU" asking_the_gpu
  check "a library that is built over a site's ROCm passes its check" library_over_external
fi
check "cairn test passes" cairn test "${spec[@]}"
check "a second install builds nothing" nothing_to_rebuild
check "with ccache, a further target costs its own compile and the host's, and changes no byte" added_target

tar -cf sample.tar -C "$top" LICENSE
sample_sum=$(sha256sum sample.tar | cut -c1-64)
wrong_sum=$(echo other | sha256sum | cut -c1-64)
check "a wrong checksum is refused" source_refused 1 "$sample_sum" "url = \"file://$work/sample.tar\", sha256 = \"$wrong_sum\""
check "a missing source is named" source_refused 1 'absent\.tar' "url = \"file://$work/absent.tar\", sha256 = \"$wrong_sum\""
check "a bad recipe is refused" source_refused 2 'recipe\.toml:4:' "link = \"file://$work/sample.tar\""
check "an unwritable root is refused" unwritable_root
finish
