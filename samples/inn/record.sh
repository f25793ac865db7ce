#!/bin/sh
# Records the inn's traces again. Needs Rust, Linux and root (to hide the host name).
# Usage: samples/inn/record.sh [MODE...]
set -eu
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- healthy lock permits actor repeats pool call deadlock fleet
target=${CARGO_TARGET_DIR:-$PWD/../../build/samples}

# A trace holds source paths and the host name. Keep those of this machine out of it.
cargo fetch --quiet
flags="--cfg tokio_unstable -C force-frame-pointers=yes"
flags="$flags --remap-path-prefix=$target=/target --remap-path-prefix=$PWD=/inn"
flags="$flags --remap-path-prefix=$(rustc --print sysroot)=/toolchain"
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
    flags="$flags --remap-path-prefix=$registry=/cargo/registry/src/index"
done
RUSTFLAGS=$flags cargo build --quiet --release --target-dir "$target"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# record MODE HOST FILE
record() {
    rm -rf "$scratch/trace"
    unshare --uts sh -c "hostname $2"' && exec "$@"' - "$target/release/inn" "$1" "$scratch/trace"
    gzip -cdf "$scratch"/trace/trace.*.bin* | gzip -9n >"$3"
}

# Ten hosts, in the key layout of dial9's S3 uploads. Half run 2.1, and inn-03 is bad.
record_fleet() {
    rm -rf ../fleet
    for n in 0 1 2 3 4 5 6 7 8 9; do (
        export INN_VERSION="2.$((n / 5))"
        [ "$n" != 3 ] || export INN_COLD=1
        folder=../fleet/$(date -u +version=1/date=%F/service=inn/time=%H%M)/instance=inn-0$n/boot=b$n
        mkdir -p "$folder"
        record fleet "inn-0$n" "$folder/$(date +%s)-0.bin.gz"
    ) done
}

for mode; do
    if [ "$mode" = fleet ]; then record_fleet; else record "$mode" sample "$mode.bin.gz"; fi
done
