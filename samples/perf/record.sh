#!/bin/sh
# Records mill.txt.gz again. Needs gcc, perf and root (for the sched_switch tracepoint).
set -eu
here=$(cd "$(dirname "$0")" && pwd)

# The text holds the paths of the binary and its source. Keep those of this machine out of it.
mkdir -p /srv/sample/perf
cd /srv/sample/perf
cp "$here/mill.c" .
gcc -O0 -g -pthread -o mill mill.c
perf record --quiet --call-graph dwarf,2048 -e cpu-clock/period=2000000/ -e sched:sched_switch \
    -e page-faults/period=10/ ./mill
# A context switch also names what ran next, which is some other program of this machine.
perf script -F +pid,+ip,+sym,+dso,+srcline --full-source-path |
    sed 's/ ==> next_comm=.*//' | gzip -9n >"$here/mill.txt.gz"
