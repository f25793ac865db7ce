#!/bin/sh
# Records the spools again. Needs Rust, Linux 6.0, root (for kernel frames) and Python 3.12.
# A spool holds paths, so the programs run in a neutral folder. PYTHON names the interpreter.
set -eu
cd "$(dirname "$0")"
samples=$PWD
target=${CARGO_TARGET_DIR:-$PWD/../../build/samples}
folder=/srv/sample/stackpulse

mkdir -p "$folder"
cp -r recorder ledger.c invoices.py "$folder"
cd "$folder"
cargo build --quiet --manifest-path recorder/Cargo.toml --target-dir "$target"

cc -O1 -g -o ledger ledger.c
"$target/debug/recorder" "$samples/ledger.spool" ./ledger

# The shell notes its pid, which Python keeps, and which is in the name of the perf map.
# shellcheck disable=SC2016 # the inner shell expands it
"$target/debug/recorder" "$samples/invoices.spool" \
    sh -c 'echo $$ >pid && exec "$@"' - "${PYTHON:-python3}" -I -S -X perf "$folder/invoices.py"
rm -f "$samples"/perf-*.map
mv "/tmp/perf-$(cat pid).map" "$samples"
chmod 644 "$samples"/perf-*.map
