#!/bin/sh
# deb.sh VERSION STAGE FOLDER: packs what is installed in STAGE/debian/t9 as a .deb in FOLDER.
# Needs dpkg-dev, and no root. DEBFULLNAME and DEBEMAIL name the maintainer.
set -eu
umask 022
version=$1
released=$(sed -n 's/.*T9_RELEASE_DATE "\(.*\)"/\1/p' src/version.h)
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(date --utc --date "$released" +%s)}
export SOURCE_DATE_EPOCH
architecture=$(dpkg --print-architecture)
package=$3/t9_${version}_$architecture.deb

cd "$2"
# dpkg-shlibdeps expects to be run in a source package.
printf 'Source: t9\n\nPackage: t9\nArchitecture: any\n' >debian/control
mkdir debian/t9/DEBIAN
depends=$(dpkg-shlibdeps -O debian/t9/usr/bin/t9)

cd debian/t9
strip --remove-section .comment --remove-section .note usr/bin/t9
gzip -9 --no-name usr/share/man/man1/t9.1
find usr -type f -exec md5sum {} + | LC_ALL=C sort -k 2 >DEBIAN/md5sums
cat >DEBIAN/control <<END
Package: t9
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-Unspecified} <${DEBEMAIL:-unspecified@t9.invalid}>
Installed-Size: $(du -k --summarize --apparent-size usr | cut -f 1)
Depends: ${depends#*=}
Suggests: sqlite3
Section: devel
Priority: optional
Description: analyzer of runtime traces from Tokio services and other programs
 t9 reads runtime traces, reports what is slow and at which line, and lets you
 query everything with SQL. It reads dial9 and Go traces, GHC eventlogs, perf script
 text, stackpulse, calltrace-rs and magic-trace.
END
dpkg-deb --root-owner-group --build . "$package" >/dev/null
echo "$package"
