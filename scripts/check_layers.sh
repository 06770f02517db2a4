#!/usr/bin/env bash
# check_layers.sh [FOLDER]: fails unless the includes under src/ are just those that src/layers.txt declares.
set -euo pipefail
cd "${1:-$(dirname "$0")/../src}"

grep -rnoP --include='*.[ch]pp' '^\s*#\s*include\s*["<]\K[^">]+' -- * | awk -F: '
  function module_of(path) {
    while (sub(/\/[^\/]*$/, "", path)) if (path in listed) return path
    return ""
  }
  function report(message) { print "src/" message; failed = 1 }

  FILENAME == "layers.txt" {
    if (/^#/) next
    for (i = split($2, names, " "); i > 0; i--) {
      if (!(names[i] in listed)) report("layers.txt:" FNR ": " $1 " uses " names[i] ", which is not above it")
      declared[$1 " " names[i]] = FNR
    }
    listed[$1]
    next
  }
  {
    from = module_of($1)
    to = module_of($3)
    if (from == "") report($1 ": lies in no module of layers.txt")
    else if ($3 ~ /\.\.\//) report($1 ":" $2 ": name " $3 " by its path from src/")
    else if (to == "" || to == from) next
    else if ((from " " to) in declared) used[from " " to]
    else report($1 ":" $2 ": " from " includes " $3 ", but layers.txt does not let it use " to)
  }
  END {
    for (pair in declared) {
      split(pair, names, " ")
      if (!(pair in used)) report("layers.txt:" declared[pair] ": " names[1] " includes nothing of " names[2])
    }
    exit failed
  }' layers.txt -
