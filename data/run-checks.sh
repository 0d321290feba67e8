#!/bin/sh
# Runs a stack's self-checks without cairn. --build compiles them again first.
# All that it prints is also kept in report.txt, where this directory can be written.
case "$*" in
  "" | --build) option=$* ;;
  *) echo "usage: $0 [--build]" >&2; exit 2 ;;
esac
cd "$(dirname "$0")" || exit 1
# shellcheck source=/dev/null
. ./env.sh

report=report.txt
[ -w . ] || report=/dev/null
{ date -u; uname -a; cat stack.txt; echo; } | tee "$report"
passed=0 skipped=0 failed=0

# check NAME BUILD COMMAND...
check() {
  name=$1 build=$2
  shift 2
  output=$(cd "./$name" && { [ -z "$option" ] || sh -c "$build" 2>&1; } && "$@" 2>&1)
  status=$?
  case $status in
    0) passed=$((passed + 1)) verdict="passed   $name" ;;
    77) skipped=$((skipped + 1)) verdict="skipped  $name: it found no GPU to run on" ;;
    *) failed=$((failed + 1)) verdict="failed   $name: status $status" ;;
  esac
  {
    printf '%s\n' "$verdict"
    [ -z "$output" ] || printf '%s\n' "$output" | sed 's/^/  | /'
  } | tee -a "$report"
}

finish() {
  echo "$passed passed, $skipped skipped for lack of a GPU, $failed failed" | tee -a "$report"
  [ "$failed" = 0 ]
}

