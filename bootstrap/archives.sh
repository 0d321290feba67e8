# shellcheck shell=sh disable=SC2154
# Builds CMake and libraries from pinned archives. The caller sets $checkout and $workplace.

tell() {
  printf 'cairn: %s\n' "$1" >&2
}

# A compiler takes up to 2 GB, and a login node is shared.
job_count() {
  jobs=$(nproc)
  for limit in 8 $(($(sed -n 's/^MemTotal: *\([0-9]*\).*/\1/p' /proc/meminfo) / 2000000)); do
    [ "$jobs" -le "$limit" ] || jobs=$limit
  done
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs > 0 ? jobs : 1))}"
}

has_cmake() {
  cmake --version 2>/dev/null | grep -qE 'version (3\.(2[1-9]|[3-9][0-9])|[4-9])'
}

# provide_cmake: puts a CMake on PATH, compiled with $CC and $CXX if the host has none that is new enough.
provide_cmake() {
  ! has_cmake || return 0
  PATH=$workplace/dependencies/cmake/bin:$PATH
  hash -r
  ! has_cmake || return 0
  tell "building CMake in $workplace/dependencies/cmake"
  tree=$workplace/dependencies/cmake-source
  "$checkout/bootstrap/download.sh" cmake "$tree.tar.gz"
  rm -rf "$tree" && mkdir "$tree"
  tar -xzf "$tree.tar.gz" -C "$tree" --strip-components=1
  # Unoptimised, it is compiled in half the time, and it configures only cairn.
  if ! (cd "$tree" && CFLAGS=-O0 CXXFLAGS=-O0 ./bootstrap --prefix=/ --parallel="$(job_count)" -- -DBUILD_TESTING=OFF \
    -DCMAKE_USE_OPENSSL=OFF -DBUILD_CursesDialog=OFF -DCMAKE_UNITY_BUILD=OFF -DCMake_ENABLE_DEBUGGER=OFF &&
    make -j "$(job_count)" && bin/cmake --install . --prefix "$tree/installed") >"$tree.log" 2>&1; then
    tail -n 20 "$tree.log" >&2
    tell "CMake did not build; the whole log is $tree.log"
    exit 1
  fi
  rm -rf "$workplace/dependencies/cmake"
  mv "$tree/installed" "$workplace/dependencies/cmake"
  rm -rf "$tree" "$tree.log" "$tree.tar.gz"
  hash -r
}

# build_archives PROJECT PREFIX [OPTION...]: installs what a CMake project of external projects names.
build_archives() {
  project=$1 prefix=$2
  shift 2
  mkdir -p "$prefix.build"
  cmake -S "$project" -B "$prefix.build" -G "Unix Makefiles" "-DCMAKE_INSTALL_PREFIX=$prefix" --log-level=WARNING \
    -DCMAKE_RULE_MESSAGES=OFF "$@" >/dev/null
  cmake --build "$prefix.build" --parallel "$(job_count)" >"$prefix.build/log" && return
  grep -vE 'command succeeded|Built target' "$prefix.build/log" | tail -n 40 >&2
  exit 1
}
