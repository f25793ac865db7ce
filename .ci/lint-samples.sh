#!/bin/sh
# Lints the sample programs. t9 needs no Rust, so that part is skipped where there is none.
# With "fetch", only downloads their crates and modules.
set -eu
cd "$(dirname "$0")/.."
manifests='samples/inn/Cargo.toml samples/shop/Cargo.toml samples/stackpulse/recorder/Cargo.toml'
if ! cargo clippy --version >/dev/null 2>&1; then
    echo "No cargo clippy here: the Rust samples are not linted."
    manifests=
fi

# In one workspace, the crates that the samples share are checked only once. That would hide a feature
# that one sample needs and only another asks for, so only a quick run does it.
if [ -n "${QUICK:-}" ] && [ -n "$manifests" ]; then
    mkdir -p build/crates/members
    for manifest in $manifests; do
        ln -sf "$PWD/$(dirname "$manifest")" build/crates/members
    done
    manifests=build/crates/Cargo.toml
    printf '[workspace]\nresolver = "3"\nmembers = ["members/*"]\n' >$manifests
fi

if [ "${1:-}" = fetch ]; then
    for manifest in $manifests; do
        cargo fetch --quiet --manifest-path "$manifest" --target "$(rustc -vV | sed -n 's/^host: //p')"
    done
    if command -v go >/dev/null; then
        go -C samples/depot mod download
    fi
    exit
fi

find samples -name '*.c' -exec clang-format --dry-run --Werror {} +
find samples -name '*.c' -exec cc -fsyntax-only -Wall -Wextra -Werror {} +
find samples -name '*.py' -exec flake8 --max-line-length 100 {} +
find samples -name '*.py' -exec mypy --strict --cache-dir build/mypy {} +
find samples -name '*.hs' -exec hlint {} +

if command -v go >/dev/null; then
    test -z "$(gofmt -d samples/go samples/depot | tee /dev/stderr)"
    # Vetting first compiles the standard library, which need not be optimized for that.
    for module in samples/go samples/depot; do
        CGO_ENABLED=0 GOGC=400 go -C $module vet -gcflags='all=-N -l -dwarf=false' ./...
    done
else
    echo "No go here: the Go samples are not linted."
fi

export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
# Without these checks, the procedural macros compile sooner.
export CARGO_PROFILE_DEV_BUILD_OVERRIDE_DEBUG_ASSERTIONS=false CARGO_PROFILE_DEV_BUILD_OVERRIDE_OVERFLOW_CHECKS=false
for manifest in $manifests; do
    cargo fmt --all --check --manifest-path "$manifest"
    RUSTFLAGS="--cfg tokio_unstable" cargo clippy --quiet --manifest-path "$manifest" \
        --target-dir build/clippy -- -D warnings
done
