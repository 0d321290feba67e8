#!/usr/bin/env bash
# Builds a package in a memory cgroup twice: as plain `make -j` would, blind to the cap, and as cairn does.
# Usage: bench/memory.sh CAIRN CGROUP JOBS SPEC... [OPTION...]
# CGROUP is the directory of a capped cgroup, v1 or v2, that you may join and that nothing else uses.
set -euo pipefail
cairn=$(realpath "$1")
cgroup=$2
jobs=$3
shift 3
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT
"$cairn" fetch "$@" --root "$work/fetched" --to "$work/mirror" >/dev/null

kills() {
  { cat "$cgroup/memory.events" || cat "$cgroup/memory.oom_control"; } 2>/dev/null | awk '$1 == "oom_kill" { print $2 }'
}

# Usage: measure LABEL ARGUMENT...
measure() {
  local before status=0
  before=$(kills)
  (
    echo "$BASHPID" >"$cgroup/cgroup.procs"
    exec "$cairn" install -j "$jobs" --root "$(mktemp -d -p "$work")" --stage "$work/stage" --mirror "$work/mirror" "${@:2}"
  ) >&2 || status=$?
  echo "$1: status $status, $(($(kills) - before)) jobs killed"
}

# With a budget that admits everything, and without the cgroup's count of kills, cairn neither waits nor retries.
CAIRN_SYSFS=$work measure "plain -j$jobs" --memory 1T "$@"
measure "cairn -j$jobs" "$@"
