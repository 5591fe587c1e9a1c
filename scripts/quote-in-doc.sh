#!/bin/sh
# quote-in-doc.sh DOC NAME puts its input, and the machine's description, between
# the lines <!-- NAME --> and <!-- /NAME --> of DOC.
set -eu
block=$(mktemp)
trap 'rm -f "$block"' EXIT
{
	echo '```'
	cat
	echo '```'
	echo "Measured with $(go env GOVERSION) on $(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2)."
} >"$block"
grep -q "<!-- $2 -->" "$1"
sed -i -e "/<!-- $2 -->/,/<!-- \\/$2 -->/{/<!--/!d}" "$1"
sed -i -e "/<!-- $2 -->/r $block" "$1"
