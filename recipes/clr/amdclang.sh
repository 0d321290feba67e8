#!/bin/sh
# clang, with two defaults that a configuration file cannot give: a target there would be added to the user's own, and
# a run path would reach every program. Only clang knows what a command line means, so it is asked for its jobs first.
export PATH="${PATH:-/usr/bin:/bin}" # clang looks there for ld.
self=$(readlink -f "$0")
stack=${self%/lib/llvm/bin/*}
clang=${self%/*}/clang
case ${0##*/} in *++) clang=$clang++ ;; esac

jobs_for() { "$clang" '-###' "$@" 2>&1 </dev/null; }
builds_gfx906() { case $1 in *'"-target-cpu" "gfx906"'* | *'mcpu=gfx906"'*) ;; *) false ;; esac }

jobs=$(jobs_for "$@")
case $jobs in *'"-lomp"'* | *'/libomp.so"'*) set -- "$@" "-Wl,-rpath,$stack/lib" ;; esac
# gfx906 is clang's own default if naming another target displaces it.
if builds_gfx906 "$jobs" && ! builds_gfx906 "$(jobs_for --offload-arch=gfx900 "$@")"; then
  for target in $("$stack/bin/rocm_agent_enumerator"); do set -- "$@" "--offload-arch=$target"; done
fi
exec "$clang" "$@"
