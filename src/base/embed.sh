#!/bin/sh
# Prints the C source that defines embedded_files[] (see embedded.h) for the files named.
set -eu
echo '#include "base/embedded.h"'
number=0
for path; do
    number=$((number + 1))
    echo "static const unsigned char file${number}[] = {"
    od -An -v -tu1 "$path" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done
echo 'const struct embedded_file embedded_files[] = {'
number=0
for path; do
    number=$((number + 1))
    echo "{\"$path\", (const char *)file$number, sizeof file$number - 1},"
done
echo '{0}};'
