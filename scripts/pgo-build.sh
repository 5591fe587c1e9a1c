#!/bin/sh
# pgo-build.sh FOLDER PACKAGE ARGS...
# Builds a program without PGO, and with PGO from ten runs under runtime/pprof, from two
# under latecc, and from two with block counters. The program must have a -cpuprofile flag.
set -eu
out=$1 package=$2
shift 2
export CGO_ENABLED=0
rm -rf "$out"
mkdir -p "$out"

# gofmt ends its own profile while files are still being formatted, which would favour latecc.
gofmt=$(go env GOROOT)/src/cmd/gofmt/gofmt.go
sed 's/defer pprof.StopCPUProfile()/defer func() { s.GetExitCode(); pprof.StopCPUProfile() }()/' "$gofmt" >"$out/gofmt.txt"
printf '{"Replace": {"%s": "%s"}}\n' "$gofmt" "$out/gofmt.txt" >"$out/overlay.json"

go build -pgo=off -o "$out/plain" "$package"
go build -pgo=off -overlay="$out/overlay.json" -o "$out/sampled" "$package"
for run in 1 2 3 4 5 6 7 8 9 10; do
	"$out/sampled" -cpuprofile="$out/$run.cpu" "$@" >/dev/null
done
# Otherwise pprof rewrites the names of generic instances, and the compiler does not know them.
go tool pprof -proto -symbolize=none "$out"/*.cpu >"$out/pprof.pgo"
for source in latecc blocks; do
	toolexec=latecc
	[ $source = latecc ] || toolexec='latecc -blocks'
	go build -pgo=off -toolexec="$toolexec" -o "$out/probed" "$package"
	for run in 1 2; do
		LATECC_OUT="$out/$source.out" "$out/probed" "$@" >/dev/null
	done
	latecc export -format=pgo -all -o "$out/$source.pgo" "$out/$source.out"
done

for source in pprof latecc blocks; do
	go build -pgo="$out/$source.pgo" -o "$out/$source" "$package"
done
