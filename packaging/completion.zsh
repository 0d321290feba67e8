#compdef cairn
# cairn itself names the candidates, so they follow its commands and recipes.
local -a candidates
candidates=(${(f)"$(${~words[1]} complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#candidates )); then
  compadd -Q -a candidates
else
  _files
fi
