#!/bin/sh
# Usage: run.sh FOLDER SECONDS TARGET... The folder holds the fuzzer, and keeps each target's
# corpus/ and any input that fails. To run one again: T9_FUZZ=TARGET ../fuzzer FILE, beside it.
# $T9 and $RUN_TESTS make seeds. With "coverage" for SECONDS, $COUNTING_FUZZER replays the corpus.
set -euf
project=$(pwd)
folder=$(cd "$1" && pwd)
seconds=$2
shift 2

column() {
    awk -F ' *[|] *' -v name="$target" -v column="$1" '$1 == name { print $column }' \
        "$project/tests/fuzz/targets"
}

# The tests write small traces with every kind of record, which no short recording has.
add_seeds_of_tests() {
    mkdir kept
    # shellcheck disable=SC2046 # one word a glob
    (cd "$project" && TMPDIR=$folder/$target/kept T9_KEEP=1 "$RUN_TESTS" $(column 3))
    find kept -type f -size -8k | awk '{ print NR, $0 }' | while read -r number file; do
        cp "$file" "seeds/$target/test-$number"
    done
    rm -rf kept
}

fuzz() {
    if [ ! -d corpus ] && [ -n "$(column 3)" ]; then add_seeds_of_tests; fi
    mkdir -p corpus
    ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=16 T9_FUZZ_SECONDS=$seconds \
        ../fuzzer -dict="$project/tests/fuzz/dictionaries/$target" \
        -max_len="$(column 2)" -len_control=0 -entropic=0 \
        -timeout=600 -report_slow_units=600 -rss_limit_mb=1024 -malloc_limit_mb=256 \
        -close_fd_mask=3 -print_final_stats=1 corpus "seeds/$target"
}

# Prints the share of the parser's lines, and lists all lines in coverage.txt.
measure_coverage() {
    LLVM_PROFILE_FILE=counts.raw "$COUNTING_FUZZER" -runs=0 -max_len="$(column 2)" -close_fd_mask=3 \
        corpus "seeds/$target" 2>replay.log
    llvm-profdata merge -o counts counts.raw
    set --
    for source in $(column 4); do set -- "$@" "$project/src/$source"; done
    llvm-cov show -instr-profile counts "$COUNTING_FUZZER" "$@" >coverage.txt
    llvm-cov report -instr-profile counts "$COUNTING_FUZZER" "$@" |
        awk -v name="$target" '$1 == "TOTAL" { printf "%-10s %7s of %d lines\n", name, $10, $8 }'
}

for target; do
    mkdir -p "$folder/$target"
    cd "$folder/$target"
    sh "$project/tests/fuzz/seeds.sh" "$project"
    export T9_FUZZ="$target"
    if [ "$seconds" = coverage ]; then measure_coverage; else fuzz; fi
done
