package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/signal"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/replicas"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/metrics"
	"latecc/cmd/internal/view/otlp"
	"latecc/cmd/internal/view/serve"
)

var serveCommand = cli.Command{
	Name:    "serve",
	Usage:   "[flags] [REC…]",
	Summary: "show a running process to browsers, Prometheus and collectors",
	Details: `
  /                     the HTML page, of the whole run so far
  /report.json          the same as latecc report -json; it takes report's flags,
                        as in ?since=5m&by=route
  /metrics              calls, CPU, waits and latencies, for Prometheus
  /debug/pprof/profile  a pprof profile of the next 30 seconds
  /debug/pprof/heap     as net/http/pprof's, and so are allocs, goroutine, block
                        and mutex; they take ?debug=1, and heap takes ?gc=1

?seconds=N makes any but /metrics cover the next N seconds. A folder is searched
again for each request, so serving one outlasts restarts.
With -otlp each period is pushed as OpenTelemetry profiles, of version ` + otlp.Version + ` of
the protocol. The OTEL_EXPORTER_OTLP_ variables and those of the resource apply.

Only you and root get answers, unless -allow or -share says otherwise. An -addr
that other machines can reach implies -share.
` + recordingsHelp,
	Examples: []string{
		"latecc serve",
		"go tool pprof 'http://localhost:7070/debug/pprof/profile?seconds=10'",
		"go tool pprof http://localhost:7070/debug/pprof/heap",
		"latecc serve -addr=:7070 -host=profiler.example.org /run/latecc",
		"latecc serve -addr=:7070 -labels=route -otlp=http://localhost:4318",
	},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var of subject
		var server serve.Server
		of.register(flags)
		registerProfile(flags, &server.Options)
		registerTime(flags, &server.Time, "for as long as serve runs")
		address := flags.String("addr", "localhost:7070", "listen on this `host:port`; port 0 takes a free one")
		withSource := flags.Bool("source", true, "put source lines in the page")
		flags.IntVar(&server.MaxSeconds, "max-seconds", 300, "refuse windows longer than this many `seconds`")
		flags.IntVar(&server.MaxWindows, "max-windows", 4, "refuse requests while this `number` are under way")
		cli.DurationVar(flags, &server.MaxRaised, "max-raised", 6*time.Minute, "let windows raise what a process costs for this `duration` in an hour; 0 is no bound")
		flags.IntVar(&server.MaxSamples, "max-samples", serve.DefaultMaxSamples, "fold the lightest stacks of a pprof profile beyond this `number`; 0 is no bound")
		flags.StringVar(&server.OTLP, "otlp", "", "push OpenTelemetry profiles to this `URL`; env takes it from OTEL_EXPORTER_OTLP_ENDPOINT")
		flags.IntVar(&server.Metrics.MaxSeries, "max-series", metrics.DefaultMaxSeries, "keep /metrics within this `number` of series")
		flags.Func("labels", "part the histograms of /metrics by the pprof labels with these comma-separated `keys`", func(keys string) error {
			server.Metrics.Labels = append(server.Metrics.Labels, strings.Split(keys, ",")...)
			return nil
		})
		flags.Func("host", "also accept requests for this host `name`; may be repeated", func(name string) error {
			server.Hosts = append(server.Hosts, name)
			return nil
		})
		flags.BoolVar(&server.Audience.Everyone, "share", false, "answer everyone who can reach the port")
		flags.Func("allow", "also answer this local `user`, by name or ID; may be repeated", func(name string) error {
			uid, err := userID(name)
			server.Audience.Users = append(server.Audience.Users, uid)
			return err
		})
		return func(ctx context.Context, call *cli.Call) error {
			host, _, err := net.SplitHostPort(*address)
			switch {
			case err != nil:
				return cli.UsageError(fmt.Sprintf("-addr=%s is not a host and a port, such as localhost:7070", *address))
			case server.MaxSeconds < 1 || server.MaxSeconds > 86400:
				return cli.UsageError("-max-seconds must be from 1 to 86400")
			case server.Metrics.MaxSeries < 100:
				return cli.UsageError("-max-series must be at least 100")
			case server.MaxWindows < 1:
				return cli.UsageError("-max-windows must be at least 1")
			case server.MaxRaised < 0 || server.MaxSamples < 0:
				return cli.UsageError("-max-raised and -max-samples cannot be negative; 0 is no bound")
			}
			if host != "" {
				server.Hosts = append(server.Hosts, host)
			}
			if server.Paths, err = of.paths(call); err != nil {
				return err
			}
			server.Warn = call.Warn
			server.Finder, server.Raise, server.Page.NoSource = store.Finder{All: of.all}, of.raise, !*withSource
			server.Page.MaxSeconds = server.MaxSeconds
			server.Report = func(query url.Values) (serve.Report, error) { return reportFor(query, *withSource) }
			if slices.ContainsFunc(server.Paths, replicas.IsURL) {
				return cli.UsageError("serve shows recordings on this machine; for a page of replicas, give their URLs to latecc export -o profile.html")
			} else if err := server.Prepare(); err != nil {
				return cli.UsageError(err.Error())
			}
			return listenAndServe(ctx, call, &server, *address)
		}
	},
}

func userID(name string) (int, error) {
	if uid, err := strconv.ParseUint(name, 10, 31); err == nil {
		return int(uid), nil
	}
	found, err := user.Lookup(name)
	if err != nil {
		return 0, errors.New("no such user is known here; give the user's ID")
	}
	return strconv.Atoi(found.Uid)
}

func listenAndServe(ctx context.Context, call *cli.Call, server *serve.Server, address string) error {
	// A sidecar may start before its service.
	if _, err := server.Finder.Find(server.Paths); err != nil {
		call.Warn("nothing to serve yet: " + err.Error())
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -addr", err)
	}
	defer listener.Close()
	audience := &server.Audience
	if audience.Everyone = audience.Everyone || !serve.IsLoopback(listener.Addr()); audience.Everyone {
		if len(audience.Users) > 0 {
			return cli.UsageError("-allow chooses among local users, so it goes with neither -share nor an -addr that other machines can reach")
		}
		call.Warn("there is no password: whoever can reach this port sees the program's arguments, labels, profile and sources")
	}
	if err := audience.Check(); err != nil {
		return fmt.Errorf("cannot keep other users out: %w; add -share to let them in, or use latecc export -o profile.html", err)
	}
	fmt.Fprintf(call.Stdout, "http://%s/\n", listener.Addr())
	return server.Serve(ctx, listener)
}
