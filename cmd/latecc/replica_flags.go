package main

import (
	"context"
	"flag"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/replicas"
)

const replicasHelp = `
http://HOST:PORT is the recording of a latecc serve. Several are asked at once.`

func registerTimeout(flags *flag.FlagSet, request *replicas.Request) {
	cli.DurationVar(flags, &request.Timeout, "timeout", 15*time.Second, "leave out a latecc serve that has not answered within this `duration`")
}

// fetchReplicas returns REC arguments with copies in place of URLs, of which one argument may have several with commas.
// The copies are nil if there are none.
func fetchReplicas(ctx context.Context, request replicas.Request, args []string) (paths []string, copies *replicas.Copies, err error) {
	var urls []string
	for _, arg := range args {
		if replicas.IsURL(arg) {
			urls = slices.AppendSeq(urls, strings.SplitSeq(arg, ","))
		} else {
			paths = append(paths, arg)
		}
	}
	switch {
	case len(urls) == 0:
		return args, nil, nil
	case request.Timeout <= 0:
		return nil, nil, cli.UsageError("-timeout must be positive")
	case len(paths) > 0 && (request.Window > 0 || request.Collect):
		return nil, nil, cli.UsageError("-for and -gc take either URLs or recordings on this machine; leave out one kind")
	}
	if copies, err = request.Fetch(ctx, urls); err != nil {
		return nil, nil, err
	}
	return append(paths, copies.Files...), copies, nil
}
