#!/usr/bin/env bash
# What a precompiled header saves: builds a part of rocSPARSE without one, and then with it.
# Usage: bench/precompile.sh CAIRN ROOT [OPTION...], where ROOT holds the ROCm core and is only read.
set -euo pipefail
cairn=$(realpath "$1")
upstream=$(realpath "$2")
repo=$(realpath "$(dirname "$0")/../tests/real/repo")
shift 2
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT
echo "upstreams = [\"$upstream\"]" >"$work/site.toml"
options=(--root "$work/root" --stage "$work/stage" --mirror "$upstream/sources" --config "$work/site.toml" --repo "$repo" "$@")

cpu_seconds() {
  local TIMEFORMAT='%U %S'
  { time "$cairn" install "rocsparse-part$1" amdgpu_target=gfx90a "${options[@]}" >&3 2>&3; } 3>&2 2>&1 | awk '{ print $1 + $2 }'
}

plain=$(cpu_seconds '~precompiled')
shared=$(cpu_seconds +precompiled)
awk -v plain="$plain" -v shared="$shared" 'BEGIN { printf "plain: %.1f s CPU; precompiled: %.1f s; %.2f times less\n", plain, shared, plain / shared }'
