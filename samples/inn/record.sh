#!/bin/sh
# Records the inn's traces again. Needs Rust, Linux and root (to hide the host name).
# Usage: samples/inn/record.sh [MODE...]
set -eu
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- healthy lock permits actor repeats pool call deadlock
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
for mode; do
    unshare --uts sh -c 'hostname sample && exec "$@"' - "$target/release/inn" "$mode" "$scratch/$mode"
    gzip -cdf "$scratch/$mode"/trace.*.bin* | gzip -9n >"$mode.bin.gz"
done
