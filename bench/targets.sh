#!/usr/bin/env bash
# What one more GPU target costs with the compiler cache: builds a HIP library for six targets, then for seven, and
# compares that with a plain build for seven. Fails unless both give the same device code.
# Usage: bench/targets.sh CAIRN ROOT LIBRARY [OPTION...], where ROOT holds the ROCm core and is only read.
set -euo pipefail
cairn=$(realpath "$1")
upstream=$(realpath "$2")
library=$3
shift 3
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT
six=gfx900,gfx906,gfx908,gfx942,gfx1030,gfx1100
echo "upstreams = [\"$upstream\"]" >"$work/site.toml"
echo "ccache = \"$work/ccache\"" >"$work/ccache.toml"
options=(--stage "$work/stage" --mirror "$upstream/sources" --config "$work/site.toml" "$@")

cpu_seconds() {
  local TIMEFORMAT='%U %S' root=$1 targets=$2
  shift 2
  { time "$cairn" install "$library" "amdgpu_target=$targets" --root "$work/$root" "${options[@]}" "$@" >&3 2>&3; } 3>&2 2>&1 |
    awk '{ print $1 + $2 }'
}

device_code() {
  find "$("$cairn" location "$library" "amdgpu_target=$six,gfx90a" --root "$work/$1")" -type f -name '*.so*' |
    sort | xargs -I{} objcopy -O binary --only-section=.hip_fatbin {} /dev/stdout | tee "$work/$1.code" | sha256sum
}

cpu_seconds cached "$six" --config "$work/ccache.toml" >/dev/null
added=$(cpu_seconds cached "$six,gfx90a" --config "$work/ccache.toml")
plain=$(cpu_seconds plain "$six,gfx90a")
awk -v added="$added" -v plain="$plain" 'BEGIN { printf "seventh target: %.1f s CPU; plain build for seven: %.1f s; %.2f times less\n", added, plain, plain / added }'
if [[ $(device_code cached) != "$(device_code plain)" || ! -s $work/plain.code ]]; then
  echo "error: the device code differs" >&2
  exit 1
fi
echo "the device code is identical ($(stat -c %s "$work/plain.code") bytes)"
