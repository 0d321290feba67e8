#!/bin/sh
# Unpacks Environment Modules into DIR and prints the path of its program, for the tests:
#   export CAIRN_TEST_MODULECMD="$(tests/support/environment_modules.sh build/modules)"
# Debian's package cannot be installed beside Lmod. It needs tclsh, and no root.
set -eu
mkdir -p "${1:?usage: $0 DIR}"
cd "$1"
if [ ! -d unpacked ]; then
  apt-get download -qq environment-modules >&2
  dpkg -x environment-modules_*.deb unpacking
  mv unpacking unpacked
fi
find "$PWD/unpacked" -name modulecmd.tcl -type f | grep .
