#!/usr/bin/env bash
# Whether two builds of a package have the same files, and in each ELF file the same exported symbols and the same
# needed libraries. Run it after changing how a recipe compiles. It prints the differences.
# Usage: bench/same_interface.sh PREFIX PREFIX
set -euo pipefail

interface() (
  cd "$1"
  find . -path ./.cairn -prune -o ! -type d -print | sort | while read -r file; do
    echo "$file"
    if [[ -L $file ]] || ! readelf -h "$file" &>/dev/null || [[ $file == *.a ]]; then continue; fi
    {
      # GNU ld also lists each version's name as an absolute symbol, and lld does not.
      nm -D --defined-only "$file" 2>/dev/null | awk '$2 != "A" { print $2, $3 }'
      readelf -d "$file" | sed -n 's/.*(NEEDED) *//p'
    } | sort | sed "s|^|$file: |"
  done
)

diff <(interface "$1") <(interface "$2")
