#!/usr/bin/env bash
# Makes the .deb and the tarball from the release build, and installs zlib with each. Needs dpkg-dev and file.
# Usage: tests/real/packages.sh ROOT     (ROOT only serves as a mirror of sources)
# shellcheck disable=SC2317 # Checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

installs_zlib() {
  "$1" info zlib | grep -F "$PWD/"
  "$1" install zlib --root root --stage stage --mirror "$root/sources"
}

from_deb() {
  dpkg-deb --field "$work"/cairn_*.deb Depends | grep libcurl4
  dpkg-deb --extract "$work"/cairn_*.deb .
  installs_zlib usr/bin/cairn
}

from_tarball() {
  tar -xf "$work"/cairn-*.tar.gz --strip-components=1
  test -e lib/cairn/libcurl.so.4
  ldd bin/cairn | awk -v own="$PWD/" '/=>/ && index($3, own) != 1 && $1 !~ /^lib[cm]\.so/ { print $1 }' >foreign
  expect "what comes from the host" "$(<foreign)" ""
  installs_zlib bin/cairn
}

check "cpack makes both" cpack --config "${CAIRN_BUILD:-$top/build/release}/CPackConfig.cmake" -B "$work"
check "the .deb has the recipes, and installs a package" from_deb
check "the tarball needs only glibc, and installs a package" from_tarball
finish
