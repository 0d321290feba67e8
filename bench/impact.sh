#!/usr/bin/env bash
# `impact --path` on a tree of libraries: without one that all of them load, and without one that none does, which is
# the worse case since every library is then followed to the end.
# Usage: bench/impact.sh CAIRN [COUNT]
set -euo pipefail
cairn=$(realpath "$1")
count=${2:-5000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$(dirname "$0")/support/library_tree.sh" "$work/tree" "$count"

for soname in lib000000.so libunused.so; do
  TIMEFORMAT='%R s wall, %U s user, %S s system'
  taken=$({ time "$cairn" impact --path "$work/tree" --without "$soname" >"$work/answer"; } 2>&1)
  echo "$count libraries without $soname: $taken ($(tail -1 "$work/answer"))"
done
