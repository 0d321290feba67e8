# shellcheck shell=sh
# CAIRN_OFFLINE and CAIRN_MIRROR, read as cairn itself reads them.

is_offline() {
  case $(echo "${CAIRN_OFFLINE-}" | tr '[:upper:]' '[:lower:]') in
    '' | 0 | false | no | off) return 1 ;;
  esac
}

can_download() {
  [ -n "${CAIRN_MIRROR-}" ] || ! is_offline
}

# Downloads run in other directories.
case ${CAIRN_MIRROR-} in
  '' | /* | *://*) ;;
  \~/*) CAIRN_MIRROR=$HOME/${CAIRN_MIRROR#*/} ;;
  *) CAIRN_MIRROR=$PWD/$CAIRN_MIRROR ;;
esac
