#!/usr/bin/env bash
# A cold build against its limit (CPU seconds over cores), and against the same recipes built one after another with
# all cores each. With CCACHE=1, the second build goes into another root with a warm compiler cache instead.
# Usage: bench/cold.sh CAIRN SPEC...
set -euo pipefail
cairn=$(realpath "$1")
shift
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT
options=(--stage "$work/stage" --mirror "$work/mirror" --lock "$work/lock")
if [[ ${CCACHE:-} ]]; then
  echo "ccache = \"$work/ccache\"" >"$work/config.toml"
  options+=(--config "$work/config.toml")
fi
"$cairn" plan "$@" --root "$work/fetched" --lock "$work/lock" >/dev/null
"$cairn" fetch --to "$work/mirror" --root "$work/fetched" --lock "$work/lock" >/dev/null

one_after_another() {
  for name in $("$cairn" plan --json --root "$work/second" "${options[@]}" | jq -r '.nodes[].name'); do
    "$cairn" install --only "$name" --root "$work/second" "${options[@]}"
  done
}

timed() {
  local TIMEFORMAT='%R %U %S'
  { time "$@" >&3 2>&3; } 3>&2 2>&1
}

read -r wall user system < <(timed "$cairn" install --root "$work/first" "${options[@]}")
if [[ ${CCACHE:-} ]]; then
  label='with a warm ccache'
  read -r other _ < <(timed "$cairn" install --root "$work/second" "${options[@]}")
else
  label='one after another'
  read -r other _ < <(timed one_after_another)
fi
awk -v wall="$wall" -v user="$user" -v kernel="$system" -v cores="$(nproc)" -v other="$other" -v label="$label" 'BEGIN {
  printf "cold: %.0f s wall, %.0f s CPU, %.3f times the limit\n", wall, user + kernel, wall * cores / (user + kernel)
  printf "%s: %.0f s wall, %.3f times cold\n", label, other, other / wall
}'
