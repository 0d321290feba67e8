#!/bin/bash
# Follows docs/administration.md, and checks what users get after each section.
# Usage: follow.sh DIRECTORY lua|tcl CPU_TARGET, with `cairn` on PATH and `module` exported. DIRECTORY stands for
# /software, and CPU_TARGET for the partitions' own.
# shellcheck disable=SC2317 # The page's script calls `after`.
set -eE -o pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
here=$(cd "$(dirname "$0")" && pwd)
software=$(realpath -m "$1")

mkdir -p "$software/site"
tar -czf "$software/site/solver-1.0.tar.gz" -C "$here" solver
cp "$here/solver/solver.cpp" "$here/hipify.patch" "$software/site"
checksum=$(sha256sum <"$software/site/solver-1.0.tar.gz" | cut -c1-64)
sed -e "s|/software/|$software/|g; s|modules/lua|modules/$2|g; s/target=zen3/target=$3/g; s/CHECKSUM/$checksum/" \
  "${GUIDE:-$here/../../../docs/administration.md}" | awk -f "$here/to_script.awk" >"$software/guide.sh"

is_patched() { grep -q "the site's fix" "$(command -v hipify-perl)"; }

# Usage: users_get patched|original     (in each partition, by name and by default)
users_get() (
  for partition in mi250:gfx90a mi300:gfx942; do
    for modules in "solver" "rocm/6.4.3 solver/1.0"; do
      module purge
      use_partition "${partition%:*}"
      # shellcheck disable=SC2086
      module load $modules
      test "$(is_patched && echo patched || echo original)" = "$1"
    done
    test "$(command -v hipcc)" = "$ROCM_PATH/bin/hipcc"
    cairn audit --path "$(command -v solver)" --gpu "${partition#*:}" | grep "runs on ${partition#*:}"
  done
)

after() {
  case $1 in
    "Modules on each node")
      available=$(module -t avail 2>&1 | grep -E '^\w+/.' | sed 's/[(<].*//' | xargs)
      [[ $available =~ ^openmpi/[0-9.]+\ rocm/6.4.3$ ]]
      module help rocm/6.4.3 2>&1 | grep 'GPU targets: gfx90a'
      ;;
    "The site's own application")
      users_get original
      solver | grep 'solver ran on'
      ;;
    "A staged upgrade")
      is_patched
      users_get original
      ;;
    Promotion) users_get patched ;;
    Rollback) users_get original ;;
    "A ticket") ./mine | grep 'solver ran on' ;;
    "Retiring a stack")
      users_get original
      test "$(cairn list hipify --json | jq '.packages | length')" = 1
      ;;
  esac
  echo "done: $1"
}

# shellcheck source=/dev/null
. "$software/guide.sh"
