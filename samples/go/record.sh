#!/bin/sh
# Records the sample traces again. Needs Go 1.22 or later.
set -eu
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A trace holds source paths, which -trimpath makes relative.
go build -trimpath -buildvcs=false -o "$scratch/ferry" .
for fault in healthy lock; do
    GOMAXPROCS=2 "$scratch/ferry" "$fault" "$scratch/trace"
    gzip -9n <"$scratch/trace" >"$fault.trace.gz"
done
