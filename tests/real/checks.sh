# shellcheck shell=bash
# The frame of a script that tests real builds. It sets `top`, `root`, `tool` and `work` from the script's first
# argument and from CAIRN, and leaves the shell in `work`, which is removed at the end.
set -u

top=$(cd "$(dirname "$0")/../.." && pwd)
root=$(realpath -m "${1:?usage: $0 ROOT}")
tool=$(realpath "${CAIRN:-$top/cairn}")
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work" || exit
passed=0 failed=0

cairn() { "$tool" --root "$root" "$@"; }

# Runs a check in a directory and a shell of its own, where any failing command ends it.
check() {
  local description=$1 directory status
  directory=$(mktemp -d -p "$work")
  (
    set -eo pipefail
    cd "$directory"
    "${@:2}"
  ) >"$directory.log" 2>&1
  status=$?
  if ((status == 0)); then
    passed=$((passed + 1))
    echo "ok      $description"
  else
    failed=$((failed + 1))
    echo "FAILED  $description"
    tail -n 25 "$directory.log" | sed 's/^/        /'
  fi
}

finish() {
  echo "$passed passed, $failed failed"
  exit $((failed > 0))
}

expect() {
  [[ $2 == "$3" ]] && return
  echo "$1: expected '$3', got '$2'"
  return 1
}

# Usage: refused PATTERN ARGUMENT...     (cairn ends with status 1, and says why)
refused() {
  local status=0
  cairn "${@:2}" 2>message || status=$?
  cat message
  expect "the status" "$status" 1
  grep -qE "$1" message
}
