# shellcheck shell=sh disable=SC2034,SC2154
# Finds the directory in which $checkout is built. Every run of ./cairn reads this file, so it starts few programs.

set_workplace() {
  workplace=$1
  programs=$1/dependencies/programs
  libraries=$1/dependencies/libraries
  built=$1/dependencies/built
  stamp=$1/release/sources.stamp
}

# A checkout that others own, or that is mounted read-only, is built in the user's cache.
use_writable_workplace() {
  if mkdir -p "$checkout/build/release" 2>/dev/null && [ -w "$checkout/build" ] && [ -w "$checkout/build/release" ]; then
    set_workplace "$checkout/build"
  else
    set_workplace "${XDG_CACHE_HOME:-${HOME:?is not set}/.cache}/cairn/build-$(echo "$checkout" | cksum | tr ' ' -)"
  fi
}

# Compared whole, unlike a timestamp, this also notices a deleted file, a moved checkout and a server's skewed clock.
sources_state=$(find "$checkout/src" "$checkout/data" "$checkout/cmake" "$checkout/CMakeLists.txt" \
  "$checkout/CMakePresets.json" -type f ! -name '.*' ! -name '*~' -printf '%p %s %T@\n' | cksum)

is_current() {
  [ -r "$stamp" ] && read -r built_state <"$stamp" && [ "$built_state" = "$sources_state" ] &&
    [ -x "$workplace/release/bin/cairn" ]
}

set_workplace "$checkout/build"
is_current || use_writable_workplace
