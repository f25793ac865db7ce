#compdef t9
# Completions for t9 in zsh. t9 itself says what fits.

_t9() {
    local program=${${(Q)words[1]}/#\~/$HOME}
    local -a lines choices
    lines=("${(@f)$($program --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
    local kind=${lines[1]%%$'\t'*} kept=${lines[1]#*$'\t'}
    compset -p ${#kept}

    case $kind in
    files) _files ;;
    directories) _files -/ ;;
    words)
        choices=("${(@)${(@)lines[2,-1]%$'\t'}/$'\t'/:}")
        if [[ ${choices[1]%%:*} == *= ]]; then
            _describe value choices -S ''
        else
            _describe value choices
        fi
        ;;
    esac
}

# This file is either loaded from $fpath, as the function itself, or sourced.
if [[ $funcstack[1] == _t9 ]]; then
    _t9 "$@"
else
    compdef _t9 t9
fi
