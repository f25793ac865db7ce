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

check_program() (
    cd "$scratch"
    "$1" analyze - <"$project/samples/faulty.bin" >report
    grep -q CRITICAL report || fail "$1 finds no fault in the sample"
    "$1" fleet "$project/samples/fleet" --format json >report
    grep -q host_outlier report || fail "$1 finds no bad host in the fleet"
    echo "SELECT 'kind:' || runtime_kind FROM processes;" | "$1" shell "$project/samples/faulty.bin" >report
    grep -q kind:tokio report || fail "$1 answers no query in its shell"
    echo 'budgets: [{metric: polls.max_ns, max: 1h}]' >kept.yaml
    "$1" gate kept.yaml "$project/samples/faulty.bin" >report || fail "$1 fails a budget that is kept"
    echo 'budgets: [{metric: polls.max_ns, max: 1us}]' >broken.yaml
    status=0
    "$1" gate broken.yaml "$project/samples/faulty.bin" >report 2>&1 || status=$?
    [ $status -eq 1 ] || fail "$1 exits with $status for a broken budget"
    if $can_record; then check_recording "$1"; fi
)

check_recording() {
    rm -f run.perf.gz
    "$1" record -o run.perf.gz -- sh -c 'sleep 0.05; sleep 0.05' 2>report || fail "$1 cannot record: $(cat report)"
    "$1" sql --format csv "SELECT count(*) > 0 FROM threads WHERE name = 'sleep'" run.perf.gz >report
    grep -qx 1 report || fail "$1 did not record the command"
}

# This asks perf itself, so that a fault of t9 is never taken for a lack of this machine.
perf_works() {
    [ "$(id -u)" -eq 0 ] &&
        perf record --all-cpus --no-buildid --event sched:sched_switch --output "$scratch/probe" true >/dev/null 2>&1
}

check_installation() {
    stage="$scratch/a stage"
    $MAKE -s install DESTDIR="$stage" PREFIX=/opt/t9
    check_program "$stage/opt/t9/bin/t9"
    mandoc -Tlint "$stage/opt/t9/share/man/man1/t9.1" >"$scratch/lint" || [ -s "$scratch/lint" ]
    # Whether the release date has come is no fault of the page.
    if grep -v 'date in the future' "$scratch/lint"; then fail "the man page has faults"; fi
    cmp src/spark/t9_spark.py "$stage/opt/t9/share/t9/t9_spark.py"
    cmp schemas/t9.jfc "$stage/opt/t9/share/t9/t9.jfc"
    sh tests/install/completions.sh "$stage/opt/t9"
    $MAKE -s uninstall DESTDIR="$stage" PREFIX=/opt/t9
    left=$(find "$stage/opt/t9"/* ! -type d -o -name t9)
    [ -z "$left" ] || fail "uninstall left $left"
}

check_notice() {
    grep -q "^  $1 " "$docs/copyright" || fail "the package's copyright file does not list $1"
    cmp "/usr/share/doc/$1/copyright" "$docs/notices/$1"
}

check_package() {
    $MAKE -s deb
    package=$build/t9_${version}_$(dpkg --print-architecture).deb
    dpkg-deb --field "$package" Depends | grep -q libsqlite3 || fail "the package needs no SQLite"
    dpkg-deb --extract "$package" "$scratch/deb"
    check_program "$scratch/deb/usr/bin/t9"
    cmp src/spark/t9_spark.py "$scratch/deb/usr/share/t9/t9_spark.py"
    cmp schemas/t9.jfc "$scratch/deb/usr/share/t9/t9.jfc"
    docs=$scratch/deb/usr/share/doc/t9
    gzip -dc "$docs/changelog.gz" >"$scratch/changelog"
    dpkg-parsechangelog --file "$scratch/changelog" --show-field Changes >"$scratch/changes"
    grep -q '^  \* New: ' "$scratch/changes" || fail "the package's changelog lists nothing new"
    grep -v '^  \* New: ' "$scratch/changes" | grep -q '^  \* ' ||
        fail "the package's changelog lists no upgrade step"
    check_notice libsqlite3-0
    if "$build/t9" --version | grep -q libiberty; then check_notice libiberty-dev; fi
}

# This build tries what no other does: clang, no optional library, and aarch64's unsigned char.
# With QUICK set, it runs only the tests of the code that reads bytes or uses those libraries.
check_archive() (
    $MAKE -s dist
    archive=t9-$version.tar.gz
    tar -xzmf "$build/$archive" -C "$scratch"
    cd "$scratch/t9-$version"
    unset MAKEFLAGS
    only=${QUICK:+'input/* readers/cuts/* readers/*/reader/* symbols/* text/*'}
    T9_QUICK=${QUICK:-} $MAKE -s -j"$(getconf _NPROCESSORS_ONLN)" BUILD=build CC=clang CFLAGS='-O0 -funsigned-char' \
        WERROR=1 SANITIZE= ISAL= LIBDW= LIBIBERTY= DESTDIR="$scratch/plain" PREFIX=/usr ONLY="$only" \
        test install dist >"$scratch/log" 2>&1 || fail "the archive fails: $(grep -v '^CC' "$scratch/log")"
    check_program "$scratch/plain/usr/bin/t9"
    cmp "build/$archive" "$build/$archive" || fail "the archive does not reproduce itself"
)

# A clone that packs the same archive has the same files, so it need not be built as well.
check_clone() {
    git clone --quiet --depth 1 "file://$project" "$scratch/clone"
    $MAKE -s -C "$scratch/clone" BUILD=build dist
    cmp "$scratch/clone/build/t9-$version.tar.gz" "$build/t9-$version.tar.gz" ||
        fail "a clone differs from the archive"
}

can_record=true
if ! perf_works; then
    can_record=false
    echo "t9 record is not tried: it needs root, and a perf that can record the scheduler."
fi
check_installation
if command -v dpkg-deb >/dev/null; then check_package; else echo "No dpkg here: no .deb is tried."; fi
check_archive
if [ -e .git ] && git diff --quiet HEAD; then check_clone; else echo "Not all is committed: no clone is tried."; fi
echo "The installation and the packages work."
