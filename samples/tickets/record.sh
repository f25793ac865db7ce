#!/bin/sh
# Records the sample files again, and what the customers measured. Needs JDK 21 on the PATH:
# from JDK 24 on, a monitor does not pin a virtual thread.
set -eu
sample=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
office=''
trap 'kill $office 2>/dev/null || true; rm -rf "$scratch"' EXIT

# A recording holds the command line, so every path is relative.
cd "$scratch"
cp "$sample/../../schemas/t9.jfc" .
javac -Xlint:all -Werror -d . "$sample/Tickets.java"

customers() {
    java -Dhttp.maxConnections=12 -cp . Tickets customers "$1"
}

printf 'trace\troute\tfinished\tp50_ms\tp99_ms\n' >client.tsv
for fault in healthy monitor lock pool gc pinned; do
    java -XX:ActiveProcessorCount=2 -XX:+UseSerialGC -Xms192m -Xmx192m -cp . Tickets serve "$fault" &
    office=$!
    sleep 1
    customers 2 >/dev/null
    jcmd "$office" JFR.start name=sample settings=t9.jfc >/dev/null
    customers 4 >routes
    # A file name that is given at the start would be recorded as an absolute path.
    jcmd "$office" JFR.stop name=sample filename="$fault.jfr" >/dev/null
    kill "$office"
    wait "$office" 2>/dev/null || true
    office=''
    gzip -9n <"$fault.jfr" >"$sample/$fault.jfr.gz"
    awk -v fault="$fault" '{ print fault "\t" $0 }' routes >>client.tsv
done
mv client.tsv "$sample/client.tsv"
