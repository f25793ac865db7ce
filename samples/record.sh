#!/bin/sh
# Records the sample traces again. Needs Rust, Linux and root (for context-switch samples).
# Usage: samples/record.sh [SCENARIO...]
set -eu
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- healthy faulty orders
target=${CARGO_TARGET_DIR:-$PWD/../build/samples}

# A trace holds source paths and the host name. Keep those of this machine out of it.
cargo fetch --quiet --manifest-path shop/Cargo.toml
flags="--cfg tokio_unstable -C force-frame-pointers=yes"
flags="$flags --remap-path-prefix=$target=/target --remap-path-prefix=$PWD/shop=/shop"
flags="$flags --remap-path-prefix=$(rustc --print sysroot)=/toolchain"
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
    flags="$flags --remap-path-prefix=$registry=/cargo/registry/src/index"
done
RUSTFLAGS=$flags cargo build --quiet --release --manifest-path shop/Cargo.toml --target-dir "$target"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for scenario; do
    unshare --uts sh -c 'hostname sample && exec "$@"' - \
        "$target/release/shop" "$scenario" "$scratch/$scenario"
    if [ "$scenario" = orders ]; then
        rm -rf orders && mkdir orders
        find "$scratch/orders" -name 'trace.*.bin*' -exec cp {} orders/ \;
    else
        cp "$(find "$scratch/$scenario" -name 'trace.*.bin*')" "$scenario.bin"
    fi
done
