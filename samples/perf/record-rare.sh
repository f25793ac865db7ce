#!/bin/sh
# Records what an ordinary profile lacks. Needs gcc, perf, root and Python 3.12, which PYTHON names.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

# The text holds the paths of the programs. Keep those of this machine out of it.
mkdir -p /srv/sample/perf
cd /srv/sample/perf
cp "$here/mill.c" "$here/../stackpulse/invoices.py" .
gcc -O0 -g -pthread -o mill mill.c

# A switch also names what ran next, which is some other program of this machine.
save() {
    perf script --ns --show-lost-events -F +pid,+ip,+sym,+dso | sed 's/ ==> next_comm=.*//' |
        gzip -9n >"$here/$1.txt.gz"
}

perf record --quiet --call-graph dwarf -e cpu-clock -F 199 \
    "${PYTHON:-python3}" -I -S -X perf "$PWD/invoices.py"
save invoices

# The kernel has freed a thread's id by its last switch, which only a whole machine's recording has.
perf record --quiet -a -e sched:sched_switch --filter 'prev_comm == "stone 1 of 2"' ./mill
save exit

# The program is deleted before it starts, and the buffer holds one sample.
exec 3<mill
rm mill
perf record --quiet -m 1 --call-graph dwarf,2048 -e cpu-clock -c 250000 /dev/fd/3
save lost
