#!/bin/sh
# deb.sh VERSION STAGE FOLDER [PACKAGE]: packs what is installed in STAGE/debian/t9 as a .deb in
# FOLDER. PACKAGE is that of a library which is linked statically.
# Needs dpkg-dev, and no root. DEBFULLNAME and DEBEMAIL name the maintainer.
set -eu
umask 022
version=$1
released=$(sed -n 's/.*T9_RELEASE_DATE "\(.*\)"/\1/p' src/version.h)
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(date --utc --date "$released" +%s)}
export SOURCE_DATE_EPOCH
architecture=$(dpkg --print-architecture)
package=$3/t9_${version}_$architecture.deb
static=${4:-}
maintainer="${DEBFULLNAME:-Unspecified} <${DEBEMAIL:-unspecified@t9.invalid}>"
docs=usr/share/doc/t9

# An item for each bullet and each table row of the manual's changelog.
changelog() {
    printf 't9 (%s) unstable; urgency=medium\n\n' "$version"
    sed -e '/^| Change |/d' -e 's/\[\([^]]*\)\]([^)]*)/\1/g' \
        -n -e 's/^- /New: /p' -e 's/^| \(.*\) | \(.*\) |$/\1. \2./p' $docs/docs/changelog.md |
        while read -r change; do
            printf '%s\n' "$change" | fold -s -w 75 | sed -e 's/ $//' -e '1s/^/  * /' -e '1!s/^/    /'
        done
    printf '\n -- %s  %s\n' "$maintainer" "$(date --utc --rfc-email --date "@$SOURCE_DATE_EPOCH")"
}

# add_notice PACKAGE HOW: copies Debian's copyright file for it, and prints a line of the list.
add_notice() {
    install -D -m 644 "/usr/share/doc/$1/copyright" "$docs/notices/$1"
    dpkg-query --show --showformat '  ${Package} ${Version}' "$1:$architecture"
    echo ", linked $2"
}

copyright() {
    cat <<END
t9 states no licence of its own, and this file grants none.

It links these libraries. /$docs/notices/ has the copyright notices and
licences of each, as Debian gives them.

END
    for library in $(echo "$depends" | tr , '\n' | awk '{ print $1 }' | uniq); do
        add_notice "$library" dynamically
    done
    [ -n "$static" ] || return 0
    add_notice "$static" statically
    printf '\nThe program holds code of %s, so its notices follow here too.\n\n' "$static"
    cat "$docs/notices/$static"
}

cd "$2"
# dpkg-shlibdeps expects to be run in a source package.
printf 'Source: t9\n\nPackage: t9\nArchitecture: any\n' >debian/control
mkdir debian/t9/DEBIAN
depends=$(dpkg-shlibdeps -O debian/t9/usr/bin/t9)
depends=${depends#*=}

cd debian/t9
strip --remove-section .comment --remove-section .note usr/bin/t9
changelog >$docs/changelog
copyright >$docs/copyright
gzip -9 --no-name usr/share/man/man1/t9.1 $docs/changelog
find usr -type f -exec md5sum {} + | LC_ALL=C sort -k 2 >DEBIAN/md5sums
cat >DEBIAN/control <<END
Package: t9
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -k --summarize --apparent-size usr | cut -f 1)
Depends: $depends
Suggests: linux-perf, sqlite3
Section: devel
Priority: optional
Description: analyzer of runtime traces from Tokio services and other programs
 t9 reads runtime traces, reports what is slow and at which line, and lets you
 query everything with SQL. It reads dial9 and Go traces, JFR files, GHC
 eventlogs, perf recordings, stackpulse, calltrace-rs and magic-trace.
END
[ -z "$static" ] || dpkg-query --show --showformat 'Built-Using: ${source:Package} (= ${source:Version})\n' \
    "$static:$architecture" >>DEBIAN/control
dpkg-deb --root-owner-group --build . "$package" >/dev/null
echo "$package"
