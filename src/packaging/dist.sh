#!/bin/sh
# dist.sh NAME FOLDER: packs the source as FOLDER/NAME.tar.gz. Needs GNU tar.
# The same files give the same bytes, whatever their times, owners and umask.
set -eu
name=$1
archive=$2/$name.tar
released=$(sed -n 's/.*T9_RELEASE_DATE "\(.*\)"/\1/p' src/version.h)

list_files() {
    [ -e .git ] && git ls-files && return
    # Without git: all but what .gitignore names.
    find . \( -name .git -o -path './build*' -o -name node_modules -o -name target -o -name Cargo.lock \) \
        -prune -o ! -type d -print | sed 's|^\./||'
}

list_files >"$archive.list"
LC_ALL=C sort "$archive.list" |
    tar --create --file "$archive" --format ustar --transform "s|^|$name/|S" \
        --mtime "$released 00:00 UTC" --owner 0 --group 0 --numeric-owner --mode u+w,go=rX \
        --no-recursion --files-from -
rm "$archive.list"
gzip -9 --no-name --force "$archive"
echo "$archive.gz"
