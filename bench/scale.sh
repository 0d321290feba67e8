#!/usr/bin/env bash
# Runs each command on a root and on one ten times its size, and prints the ratios of their CPU time and peak memory.
# Usage: scale.sh CAIRN. Needs GNU time and squashfs-tools.
set -euo pipefail
cairn=$(realpath "${1:?usage: $0 CAIRN}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: recipe NAME FILES DEPENDENCY...
recipe() {
  local depends=("${@:3}")
  mkdir -p "repo/$1" "files/$1/share/$1"
  seq -f "files/$1/share/$1/%g" "$2" | xargs touch
  tar -cf "$1.tar" -C files "$1"
  printf 'summary = ""\nbuild.system = "copy"\ndepends = [%s]\n[[versions]]\nversion = "1"\n' \
    "$(IFS=,; echo "${depends[*]@Q}")" >"repo/$1/recipe.toml"
  printf 'sources = [{ url = "file://%s", sha256 = "%s" }]\n' "$PWD/$1.tar" "$(sha256sum <"$1.tar" | cut -c1-64)" \
    >>"repo/$1/recipe.toml"
}

# Each shape writes recipes for `top`, which depends on p1.
wide() {
  for number in $(seq $((30 * $1))); do recipe "p$number" 10; done
  # shellcheck disable=SC2046 # One word for each package.
  recipe top 10 $(seq -f p%g $((30 * $1)))
}
deep() {
  recipe p1 10
  for number in $(seq 2 $((16 * $1))); do recipe "p$number" 10 "p$((number - 1))"; done
  recipe top 10 "p$((16 * $1))"
}
files() {
  recipe p1 $((4000 * $1))
  recipe top 10 p1
}

commands=("plan top" "fetch top --to mirror" "install top" "install top" "list" "env top" "audit top" "audit --path root/store"
  "why top p1" "graph top" "impact top --without p1" "push top --to cache --unsigned" "image top --to image --compression lz4"
  "uninstall top" "gc" "install top --cache cache --unsigned")

measure() {
  local TIMEFORMAT='%3U %3S' words
  for command in "${commands[@]}"; do
    read -ra words <<<"$command"
    { time env time -f %M -o memory "$cairn" --root root --stage stage --repo repo "${words[@]}" >log 2>&1; } 2>cpu ||
      { cat log >&2 && return 1; }
    echo "$(<cpu) $(<memory) $command"
  done
}

for shape in wide deep files; do
  for factor in 1 10; do
    mkdir "$work/$shape$factor"
    (cd "$work/$shape$factor" && "$shape" $factor && measure >figures)
  done
  paste "$work/${shape}1/figures" "$work/${shape}10/figures" | awk -F '\t' -v shape=$shape '{
    split($1, small, " "); split($2, large, " "); sub(/^[^a-z]*/, "", $1)
    printf "%-6s %-40s %6.2f s, %4.1f times the CPU, %4.1f times the memory\n", shape, $1, large[1] + large[2],
      (large[1] + large[2]) / (small[1] + small[2]), large[3] / small[3] }'
done
