package main

import (
	"context"
	"runtime/pprof"
	"strings"
)

func labels() {
	for _, value := range []string{
		"a\xff", "a\xfe", "\x1b[31mred\r\n\x00\x7f\u009b", "\u202eright to left", strings.Repeat("€", 3000), "</script>",
	} {
		pprof.Do(context.Background(), pprof.Labels("key\xc0", value), func(context.Context) { spin(5_000_000) })
	}
	tally(pair{}, 5_000_000)
}
