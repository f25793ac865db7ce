# type.zsh SHELL...: types standard input into an interactive shell on a terminal, until it exits.
# The shell's setup must create the file "ready".
zmodload zsh/zpty zsh/zselect
zpty shell "${(@q)argv}"
until [[ -e ready ]]; do zselect -t 5; done
while IFS= read -r line; do
    zpty -w -n shell "$line"$'\r'
done
zpty -r shell >screen
exit 0
