#!/usr/bin/env bash
# Installing from a binary cache, against unpacking the same archives with tar and against building.
# Usage: bench/cache.sh CAIRN ROOT SPEC...   ROOT has SPEC installed, and is only read.
# BUILD_SECONDS is the wall time of a cold build of SPEC, as bench/cold.sh prints it.
set -euo pipefail
cairn=$(realpath "$1")
root=$(realpath "$2")
shift 2
work=$(mktemp -d -p /var/tmp)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
"$cairn" key create "$work/key" >/dev/null
echo "trusted_keys = [\"$work/key.pub\"]" >"$work/config.toml"

push() { "$cairn" push "$*" --root "$root" --to "$work/cache" --key "$work/key" >/dev/null; }
restore() { "$cairn" install "$@" --root "$work/r" --cache "$work/cache" --config "$work/config.toml" >"$work/log" 2>&1; }

# Only the packages that the installation took, and with the same promise that they are on the disk.
unpack() {
  for prefix in "$work"/r/store/*/; do
    name=$(basename "$prefix")
    mkdir -p "$work/tar/$name"
    tar --zstd -xf "$work/cache/$name".*.tar.zst -C "$work/tar/$name"
  done
  sync --file-system "$work/tar"
}

timed() {
  local TIMEFORMAT=%R
  sync --file-system "$work"
  { time "$@" 2>&3; } 3>&2 2>&1
}

pushing=$(timed push "$@")
restoring=$(timed restore "$@") || { cat "$work/log" >&2 && exit 1; }
if grep ': built in' "$work/log" >&2; then exit 1; fi
unpacking=$(timed unpack)
echo "$(du -sm "$work/tar" | cut -f1) MiB installed, $(du -sm "$work/cache" | cut -f1) MiB in the cache"
awk -v push="$pushing" -v restore="$restoring" -v unpack="$unpacking" -v build="${BUILD_SECONDS:-0}" 'BEGIN {
  printf "push: %.2f s\ntar: %.2f s\ninstall: %.2f s, %.2f times tar\n", push, unpack, restore, restore / unpack
  if (build > 0) printf "build: %.0f s, %.0f times install\n", build, build / restore
}'
