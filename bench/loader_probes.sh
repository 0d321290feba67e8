#!/usr/bin/env bash
# Counts the files that the loader tries while a program starts, under a root and for the libraries that live there.
# Usage: bench/loader_probes.sh CAIRN SPEC PROGRAM [ARGUMENT...], with CAIRN_ROOT set and PROGRAM built with the stack.
set -euo pipefail
stack=$("$1" location --stack "$2")
shift 2
trace=$(env -i LD_DEBUG=libs "$@" 2>&1 >/dev/null || true)

# The last file that is tried for a name is the one that was loaded.
awk -v root="${stack%/stacks/*}/" '
  function close_search() {
    if (last == "") return
    if (index(last, root) == 1) { own++; own_failed += tried - 1 } else { host++; host_failed += tried }
    last = ""; tried = 0
  }
  /find library=/ { close_search() }
  /trying file=/ { last = substr($0, index($0, "=") + 1); if (index(last, root) == 1) tried++ }
  END {
    close_search()
    printf "stack libraries: %d, failed probes under the root: %d\n", own, own_failed
    printf "host libraries: %d, failed probes under the root: %d\n", host, host_failed
  }' <<<"$trace"
