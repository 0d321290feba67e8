# shellcheck shell=sh disable=SC2154
# Provides what dependencies.txt lists: from apt if that is allowed, else from pinned archives. conda-forge serves where
# those cannot: without a compiler, or with nowhere to download from. CAIRN_DEPENDENCIES allows just one of these ways.

route=${CAIRN_DEPENDENCIES:-any}

# The first compiler with GCC 11's library.
usable_compiler() {
  for compiler in ${CXX:+"$CXX"} c++ g++ clang++; do
    printf '#include <stop_token>\nstatic_assert(_GLIBCXX_RELEASE >= 11);\nint main() {}\n' |
      "$compiler" -std=c++20 -xc++ - -o "$workplace/probe" 2>/dev/null || continue
    rm -f "$workplace/probe"
    command -v "$compiler"
    return
  done
}

# has_header HEADER CONDITION
has_header() {
  if [ -e "$libraries/include/$1" ]; then return 0; fi
  [ -n "$cxx" ] && [ "$route" != conda ] && [ "$route" != archives ] &&
    printf '#include <%s>\n#if !(%s)\n#error\n#endif\n' "$1" "$2" | "$cxx" -E -std=c++20 -xc++ - >/dev/null 2>&1
}

is_present() {
  case $1:$2 in
    program:c++) [ -n "$cxx" ] ;;
    program:cmake) has_cmake ;;
    program:* | wish:*) command -v "$2" >/dev/null ;;
    library:*) has_header "$2" "$3" ;;
    test:*) [ "$goal" != tests ] || has_header "$2" "$3" ;;
  esac
}

# Sets cxx, and missing to the rows that are not met.
survey() {
  hash -r
  cxx=$(usable_compiler)
  missing=$(while read -r kind probe apt conda condition archive; do
    is_present "$kind" "$probe" "$condition" </dev/null || echo "$kind $probe $apt $conda $condition $archive"
  done <"$checkout/bootstrap/dependencies.txt")
}

# packages_in COLUMN KINDS: the packages of those rows on standard input.
packages_in() {
  grep -E "^($2) " | tr -s ' ' | cut -d ' ' -f "$1" | tr ',\n' '  ' | sed 's/ $//'
}

lacking() {
  echo "$missing" | packages_in "$@"
}

install_from_apt() {
  command -v apt-get >/dev/null || return 0
  if [ "$(id -u)" = 0 ]; then
    set -- env
  elif sudo -n -l apt-get >/dev/null 2>&1; then
    set -- sudo -n env
  else
    return 0
  fi
  wanted=$(lacking 3 '.*')
  tell "installing with apt: $wanted"
  set -- "$@" DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300
  "$@" update || true
  # shellcheck disable=SC2086
  "$@" install -y --no-install-recommends $wanted || tell "apt could not install them"
  survey
}

# install_from_conda PREFIX PACKAGES
install_from_conda() {
  [ -n "$2" ] || return 0
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 0
  tell "installing from conda-forge into $1: $2"
  # A prefix that we make ourselves is not entered in the user's list of environments.
  mkdir -p "$1/conda-meta"
  touch "$1/conda-meta/history" "$1.unfinished"
  # shellcheck disable=SC2086
  if CONDA_PKGS_DIRS=$workplace/dependencies/downloads "$client" install --yes --quiet --prefix "$1" \
    --override-channels --channel conda-forge $2; then
    rm "$1.unfinished"
  else
    tell "$client could not install them"
    discard_if_unfinished "$1"
  fi
  rm -rf "$workplace/dependencies/downloads" "$workplace/release/CMakeCache.txt"
  survey
}

discard_if_unfinished() {
  [ ! -e "$1.unfinished" ] || rm -rf "$1" "$1.unfinished" "$workplace/release/CMakeCache.txt"
}

# Programs get a prefix of their own, which keeps the libraries that they bring out of our build. If one of our libraries
# is missing, all of them are fetched: the host's libcurl and conda's OpenSSL do not belong in one process.
provide_from_conda() {
  install_from_conda "$programs" "$(lacking 4 'program|wish')"
  kinds=none
  [ -z "$(lacking 4 test)" ] || kinds='test'
  [ -z "$(lacking 4 library)" ] || kinds="library|$kinds"
  install_from_conda "$libraries" "$(packages_in 4 "$kinds" <"$checkout/bootstrap/dependencies.txt")"
}

can_build_archives() {
  [ -n "$cxx" ] && command -v make >/dev/null
}

archives_can_serve() {
  can_build_archives && [ ! -d "$libraries" ] && { can_download || [ -d "$built" ]; }
}

provide_from_archives() {
  provide_cmake
  wanted=$(lacking 6 'library|test')
  [ -n "$wanted" ] || return 0
  tell "building what this host lacks in $built: $wanted"
  # CMake would keep what it found while the prefix was empty.
  [ "$(cat "$built.names" 2>/dev/null)" = "$wanted" ] || rm -f "$workplace/release/CMakeCache.txt"
  build_archives "$checkout/bootstrap" "$built" "-DLIBRARIES=$(echo "$wanted" | tr ' ' ';')"
  echo "$wanted" >"$built.names"
}

provide_dependencies() {
  case $route in
    any | apt | archives | conda | none) ;;
    *) tell "CAIRN_DEPENDENCIES must be apt, archives, conda or none, but is '$route'" && exit 2 ;;
  esac
  discard_if_unfinished "$programs"
  discard_if_unfinished "$libraries"
  PATH=$programs/bin:$PATH
  survey
  case $route in any | apt) [ -z "$missing" ] || install_from_apt ;; esac
  case $route in
    any) [ -z "$missing" ] || archives_can_serve || provide_from_conda ;;
    conda) [ -z "$missing" ] || provide_from_conda ;;
  esac

  CC=$(command -v gcc || command -v cc || true)
  export CC CXX="$cxx"
  if { [ "$route" = any ] || [ "$route" = archives ]; } && can_build_archives; then
    provide_from_archives
    return
  fi
  [ -n "$(lacking 2 'program|library|test')" ] || return 0

  tell "this host lacks: $(lacking 2 'program|library|test')"
  if can_build_archives; then
    tell "unset CAIRN_DEPENDENCIES to have them built from pinned archives"
  else
    tell "building cairn needs make and GCC 11 or later. Without root, do one of these:
  load a newer compiler ('module avail gcc'; on RHEL, '. /opt/rh/gcc-toolset-N/enable')
  put micromamba, mamba or conda on PATH
  unpack the tarball that 'packaging/portable DIR' writes on any other x86-64 host"
  fi
  exit 1
}
