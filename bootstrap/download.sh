#!/bin/sh
# download.sh NAME FILE: saves the archive that the recipe cairn-bootstrap pins under that name, from CAIRN_MIRROR or
# else from its own addresses. It uses curl, since a CMake that was built without OpenSSL cannot speak HTTPS.
set -eu
name=$1 file=$2
checkout=$(dirname "$(dirname "$(readlink -f "$0")")")
# shellcheck source=bootstrap/network.sh
. "$checkout/bootstrap/network.sh"

# A checksum and a URL on each line.
pins=$(sed -n "/^name = \"$name\"\$/,/^\$/s/.*url = \"\([^\"]*\)\".*sha256 = \"\([^\"]*\)\".*/\2 \1/p" \
  "$checkout/recipes/cairn-bootstrap/recipe.toml")
failures=

is_pinned() {
  [ -f "$1" ] && echo "$pins" | grep -q "^$(sha256sum <"$1" | cut -c 1-64) "
}

try() {
  case $1 in
    *://*) cause=$(curl --fail --silent --show-error --location --connect-timeout 60 --speed-limit 1 --speed-time 600 \
      --retry 4 --output "$file.part" --url "$1" 2>&1) ;;
    *) cause=$(cat "$1" 2>&1 >"$file.part") ;;
  esac && cause="its checksum is not the pinned one" && is_pinned "$file.part" && exec mv "$file.part" "$file"
  rm -f "$file.part"
  failures="$failures
  $(echo "$1" | sed 's|://[^/]*@|://***@|; s|?.*|?***|'): $cause"
}

! is_pinned "$file" || exit 0
mkdir -p "$(dirname "$file")"
if [ -n "${CAIRN_MIRROR-}" ]; then
  base=${CAIRN_MIRROR%%\?*}
  # A mirror names a file by its checksum, or as upstream does if it was filled by hand.
  for entry in $(echo "$pins" | cut -d ' ' -f 1) $(echo "$pins" | sed 's|.*/||'); do
    try "${base%/}/$entry${CAIRN_MIRROR#"$base"}"
  done
fi
for url in $(echo "$pins" | cut -d ' ' -f 2); do
  if is_offline; then failures="$failures
  $url: not tried, since CAIRN_OFFLINE is set"; else try "$url"; fi
done

echo "cairn: cannot fetch $name:$failures
hint: on a host with a network, run './cairn fetch cairn-bootstrap --to DIR', then set CAIRN_MIRROR=DIR here" >&2
exit 1
