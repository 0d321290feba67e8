#!/bin/sh
# Turns the /usr of Debian's libamdhip64-dev into the parts of the HIP repository that clr reads.
set -eu

installed=lib/x86_64-linux-gnu/cmake
mkdir -p bin cmake
sed -En 's/^#define HIP_VERSION_(MAJOR|MINOR|PATCH) //p' include/hip/hip_version.h >VERSION
[ "$(wc -l <VERSION)" -eq 3 ]
rm -rf include/hip/hip_version.h include/hip/*_detail

# Debian's library directory lies one level deeper than upstream's.
shallower='s|/\.\./\.\./\.\./\.\./\.\./"|/../../../../"|'
cp -R "$installed/hip/FindHIP" cmake/
sed "$shallower" "$installed/hip/FindHIP.cmake" >cmake/FindHIP.cmake
sed -e "$shallower" -e '/^####### Expanded from/,/^########/{/^####### Expanded from/!d}' -e 's/^####### Expanded from.*/@PACKAGE_INIT@/' \
  "$installed/hip-lang/hip-lang-config.cmake" >hip-lang-config.cmake.in

# sed succeeds when it matches nothing, and build.replace cannot be limited to one of a source's alternatives.
grep -qF '/../../../../"' hip-lang-config.cmake.in
grep -qx @PACKAGE_INIT@ hip-lang-config.cmake.in
if grep -F '/../../../../../"' cmake/FindHIP.cmake hip-lang-config.cmake.in; then exit 1; fi
