#!/bin/sh
# check.sh BUILD: tries what `make install`, `make deb` and `make dist` give, away from the source.
set -eu
build=$1
project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
version=$("$build/t9" --version | sed -n '1s/^t9 //p')

fail() {
    echo "$0: $*" >&2
    exit 1
}

check_program() {
    (cd "$scratch" && "$1" analyze - <"$project/samples/faulty.bin" >report)
    grep -q CRITICAL "$scratch/report" || fail "$1 finds no fault in the sample"
}

check_installation() {
    stage="$scratch/a stage"
    $MAKE -s install DESTDIR="$stage" PREFIX=/opt/t9
    check_program "$stage/opt/t9/bin/t9"
    mandoc -Tlint "$stage/opt/t9/share/man/man1/t9.1" >"$scratch/lint" || [ -s "$scratch/lint" ]
    # Whether the release date has come is no fault of the page.
    if grep -v 'date in the future' "$scratch/lint"; then fail "the man page has faults"; fi
    cmp src/spark/t9_spark.py "$stage/opt/t9/share/t9/t9_spark.py"
    sh tests/install/completions.sh "$stage/opt/t9"
    $MAKE -s uninstall DESTDIR="$stage" PREFIX=/opt/t9
    left=$(find "$stage/opt/t9"/* ! -type d -o -name t9)
    [ -z "$left" ] || fail "uninstall left $left"
}

check_package() {
    $MAKE -s deb
    package=$build/t9_${version}_$(dpkg --print-architecture).deb
    dpkg-deb --field "$package" Depends | grep -q libsqlite3 || fail "the package needs no SQLite"
    dpkg-deb --extract "$package" "$scratch/deb"
    check_program "$scratch/deb/usr/bin/t9"
    cmp src/spark/t9_spark.py "$scratch/deb/usr/share/t9/t9_spark.py"
}

# This build tries what no other does: clang, no optional library, and aarch64's unsigned char.
check_archive() (
    $MAKE -s dist
    archive=t9-$version.tar.gz
    tar -xzmf "$build/$archive" -C "$scratch"
    cd "$scratch/t9-$version"
    unset MAKEFLAGS
    $MAKE -s -j"$(getconf _NPROCESSORS_ONLN)" BUILD=build CC=clang CFLAGS='-O0 -funsigned-char' \
        WERROR=1 SANITIZE= ISAL= LIBDW= LIBIBERTY= DESTDIR="$scratch/plain" PREFIX=/usr test install dist \
        >"$scratch/log" 2>&1 || fail "the archive fails: $(grep -v '^CC' "$scratch/log")"
    check_program "$scratch/plain/usr/bin/t9"
    cmp "build/$archive" "$build/$archive" || fail "the archive does not reproduce itself"
)

check_installation
if command -v dpkg-deb >/dev/null; then check_package; else echo "No dpkg here: no .deb is tried."; fi
check_archive
echo "The installation and the packages work."
