#!/bin/sh
# Usage: run.sh FOLDER SECONDS TARGET... The folder holds the fuzzer, and keeps each target's
# corpus/ and any input that fails. To run one again: T9_FUZZ=TARGET ../fuzzer FILE, beside it.
set -eu
project=$(pwd)
folder=$(cd "$1" && pwd)
seconds=$2
shift 2
for target; do
    mkdir -p "$folder/$target/corpus"
    cd "$folder/$target"
    sh "$project/tests/fuzz/seeds.sh" "$project"
    case $target in
    database) length=32 ;;
    yaml | text) length=4096 ;;
    *) length=16384 ;;
    esac
    T9_FUZZ=$target ../fuzzer -max_total_time="$seconds" -max_len=$length -len_control=0 -timeout=20 \
        -rss_limit_mb=1024 -malloc_limit_mb=256 -close_fd_mask=3 -print_final_stats=1 \
        corpus "seeds/$target"
done
