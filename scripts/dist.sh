#!/usr/bin/env bash
# Builds release archives: dist.sh FOLDER VERSION OS/ARCH...
set -euo pipefail
if (($# < 3)) || [[ ! $2 =~ ^[A-Za-z0-9._+-]+$ ]]; then
	echo "usage: dist.sh FOLDER VERSION OS/ARCH... (VERSION has letters, digits and ._+-)" >&2
	exit 2
fi
mkdir -p "$1"
out=$(cd "$1" && pwd) version=$2
shift 2
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# The licences of everything that is linked.
notices() {
	{
		echo "Go|$(go env GOROOT)"
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}|{{.Dir}}{{end}}{{end}}' ./cmd/latecc | sort -u
	} | while IFS='|' read -r module dir; do
		[[ $module ]] || continue
		printf '\n===== %s\n\n' "$module"
		find "$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' \) -print0 | sort -z | xargs -0 cat
	done
}

archives=()
for target; do
	export GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0
	name=latecc-$version-$GOOS-$GOARCH
	mkdir "$stage/$name"
	go build -trimpath -ldflags="-s -w -X main.releaseName=$version" -o "$stage/$name/" ./cmd/latecc
	shopt -s nullglob
	cp -r docs CHANGELOG.md README* LICENSE* "$stage/$name"
	notices >"$stage/$name/THIRD-PARTY.txt"
	# Fixed order, owner and times, so that the same source gives the same bytes.
	tar -C "$stage" --sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX --mtime="@${SOURCE_DATE_EPOCH:-0}" -c "$name" | gzip -n >"$out/$name.tar.gz"
	archives+=("$name.tar.gz")
	echo "$out/$name.tar.gz"
done
cd "$out"
sha256sum "${archives[@]}" >SHA256SUMS
