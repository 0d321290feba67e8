#!/bin/bash
# Follows docs/administration.md with the real ROCm and Open MPI, under both module systems. It needs no GPU.
# Usage: administration.sh ROOT. The guide's root has ROOT as its upstream, and builds whatever that lacks; its patch
# rebuilds Open MPI in any case. CAIRN names the tool, MODULECMD Environment Modules' modulecmd.tcl, CPU_TARGET the
# partitions' CPU (zen3), and CONFIG a file of further settings.
# shellcheck disable=SC2317 # The checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

modulecmd=${MODULECMD:-$("$top/tests/support/environment_modules.sh" "$work/modules")}

followed() {
  mkdir -p bin settings/cairn
  ln -s "$tool" bin/cairn
  { echo "upstreams = [\"$root\"]" && cat "${CONFIG:-/dev/null}"; } >settings/cairn/config.toml
  if [[ $1 == lua ]]; then
    module() { eval "$("${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}" bash "$@")"; }
  else
    module() { eval "$(tclsh "$modulecmd" bash "$@")"; }
  fi
  export -f module
  export modulecmd
  PATH=$PWD/bin:$PATH XDG_CONFIG_HOME=$PWD/settings LMOD_IGNORE_CACHE=1 \
    "$top/tests/support/guide/follow.sh" software "$1" "${CPU_TARGET:-zen3}"
}

check "the guide, with Lmod" followed lua
check "the guide, with Environment Modules" followed tcl
finish
