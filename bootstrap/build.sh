#!/bin/sh
# build.sh tool|tests: brings the workplace's build up to date, for ./cairn and ./check.
set -eu
goal=$1
checkout=$(dirname "$(dirname "$(readlink -f "$0")")")
# shellcheck source=bootstrap/workplace.sh
. "$checkout/bootstrap/workplace.sh"
# shellcheck source=bootstrap/network.sh
. "$checkout/bootstrap/network.sh"
# shellcheck source=bootstrap/archives.sh
. "$checkout/bootstrap/archives.sh"
# shellcheck source=bootstrap/dependencies.sh
. "$checkout/bootstrap/dependencies.sh"

# Of a holder on another host, we see only whether its build moves.
is_abandoned() {
  if [ "${1% *}" = "$(uname -n)" ] && [ ! -d "/proc/${1#* }" ]; then return 0; fi
  [ -z "$(find "$workplace" -mindepth 1 -mmin -15 -print -quit 2>/dev/null)" ]
}

# A symbolic link is the lock, since flock fails on many Lustre and NFS mounts.
take_lock() {
  lock=$workplace/lock
  awaited=
  until refusal=$(ln -s "$(uname -n) $$" "$lock" 2>&1); do
    if ! holder=$(readlink "$lock"); then
      # Either it was released just now, or nothing can be made here.
      ln -s probe "$lock.$$" 2>/dev/null && rm "$lock.$$" && [ ! -e "$lock" ] && continue
      tell "$refusal"
      exit 1
    elif is_abandoned "$holder"; then
      [ "$(readlink "$lock")" != "$holder" ] || rm -f "$lock"
    else
      [ "$holder" = "$awaited" ] || tell "waiting for the build that process ${holder#* } on ${holder% *} has started"
      awaited=$holder
      sleep 1
    fi
  done
  trap 'rm -f "$lock"' EXIT
  trap 'exit 130' HUP INT TERM
}

# CMake's cache and conda's prefixes hold absolute paths.
forget_if_moved() {
  if [ -e "$workplace/checkout" ] && [ "$(cat "$workplace/checkout")" != "$checkout" ]; then
    rm -rf "$workplace/release" "$workplace/dependencies"
  fi
  printf '%s\n' "$checkout" >"$workplace/checkout"
}

configure() {
  # Left to search beside PATH, CMake would mix the libraries of an active conda environment with the host's.
  set -- -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF "-DCMAKE_MAKE_PROGRAM=$(command -v make)"
  [ "$goal" != tests ] || set -- "$@" -DCAIRN_TESTS=ON
  # conda's libraries need its own libstdc++, and a compiler from a module needs its own once the module is unloaded.
  runtime=$libraries/lib/libstdc++.so.6
  [ -e "$runtime" ] || runtime=$(readlink -f "$("$cxx" -print-file-name=libstdc++.so.6)")
  case $runtime in
    /usr/lib* | /lib*) ;;
    *) set -- "$@" "-DCMAKE_BUILD_RPATH=${runtime%/*}" "-DCMAKE_EXE_LINKER_FLAGS=\"-L${runtime%/*}\"" ;;
  esac
  [ ! -d "$libraries" ] || set -- "$@" "-DCMAKE_PREFIX_PATH=$libraries"
  [ ! -d "$built" ] || set -- "$@" "-DCMAKE_PREFIX_PATH=$built;$libraries"
  cmake -S "$checkout" --preset release -B "$workplace/release" --log-level=WARNING "$@" >/dev/null
}

use_writable_workplace
mkdir -p "$workplace"
take_lock
[ "$goal" = tests ] || ! is_current || exit 0
forget_if_moved
unset MAKEFLAGS
provide_dependencies

tell "building in $workplace/release; the first time takes a few minutes"
rm -f "$stamp"
configure
cmake --build "$workplace/release" --parallel "$(job_count)" --target cairn
echo "$sources_state" >"$stamp"
[ "$goal" != tests ] || cmake --build "$workplace/release" --parallel "$(job_count)"
