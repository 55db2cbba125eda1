_terrace() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  if [ "$COMP_CWORD" -eq 1 ]; then
    choices=$(terrace --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$({ terrace "${COMP_WORDS[1]}" --help; terrace "${COMP_WORDS[1]}" --list-passes </dev/null; } 2>/dev/null |
      sed -n 's/^ *\(--*[a-z][a-z0-9-]*\).*/\1/p')
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _terrace terrace
