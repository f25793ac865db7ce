#!/bin/sh
# Records bakery.c again, three ways, and kitchen.c. Needs Rust, a C compiler and x86-64 Linux.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cargo init --quiet --lib --vcs none --name recorder
cargo add --quiet calltrace-rs@=1.1.4
cargo build --quiet --package calltrace-rs --target-dir target
cp target/debug/libcalltrace.so "$here"/*.c .
cc -g -O0 -rdynamic -finstrument-functions -pthread bakery.c -o bakery
cc -g -O0 -shared -fPIC -finstrument-functions oven.c -o liboven.so
cc -g -O0 -rdynamic -finstrument-functions kitchen.c ./liboven.so -o kitchen

# A recording holds environment variables. Keep those of this machine out of it.
# The recorder writes a placeholder for each signature, which is blanked.
record() {
    name=$1
    shift
    env -i LD_PRELOAD=./libcalltrace.so CALLTRACE_OUTPUT="$name.json" "$@" 2>/dev/null || true
    sed 's/"signature": "[A-Z]*"/"signature": null/' "$name.json" >"$here/$name.json"
}
record unnamed ./bakery
record bakery CALLTRACE_CAPTURE_ARGS=1 ./bakery
record crash CALLTRACE_CAPTURE_ARGS=1 ./bakery crash
record kitchen CALLTRACE_CAPTURE_ARGS=1 ./kitchen
