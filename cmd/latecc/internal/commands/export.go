package commands

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"latecc/cmd/latecc/internal/cli"
	"latecc/cmd/latecc/internal/export"
	"latecc/cmd/latecc/internal/profile"
	"latecc/cmd/latecc/internal/recording"
)

var exporters = map[string]func(io.Writer, *profile.Profile) error{
	"pprof": export.Pprof,
}

// Export is latecc export.
var Export = cli.Command{
	Name:     "export",
	Usage:    "-format=FORMAT -o FILE [flags] [REC…]",
	Summary:  "write the profile for another tool",
	Details:  recordingsHelp,
	Examples: []string{"latecc export -format=pprof -o cpu.pprof && go tool pprof -top cpu.pprof"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var from source
		from.register(flags)
		formats := strings.Join(slices.Sorted(maps.Keys(exporters)), ", ")
		format := flags.String("format", "pprof", "the `format`: "+formats)
		output := flags.String("o", "", "the `file` to write; - is standard output")
		return func(ctx context.Context, call *cli.Call) error {
			write := exporters[*format]
			switch {
			case write == nil:
				return cli.UsageError(fmt.Sprintf("unknown format %q; choose from %s", *format, formats))
			case *output == "":
				return cli.UsageError("name the file to write with -o")
			}
			p, err := from.load(ctx, call)
			if err != nil {
				return err
			}
			return writeResult(call, *output, func(w io.Writer) error { return write(w, p) })
		}
	},
}

// writeResult writes to the file that a user named, but never over a recording.
func writeResult(call *cli.Call, name string, write func(io.Writer) error) error {
	if name == "-" {
		return write(call.Stdout)
	}
	if _, err := recording.ReadProcess(name); err == nil {
		return fmt.Errorf("%s is a recording; -o names the file to write", name)
	}
	// Made first, so that a failure leaves an earlier file as it was.
	var content strings.Builder
	if err := write(&content); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(content.String()), 0o666)
}
