# shellcheck shell=bash
# The program says what may follow. Where it offers nothing, a file's name does.
_watchword() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
}
complete -o default -F _watchword watchword
