# shellcheck shell=bash
# cairn itself names the candidates, so they follow its commands and recipes. With none, bash offers files.
_cairn() {
  mapfile -t COMPREPLY < <("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _cairn cairn
