#!/bin/sh
# Lints the sample programs. t9 needs no Rust, so that part is skipped where there is none.
set -eu
cd "$(dirname "$0")/.."

find samples -name '*.c' -exec clang-format --dry-run --Werror {} +
find samples -name '*.c' -exec cc -fsyntax-only -Wall -Wextra -Werror {} +
find samples -name '*.py' -exec flake8 --max-line-length 100 {} +
find samples -name '*.py' -exec mypy --strict --cache-dir build/mypy {} +
find samples -name '*.hs' -exec hlint {} +

if ! cargo clippy --version >/dev/null 2>&1; then
    echo "No cargo clippy here: the Rust samples are not linted."
    exit 0
fi
for manifest in samples/shop/Cargo.toml samples/stackpulse/recorder/Cargo.toml; do
    cargo fmt --check --manifest-path "$manifest"
    RUSTFLAGS="--cfg tokio_unstable" cargo clippy --quiet --manifest-path "$manifest" \
        --target-dir build/clippy -- -D warnings
done
