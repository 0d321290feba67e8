#!/usr/bin/env bash
# Runs each fuzzer of a build of the `fuzz` preset, from seeds that the checkout and the host supply.
# Usage: tests/fuzz/run.sh BUILD [SECONDS]     (inputs that fail are left in BUILD)
set -euo pipefail
build=$(realpath "$1")
seconds=${2:-60}
top=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Usage: seed FUZZER TEXT...
seed() {
  local text
  for text in "${@:2}"; do printf '%b' "$text" >"$(mktemp -p "$1")"; done
}

for source in "$top"/tests/fuzz/*_fuzzer.cpp; do mkdir "$(basename "$source" _fuzzer.cpp)"; done

for recipe in "$top"/recipes/*/recipe.toml; do cp "$recipe" "recipe/$(basename "$(dirname "$recipe")")"; done
"$build/bin/cairn" plan zlib --root root --lock lock/zlib >/dev/null
seed lock 'specs = ["rocm amdgpu_target=gfx90a"]'
seed spec 'ucx@1.2:1.4,=1.6+rocm~cuda x==a,b %c,cxx=gcc@12 target=zen3 cflags="-O2 -g" ^hip /abc' \
  'rocm amdgpu_target=gfx90a:xnack+;mi300x arch=linux-rhel9-zen'
seed config 'packages:\n  ucx:\n    externals:\n    - spec: ucx@1.9\n      prefix: /usr\n    require: [+rocm]\n' \
  'compilers:\n- compiler:\n    spec: gcc@8\n    paths: {cc: /a, cxx: /b}\n    flags: {cflags: -O2}\n' \
  'memory = "1G"\nmode = "750"\n[[compilers]]\nspec = "gcc@8"\ncc = "/a"\n[packages.ucx]\nrequire = "+rocm"\n' \
  'gcc (GCC) 8.5.0' '4:memory:/a/b\n0::/c'
cp "$top"/tests/cache/format-1/*.json cluster
seed cluster '1-2:03:04' 'batch*|64|1000+|2:00:00' '72(x2),36'
seed repo_manifest '<manifest><remote name="a" fetch="u"/><default remote="a"/><project name="p"/></manifest>'
seed source_text 'https://u:p@host:1/a?b' 'file:///a%20b' 'Directory: d\n ab 1 f\n\n' 'E: no'
seed build_text '[ 45%] a: error: b' '  1:\tfile=a [0];  dynamically loaded by b [0]' 'cc -j 8 -I/a/b -c a -o b' \
  'checking for a in -lb... no\nA_DIR:PATH=A-NOTFOUND\nWARNING: unrecognized options: --a' '1.5 GiB'
tar -cf archive/plain -C "$top" tests/real/repo
gzip -k archive/plain
cp "$top"/tests/cache/format-1/*.zst archive
cp /bin/true device_code
seed device_code '__CLANG_OFFLOAD_BUNDLE__\01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\01\0\0\0\0\0\0\0\023\0\0\0\0\0\0\0hipv4-amdgcn-gfx90a' \
  'CCOB\02\0\01\0' '\020\0377\020\0255\01\0\0\0'

# shellcheck disable=SC2016 # The inner shell expands them.
find . -mindepth 1 -maxdepth 1 -type d ! -name root -printf '%f\n' | xargs -P "$(nproc)" -I{} bash -c '
  "$0/bin/$1_fuzzer" -max_total_time="$2" -timeout=20 -seed=1 -artifact_prefix="$0/$1-" "$1" 2>"$1.log" ||
    { tail -n 40 "$1.log" && exit 1; }
  echo "$1: $(tail -n 1 "$1.log")"' "$build" {} "$seconds"
