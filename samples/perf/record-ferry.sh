#!/bin/sh
# Records ferry.txt.gz again. Needs gcc, perf and root (for the scheduler's tracepoints).
set -eu
here=$(cd "$(dirname "$0")" && pwd)

# The text holds the path of the binary. Keep those of this machine out of it.
mkdir -p /srv/sample/perf
cd /srv/sample/perf
cp "$here/ferry.c" .
gcc -O0 -g -pthread -o ferry ferry.c
perf record --quiet -o ferry.data --call-graph dwarf,2048 --switch-events \
    -e sched:sched_switch,sched:sched_waking -e cpu-clock/freq=199/ ./ferry
# Switches and wakes also name other programs of this machine.
perf script -i ferry.data --ns --show-switch-events --show-task-events -F +pid,+ip,+sym,+dso |
    sed -E '/PERF_RECORD_COMM/d
        /next_comm=(ferry|clerk|deckhand|purser) /!s/next_comm=.* next_pid/next_comm=other next_pid/
        / comm=(ferry|clerk|deckhand|purser) /!s/ comm=.* pid=/ comm=other pid=/' |
    gzip -9n >"$here/ferry.txt.gz"
