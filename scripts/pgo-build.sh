#!/bin/sh
# pgo-build.sh FOLDER PACKAGE ARGS...
# Builds a program without PGO, with PGO from runtime/pprof, and with PGO from latecc.
# Both profiles cover the same runs. The program must have a -cpuprofile flag.
set -eu
out=$1 package=$2
shift 2
export CGO_ENABLED=0
rm -rf "$out"
mkdir -p "$out"

go build -pgo=off -o "$out/plain" "$package"
go build -pgo=off -toolexec=latecc -o "$out/probed" "$package"
for run in 1 2 3 4 5 6 7 8 9 10; do
	"$out/plain" -cpuprofile="$out/$run.cpu" "$@" >/dev/null
	LATECC_OUT="$out/recordings" "$out/probed" "$@" >/dev/null
done
go tool pprof -proto "$out"/*.cpu >"$out/pprof.pgo"
latecc export -format=pgo -all -o "$out/latecc.pgo" "$out/recordings"

for source in pprof latecc; do
	go build -pgo="$out/$source.pgo" -o "$out/$source" "$package"
done
