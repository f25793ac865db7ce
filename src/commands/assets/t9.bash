# Completions for t9 in bash 4 or later. t9 itself says what fits.

_t9() {
    # Bash splits words at = and : too. Join those that had no space between them.
    local rest=${COMP_LINE:0:COMP_POINT} typed=() current='' word
    for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
        rest=${rest#*"$word"}
        current+=$word
        if [[ $rest == [[:space:]]* ]]; then
            typed+=("$current")
            current=
        fi
    done
    current+=${rest#"${rest%%[![:space:]]*}"}

    # Bash replaces only $2, which is the end of the word.
    local kind kept untouched=$((${#current} - ${#2}))
    COMPREPLY=()
    {
        IFS=$'\t' read -r kind kept
        while IFS=$'\t' read -r word _; do
            word=$kept$word
            COMPREPLY+=("${word:untouched}")
        done
    } < <("${1/#\~/$HOME}" --complete "${typed[@]:1}" "$current" 2>/dev/null)

    case $kind in
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
    *) [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace ;;
    esac
}

complete -F _t9 t9
