#!/bin/sh
# Installs what building and testing t9 needs, with apt, dnf or brew. With "dev", also the linters,
# browsers, shells, packaging tools and what Spark needs. Does nothing when all is there.
set -eu

# One line each: how to tell that it is there, then its apt, dnf and brew package. "-" is none.
requirements() {
    cat <<'END'
command:cc         gcc             gcc                 -
header:stdio.h     libc6-dev       glibc-devel         -
command:pkg-config pkg-config      pkgconf-pkg-config  pkgconf
library:sqlite3    libsqlite3-dev  sqlite-devel        sqlite
library:zlib       zlib1g-dev      zlib-devel          zlib
library:yaml-0.1   libyaml-dev     libyaml-devel       libyaml
library:libpcre2-8 libpcre2-dev    pcre2-devel         pcre2
library:libutf8proc libutf8proc-dev utf8proc-devel     utf8proc
library:libarchive libarchive-dev  libarchive-devel    libarchive
library:libedit    libedit-dev     libedit-devel       libedit
library:libisal    libisal-dev     -                   -
library:libdw      libdw-dev       elfutils-devel      -
header:libiberty/demangle.h libiberty-dev - -
library:cmocka     libcmocka-dev   libcmocka-devel     cmocka
command:sqlite3    sqlite3         sqlite              sqlite
command:xz         xz-utils        xz                  -
END
    [ "$1" != dev ] || cat <<'END'
command:clang-format clang-format  clang-tools-extra   clang-format
command:clang-tidy   clang-tidy    clang-tools-extra   llvm
command:shellcheck   shellcheck    ShellCheck          shellcheck
command:yamllint     yamllint      yamllint            yamllint
command:flake8       flake8        python3-flake8      flake8
command:mypy         mypy          python3-mypy        mypy
command:hlint        hlint         hlint               hlint
command:node         nodejs        nodejs              node
command:npm          npm           nodejs-npm          node
command:java         default-jre-headless java-17-openjdk-headless openjdk@17
python:ensurepip     python3-venv  python3             python
command:clang        clang         clang               -
command:git          git           git                 git
command:zsh          zsh           zsh                 zsh
command:fish         fish          fish                fish
command:mandoc       mandoc        mandoc              mandoc
command:dpkg-shlibdeps dpkg-dev    -                   -
command:chromium     chromium      chromium            -
command:firefox      firefox-esr   firefox             -
END
}

has() {
    case $1 in
    command:*) command -v "${1#*:}" ;;
    header:*) echo "#include <${1#*:}>" | cc -E - ;;
    python:*) python3 -c "import ${1#*:}" ;;
    library:*) pkg-config --exists "${1#*:}" ;;
    esac >/dev/null 2>&1
}

manager=none
for candidate in brew dnf apt-get; do
    if has "command:$candidate"; then manager=$candidate; fi
done

missing=$(requirements "${1:-}" | while read -r check apt dnf brew; do
    has "$check" && continue
    case $manager in
    dnf) package=$dnf ;;
    brew) package=$brew ;;
    *) package=$apt ;;
    esac
    [ "$package" = - ] || printf '%s ' "$package"
done)
[ -n "$missing" ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing $missing"
# shellcheck disable=SC2086 # one word a package
case $manager in
apt-get)
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
    ;;
dnf) as_root dnf install -y $missing ;;
brew) brew install $missing ;;
*)
    echo "There is no apt, dnf or brew here. Install these, named as Debian does: $missing" >&2
    exit 1
    ;;
esac
