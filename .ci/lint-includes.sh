#!/bin/sh
# A folder of src/ may include only from itself and from those above it in src/README.md.
set -eu
# shellcheck disable=SC2016
folders=$(sed -n 's/^| `\([a-z]*\)` |.*/\1/p' src/README.md)
allowed=
status=0
for path in src/*/; do
    if ! echo "$folders" | grep -qx "$(basename "$path")"; then
        echo "The table in src/README.md lacks $path." >&2
        status=1
    fi
done
for folder in $folders; do
    allowed="${allowed:+$allowed|}$folder"
    if grep -rn '^#include "[a-z]*/' "src/$folder" | grep -vE "#include \"($allowed)/"; then
        echo "These includes run against the flow of src/README.md." >&2
        status=1
    fi
done
exit $status
