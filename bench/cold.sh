#!/usr/bin/env bash
# A cold build against its limit (CPU seconds over cores), and against the same recipes built one after another with
# all cores each. With CCACHE=1 each of the two fills a compiler cache of its own, and a third build uses the first's.
# Usage: bench/cold.sh CAIRN DIR SPEC...     (DIR must be new; DIR/cold keeps the root, with its trace)
set -euo pipefail
cairn=$(realpath "$1")
mkdir "$2"
work=$(realpath "$2")
shift 2

"$cairn" plan "$@" --root "$work/fetched" --lock "$work/lock" >/dev/null
"$cairn" fetch --to "$work/mirror" --root "$work/fetched" --lock "$work/lock" >/dev/null

# Usage: install ROOT CACHE [OPTION...]
install() {
  echo "${CCACHE:+ccache = \"$work/$2.ccache\"}" >"$work/config.toml"
  "$cairn" install --untested --lock "$work/lock" --mirror "$work/mirror" --config "$work/config.toml" \
    --stage "$work/stage" --root "$work/$1" "${@:3}"
}

one_after_another() {
  for name in $(jq -r '.nodes[].name' "$work/lock"); do install serial serial --only "$name"; done
  install serial serial
}

# Prints the wall and CPU seconds of a command that has to succeed.
timed() {
  local TIMEFORMAT='%R %U %S'
  { time "$@" >&3 2>&3; } 3>&2 2>&1 | awk '{ print $1, $2 + $3 }'
}

report() {
  awk -v label="$1" -v cores="$(nproc)" -v cold="${cold% *}" '{
    printf "%s: %.0f s wall, %.0f s CPU, %.3f times the limit, %.3f times cold\n", label, $1, $2, $1 * cores / $2, $1 / cold
  }'
}

cold=$(timed install cold cold)
report cold <<<"$cold"
[[ ! ${CCACHE:-} ]] || timed install warm cold | report "a second root, with a warm ccache"
timed one_after_another | report "one after another"
