#!/usr/bin/env bash
# cairn's own cost: for each trivial package, sandbox and audit included, and for an install with nothing to do.
# Usage: bench/overhead.sh CAIRN
set -euo pipefail
cairn=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir trivial
# shellcheck disable=SC2016 # The variable is make's.
printf 'all:\ninstall:\n\ttouch $(PREFIX)/file\n' >trivial/Makefile
tar -cf trivial.tar trivial
sum=$(sha256sum trivial.tar | cut -d' ' -f1)

# Wall and CPU milliseconds of a command, divided by $1.
milliseconds() {
  local TIMEFORMAT='%R %U %S' count=$1
  shift
  { time "$@" >/dev/null 2>&1; } 2>&1 | awk -v n="$count" '{ printf "%.1f ms wall, %.1f ms CPU\n", $1 * 1000 / n, ($2 + $3) * 1000 / n }'
}

for count in 30 300; do
  names=()
  for ((i = 0; i < count; i++)); do
    names+=("\"p$i\"")
    mkdir -p "repo$count/p$i"
    printf 'summary = "trivial"\nbuild.system = "make"\n[[versions]]\nversion = "1"\nsources = [{ url = "file://%s", sha256 = "%s" }]\n' \
      "$work/trivial.tar" "$sum" >"repo$count/p$i/recipe.toml"
  done
  mkdir "repo$count/everything"
  printf 'summary = "all"\nbuild.system = "bundle"\ndepends = [%s]\n[[versions]]\nversion = "1"\n' \
    "$(IFS=,; echo "${names[*]}")" >"repo$count/everything/recipe.toml"
  install=("$cairn" install everything -j1 --repo "repo$count" --root "root$count" --stage stage)
  echo "$count packages, each: $(milliseconds "$count" "${install[@]}")"
  "${install[@]}" | grep 'already installed' >/dev/null
  echo "$count packages, nothing to do: $(milliseconds 1 "${install[@]}")"
done
