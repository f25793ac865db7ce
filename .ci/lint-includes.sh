#!/bin/sh
# A folder of src/ may include only from itself and from those above it in the architecture's table.
set -eu
# shellcheck disable=SC2016
folders=$(sed -n '/^| `base` /,/^$/s/^| `\([a-z]*\)` |.*/\1/p' docs/architecture.md)
allowed=
status=0
for folder in $folders; do
    allowed="${allowed:+$allowed|}$folder"
    if grep -rn '^#include "[a-z]*/' "src/$folder" | grep -vE "#include \"($allowed)/"; then
        echo "These includes run against the flow of docs/architecture.md." >&2
        status=1
    fi
done
exit $status
