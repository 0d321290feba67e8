#!/usr/bin/env bash
# The audit's peak memory as a tree grows and, given an installed stack, its share of that stack's build. The share is
# an upper bound, since `cairn audit` also hashes every file again. Needs GNU time, and jq for the share.
# Usage: bench/audit.sh CAIRN [ROOT SPEC...]
set -euo pipefail
cairn=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

peak_memory() {
  { env time -f '%M KiB at most, %e s' "$cairn" audit --path "$1" --gpu gfx90a >/dev/null; } 2>&1
}

for count in 2000 20000; do
  "$(dirname "$0")/support/library_tree.sh" "$work/tree$count" "$count"
  echo "$count libraries: $(peak_memory "$work/tree$count")"
done
for bundles in 1000 100000; do
  perl -e '$id = "hipv4-amdgcn-amd-amdhsa--gfx90a";
           print pack("a4096", pack("a24 Q<4 a*", "__CLANG_OFFLOAD_BUNDLE__", 1, 2048, 2048, length $id, $id)) for 1 .. shift' \
    "$bundles" >"$work/bundles"
  echo "one file of $bundles bundles, $(du -m "$work/bundles" | cut -f1) MiB: $(peak_memory "$work/bundles")"
done

[[ $# -gt 2 ]] || exit 0
root=$2
shift 2
env time -o "$work/time" -f '%U %S' "$cairn" audit "$@" --root "$root" --json >"$work/audit.json"
jq -r '.packages[].hash' "$work/audit.json" | while read -r hash; do
  jq '.build.cost.cpu_seconds // 0' "$root/store/$hash"-*/.cairn/evidence.json
done | awk -v audit="$(awk '{ print $1 + $2 }' "$work/time")" '{ build += $1 } END {
  printf "%d packages: audit %.1f s CPU, build %.0f s CPU, %.2f%%\n", NR, audit, build, 100 * audit / build }'
