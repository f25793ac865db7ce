#!/bin/sh
# Records the eventlogs of Pauses.hs again. Needs Debian's ghc and ghc-prof.
set -eu
cd "$(dirname "$0")"
samples=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A log holds the program's arguments and source paths, so all of them are relative.
cp Pauses.hs "$scratch"
cd "$scratch"
ghc -v0 -O -Wall -Werror -threaded -eventlog -rtsopts Pauses.hs -o pauses
env -i ./pauses +RTS -N2 -A8m -l
ghc -v0 -O -threaded -eventlog -rtsopts -prof -fprof-auto -fforce-recomp Pauses.hs -o profiled
env -i ./profiled +RTS -N2 -A32m -l -p -V0.01
cp pauses.eventlog profiled.eventlog "$samples"
