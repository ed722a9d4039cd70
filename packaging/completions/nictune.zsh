#compdef nictune
# The program knows its own words. Where it offers none, zsh completes file names.
local -a found
found=(${(f)"$(${(Q)words[1]} complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
if (( ! $#found )); then
  _files
elif [[ $found[1] == *= ]]; then
  compadd -S '' -- $found
else
  compadd -- $found
fi
