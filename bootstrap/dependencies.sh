# shellcheck shell=sh disable=SC2154
# Provides what dependencies.txt lists: from apt if that is allowed, else from conda-forge into the workplace.
# CAIRN_DEPENDENCIES=apt, conda or none allows just that way.

route=${CAIRN_DEPENDENCIES:-any}

# The first compiler with GCC 11's library, and with the static libstdc++ that cairn-step links.
usable_compiler() {
  for compiler in ${CXX:+"$CXX"} c++ g++ clang++; do
    printf '#include <stop_token>\nstatic_assert(_GLIBCXX_RELEASE >= 11);\nint main() {}\n' |
      "$compiler" -std=c++20 -static-libstdc++ -xc++ - -o "$workplace/probe" 2>/dev/null || continue
    rm -f "$workplace/probe"
    command -v "$compiler"
    return
  done
}

has_header() {
  if [ -e "$libraries/include/$1" ]; then return 0; fi
  [ -n "$cxx" ] && [ "$route" != conda ] &&
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "$cxx" -E -xc++ - >/dev/null 2>&1
}

is_present() {
  case $1:$2 in
    program:c++) [ -n "$cxx" ] ;;
    program:cmake) cmake --version 2>/dev/null | grep -qE 'version (3\.(2[1-9]|[3-9][0-9])|[4-9])' ;;
    program:* | wish:*) command -v "$2" >/dev/null ;;
    library:*) has_header "$2" ;;
    test:*) [ "$goal" != tests ] || has_header "$2" ;;
  esac
}

# Sets cxx, and missing to the rows that are not met.
survey() {
  hash -r
  cxx=$(usable_compiler)
  missing=$(while read -r kind probe packages; do
    is_present "$kind" "$probe" </dev/null || echo "$kind $probe $packages"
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
  install_from_conda "$programs" "$(lacking 6 'program|wish')"
  kinds=none
  [ -z "$(lacking 6 test)" ] || kinds='test'
  [ -z "$(lacking 6 library)" ] || kinds="library|$kinds"
  install_from_conda "$libraries" "$(packages_in 6 "$kinds" <"$checkout/bootstrap/dependencies.txt")"
}

provide_dependencies() {
  case $route in
    any | apt | conda | none) ;;
    *) tell "CAIRN_DEPENDENCIES must be apt, conda or none, but is '$route'" && exit 2 ;;
  esac
  discard_if_unfinished "$programs"
  discard_if_unfinished "$libraries"
  PATH=$programs/bin:$PATH
  survey
  case $route in any | apt) [ -z "$missing" ] || install_from_apt ;; esac
  case $route in any | conda) [ -z "$missing" ] || provide_from_conda ;; esac
  [ -n "$missing" ] || return 0

  tell "this host lacks: $(lacking 2 '.*')
Put micromamba, mamba or conda on PATH and run the command again, or have an administrator run one of:
  apt-get install $(lacking 3 '.*')
  dnf install $(lacking 4 '.*')
  zypper install $(lacking 5 '.*')"
  [ -z "$(lacking 2 'program|library|test')" ] || exit 1
}
