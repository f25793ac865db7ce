#!/bin/sh
# completions.sh PREFIX: presses Tab in bash, zsh and fish, with the t9 that is installed there.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
prefix=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir spill
touch spill.txt trace.bin 'two words.bin'

# What is typed before Tab, and the line after Tab and an X, which shows whether a space was added.
cases() {
    cat <<'END'
t9 expl|t9 explain X
t9 --jobs 2 expo|t9 --jobs 2 export X
t9 tree --bot|t9 tree --bottom-up X
t9 analyze --bot|t9 analyze --botX
t9 analyze --format h|t9 analyze --format html X
t9 sql --format h|t9 sql --format hX
t9 export --format=s|t9 export --format=svg X
t9 export --weight=count --source b|t9 export --weight=count --source blocked X
t9 gate --report ju|t9 gate --report junit=X
t9 gate --report junit=tr|t9 gate --report junit=trace.bin X
t9 analyze --only polls,dela|t9 analyze --only polls,delays X
t9 analyze --set long_polls.th|t9 analyze --set long_polls.threshold=X
t9 analyze tr|t9 analyze trace.bin X
t9 analyze tw|t9 analyze two words.bin X
t9 analyze --config=tr|t9 analyze --config=trace.bin X
t9 analyze --temp-dir sp|t9 analyze --temp-dir spill/X
t9 analyze --jobs tr|t9 analyze --jobs trX
t9 sql tr|t9 sql trX
t9 sql 'SELECT 1 -- a=b' tr|t9 sql SELECT 1 -- a=b trace.bin X
t9 schema allo|t9 schema allocations X
END
}

# Control-A goes to the start of the line, to turn it into one that records itself.
keys() {
    cases | while IFS='|' read -r typed _; do
        printf '%s\tX >>completed\001echo \n' "$typed"
    done
    echo exit
}

try() {
    rm -f ready completed
    keys | env -i HOME="$scratch" TERM=vt100 LANG=C.UTF-8 PATH="$prefix/bin:$PATH" \
        XDG_DATA_DIRS="$prefix/share" timeout 120 zsh -f "$here/type.zsh" "$@"
    cases | cut -d '|' -f 2 | diff -u - completed
    echo "$1 completes $(cases | wc -l) lines"
}

echo ". '$prefix/share/bash-completion/completions/t9'; touch ready" >.bashrc
try bash

zshrc='bindkey -e; autoload compinit; compinit -u -D'
echo "fpath+='$prefix/share/zsh/site-functions'; $zshrc; touch ready" >.zshrc
try zsh --no-globalrcs
echo "$zshrc; source <(t9 completions zsh); touch ready" >.zshrc
try zsh --no-globalrcs

# Without this folder, fish would start parsing every man page in the background.
mkdir -p .local/share/fish/generated_completions
try fish --init-command 'set fish_autosuggestion_enabled 0; touch ready'
