#!/bin/sh
# Records the spools again. Needs Rust, Linux 6.0, root (for kernel frames), Python 3.12, Node,
# clang and LLVM's lli.
# A spool holds paths, so the programs run in a neutral folder. PYTHON names the interpreter.
set -eu
cd "$(dirname "$0")"
samples=$PWD
target=${CARGO_TARGET_DIR:-$PWD/../../build/samples}
folder=/srv/sample/stackpulse

mkdir -p "$folder"
cp -r recorder old-recorder ledger.c invoices.py quote.js tariff.c "$folder"
cd "$folder"
cargo build --quiet --manifest-path recorder/Cargo.toml --target-dir "$target"

cc -O1 -g -o ledger ledger.c
"$target/debug/recorder" "$samples/ledger.spool" ./ledger
for release in 0.1.4 0.5.1; do
    cargo add --quiet --manifest-path old-recorder/Cargo.toml "stackpulse@=$release"
    cargo run --quiet --manifest-path old-recorder/Cargo.toml --target-dir "$target" -- \
        "$samples/ledger-$release.spool" ./ledger
done

clang -O1 -fno-inline -emit-llvm -c tariff.c
JITDUMPDIR=$folder "$target/debug/recorder" "$samples/tariff.spool" lli -jit-kind=mcjit tariff.bc

# The shell notes its pid, which the runtime keeps, and which is in the name of the perf map.
record_with_map() {
    name=$1
    shift
    # shellcheck disable=SC2016 # the inner shell expands it
    "$target/debug/recorder" "$samples/$name.spool" sh -c 'echo $$ >pid && exec "$@"' - "$@"
    mv "/tmp/perf-$(cat pid).map" "$samples"
}
rm -f "$samples"/perf-*.map
record_with_map invoices "${PYTHON:-python3}" -I -S -X perf "$folder/invoices.py"
record_with_map quote node --perf-basic-prof-only-functions quote.js
chmod 644 "$samples"/perf-*.map
