#!/bin/sh
# Finds each CMake package and pkg-config file of a ROCm tree, and links a program to each library, given no more than
# the module gives. Arguments: the paths of the tree, the C and C++ compilers, and every-package.cmake.
set -eu
tree=$1
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp "$4" "$work/CMakeLists.txt"
cd "$work"

unset CPPFLAGS LDFLAGS LD_RUN_PATH
export ROCM_PATH="$tree" HIP_PLATFORM=amd CMAKE_PREFIX_PATH="$tree" PKG_CONFIG_PATH="$tree/lib/pkgconfig"
echo 'int main(void) { return 0; }' >main.c

# CMake would also search beside each directory on PATH.
cmake . -DCMAKE_C_COMPILER="$2" -DCMAKE_CXX_COMPILER="$3" -DCMAKE_MAKE_PROGRAM="$(command -v make)" \
  -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF
make >trace
for file in "$tree"/lib/pkgconfig/*.pc; do
  name=$(basename "$file" .pc)
  flags=$(pkg-config --cflags --libs "$name")
  eval "\"\$2\" main.c -Wl,--trace,--whole-archive $flags -Wl,--no-whole-archive -o \"uses_\$name\"" >>trace
done

# They are not started, since the libraries may be for a newer CPU.
ldd uses_hip__amdhip64 uses_* >loaded
if grep 'not found' loaded; then exit 1; fi

# Where the host has development packages, a link may succeed by their help alone.
if grep -E '^(/usr)?/lib[^ ]*/lib(drm|elf|lzma|numa|z)[^/]*\.(so|a)$' trace; then
  echo "error: these links need the host's development packages" >&2
  exit 1
fi
