#!/bin/sh
# Usage: seeds.sh PROJECT. Cuts the project's samples small, into seeds/ under this directory.
set -eu
project=$1
samples=$project/samples
mkdir -p seeds
cd seeds
mkdir -p dial9 ghc go jfr perf stackpulse calltrace fxt archive database yaml libraries text

# Both ends, since symbols come last.
ends() {
    head -c "$2" "$1"
    tail -c "$2" "$1"
}

# Each argument is a 64-bit word, in hexadecimal.
words() {
    for word; do
        for shift in 0 8 16 24 32 40 48 56; do
            printf '%b' "\\0$(printf %o $((0x$word >> shift & 255)))"
        done
    done
}

gzip -dcf "$samples/faulty.bin" >faulty.bin
gzip -dc "$samples/orders/trace.0.bin.gz" >orders.bin
head -c 3000 faulty.bin >tiny.bin
head -c 8000 orders.bin >dial9/orders
ends faulty.bin 4000 >dial9/faulty
ends "$samples/ghc/pauses.eventlog" 4000 >ghc/pauses
head -c 8000 "$samples/ghc/profiled.eventlog" >ghc/profiled
gzip -dc "$samples/ghc/forge-0.4.eventlog.gz" >forge.eventlog
ends forge.eventlog 4000 >ghc/forge
gzip -dc "$samples/go/lock.trace.gz" | head -c 3000 >go/lock
# A real file's metadata alone is longer than any input, so the tests write the useful seeds.
gzip -dc "$samples/tickets/healthy.jfr.gz" | head -c 2000 >jfr/healthy
gzip -dc "$samples/perf/mill.txt.gz" | head -c 4000 >perf/mill
gzip -dc "$samples/perf/ferry.txt.gz" | head -c 3000 >perf/ferry
gzip -dc "$samples/perf/ferry.txt.gz" | grep ': ' | head -c 3000 >perf/switches
cp "$samples"/stackpulse/*.spool stackpulse
for name in bakery crash unnamed; do
    tr -d ' \n' <"$samples/calltrace/$name.json" | head -c 4000 >"calltrace/$name"
done
# The magic number, a string, a thread, and a call's beginning and end.
words 0016547846040010 0000000100010022 66 0000000000010033 1 2 \
    0001000001020024 10 0001000001030024 20 >fxt/call
mkdir -p folder
head -c 600 tiny.bin >folder/trace.0.bin
gzip -c folder/trace.0.bin >folder/trace.1.bin.gz
ln -sf trace.0.bin folder/latest.bin
tar -b 1 -cf archive/tar folder
for packer in gzip zstd xz bzip2; do
    if command -v $packer >/dev/null; then $packer -c archive/tar >archive/$packer; fi
done
python3 -m zipfile -c archive/zip folder archive/gzip
ln -f folder/trace.0.bin "folder/$(printf %0120d 0).bin"
ln -sf ../../outside folder/dangling
dd of=folder/sparse bs=1 seek=100000 </dev/null 2>/dev/null
for format in gnu pax; do
    tar -b 1 --format $format --sparse -cf archive/$format folder archive/zip
done
rm -r folder
gzip -dc "$project/tests/golden/version-1.db.gz" >sound.db

echo 'own: [shop]' >own.yaml
echo 'budgets: [{metric: summary.events, max_increase: 10%}]' >increase.yaml
printf '\1\14\1\0\0\0' >database/edit
cp own.yaml increase.yaml "$project/analyzers/polls.yaml" "$project/analyzers/queues.yaml" yaml
awk '/^```/ { file = /yaml/ ? "yaml/docs-" ++count : ""; next } file { print >file }' \
    "$project/docs/sql.md" "$project/docs/ci-and-fleets.md"
echo 'budgets: [&a {metric: polls.count, max: 1}, {<<: *a, min: 0}]' >yaml/merge

cp "$project"/schemas/libraries/*.yaml libraries
# These rules match frames in each of the recordings that a library is tried on.
cat >libraries/any <<'END'
name: any
waits:
  - {name: a, symbol: 'e', under: 'main|run', role: queue, thing: b, setting: c, advice: d, if_stuck: e}
  - {name: f, file: '.', reason: 'network,timer', role: call, is_direct: true, is_event_loop: true}
helpers: [{symbol: 'gc', marks_request: true}]
handlers: [{symbol: '(?i)serve'}]
connections: [{symbol: 'conn'}]
routes: {method: [verb], path: [uri]}
END
gzip -dc "$samples/depot/pool.trace.gz" >pool.trace
gzip -dc "$samples/tickets/pool.jfr.gz" >pool.jfr
gzip -dc "$samples/inn/pool.bin.gz" >pool.bin

# The first byte picks the parser.
printf '%s' '0{"a": [1.5e3, true, null, "\u00e9\ud83d\ude00\n"]}' >text/json
echo '1{"version": 1, "runs": 1, "metrics": {"summary.events": 5}, "budgets": []}' >text/baseline
echo '1{"version": 1, "metrics": {}, "budgets": [{"key": "summary.events", "runs": [5, 6]}],
    "measured_with": {"damaged": false, "from": "1s"}, "problems": [{"kind": "paused"}]}' >text/gate
{ printf 2 && head -n 5 "$samples"/stackpulse/perf-*.map; } >text/map
printf '2ffffffff81000000 T start\nffffffff81000100 t read\t[ext4]\n' >text/kallsyms
cat >text/script <<'END'
7a 7 1.0: PERF_RECORD_MMAP2 7: [0x1000(0x2000) @ 0 fe:00 12 3]: r-xp app
a 7 1.0: PERF_RECORD_MMAP2 7: [0x4000(0x2000) @ 0x10 <ab12cd>]: r-xp lib
a 7 1.1: 5 cycles:  1136 copy+0x6 (app)
a 7 1.2: 5 cycles:
	ffffffff81000100 read+0x1 ([kernel.kallsyms])
	1136 copy+0x6 (app)

END
printf '31.5 ms' >text/duration
printf '32026-01-02T03:04:05.678+01:00' >text/time
printf '4<a::b::Type<T> as c::Trait>::method::{{closure}}' >text/symbol
printf '4/home/a/.cargo/registry/src/index-1/hyper-0.1.2/src/a/http.rs:1:2' >text/path
printf '%s' '5{"token": 1, "note": "{\"password\":\"a\"} at https://a:b@c/?key=d, Bearer e"}' >text/json-secrets
printf '%s' '5Login { secret: Some("a"), api_key: [1, 2] } --token b password=c' >text/secrets
printf '%s' '6{a_ns} of {b:long poll}[, in {c_pct}[{d?} {e_loc}]] \[{f_bytes}' >text/message
