package commands

import (
	"context"
	"flag"
	"slices"

	"latecc/cmd/latecc/internal/cli"
	"latecc/cmd/latecc/internal/profile"
	"latecc/cmd/latecc/internal/recording"
)

// recordingsHelp explains REC.
const recordingsHelp = `
REC is a recording, or a folder: that means its latest run, with the run's child
processes. ./... takes the latest run of each package below, as go test ./...
leaves them. The default is $LATECC_OUT, or ./latecc.out.`

// A source turns REC arguments into a profile.
type source struct {
	all bool
}

func (s *source) register(flags *flag.FlagSet) {
	flags.BoolVar(&s.all, "all", false, "merge every run in a folder, not only the latest")
}

func (s *source) load(_ context.Context, call *cli.Call) (*profile.Profile, error) {
	recordings, err := recording.Finder{All: s.all, Warn: call.Warn}.Load(slices.Concat(call.Args, call.Passed))
	if err != nil {
		return nil, err
	}
	return buildProfile(call, recordings), nil
}

// buildProfile also tells the user the profile's caveats.
func buildProfile(call *cli.Call, recordings []*recording.Recording) *profile.Profile {
	p := profile.Build(recordings...)
	for _, warning := range p.Warnings {
		call.Warn(warning)
	}
	return p
}
