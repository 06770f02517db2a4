#compdef watchword
# The program says what may follow. Where it offers nothing, a file's name does.
local -a offers
offers=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
if (( $#offers )); then
  offers=("${(@)offers%$'\t'}")
  offers=("${(@)offers/$'\t'/:}")
  _describe watchword offers
else
  compset -P '--*='
  _files
fi
