# shellcheck shell=bash
# The program knows its own words. Where it offers none, bash completes file names.
_nictune() {
  mapfile -t COMPREPLY < <("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace; fi
}
complete -o default -F _nictune nictune
