#!/usr/bin/env bash
# A Debian tree that stands for a centre's host: a compiler, modules, and neither apt nor conda.
# Usage: host.sh make SUITE TREE [PACKAGE...]     as root; needs debootstrap
#        host.sh run TREE DIR COMMAND...          as any user, without a network; DIR is shared, and is the home
set -euo pipefail

make_tree() {
  local suite=$1 tree=$2 mirror packages=(g++ gfortran make patch perl bubblewrap "${@:3}")
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | head -n 1)
  debootstrap --variant=minbase --include="$(IFS=,; echo "${packages[*]}")" "$suite" "$tree" "$mirror" >/dev/null
  rm -r "$tree"/usr/bin/apt* "$tree/usr/lib/apt"
}

run_in_tree() {
  exec bwrap --unshare-net --ro-bind "$1" / --proc /proc --dev /dev --ro-bind /sys /sys --tmpfs /tmp --tmpfs /var/tmp \
    --tmpfs /home --ro-bind /etc/passwd /etc/passwd --ro-bind /etc/group /etc/group --bind "$2" "$2" --chdir "$PWD" \
    env -i HOME="$2" USER="$(id -un)" PATH=/usr/bin:/bin CAIRN_OFFLINE=1 "${@:3}"
}

case ${1-} in
  make) make_tree "${@:2}" ;;
  run) run_in_tree "${@:2}" ;;
  *) sed -n 's/^# //; 3,4p' "$0" >&2 && exit 2 ;;
esac
