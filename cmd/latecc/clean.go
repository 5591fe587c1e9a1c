package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/housekeeping"
	"latecc/cmd/internal/data/store"
)

var cleanCommand = cli.Command{
	Name:    "clean",
	Usage:   "[flags] [FOLDER…]",
	Summary: "remove old recordings",
	Details: `
FOLDER is LATECC_OUT by default; ./... means every latecc.out below. The latest
run from each working directory stays, and so does a run that is still going.
Only recordings with the name that their program gave them are removed, so
snapshots and renamed copies stay. A package's latecc.out includes the runs of
its tests, and goes with its last recording. Whatever is removed is listed.`,
	Examples: []string{"latecc clean", "latecc clean -all ./...", "latecc clean -n -older-than=7d /var/tmp/recordings", "latecc clean -abandoned"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var policy housekeeping.Policy
		flags.IntVar(&policy.Keep, "keep", 1, "the `number` of latest runs to keep")
		cli.DurationVar(flags, &policy.OlderThan, "older-than", 0, "remove only runs last written this `long` ago or more, such as 12h or 7d")
		all := flags.Bool("all", false, "remove the latest run too, as -keep=0 does")
		abandoned := flags.Bool("abandoned", false, "in place of a FOLDER, remove the runs of tests whose working directory is gone or renamed")
		dryRun := flags.Bool("n", false, "list what would be removed, and remove nothing")
		asJSON := flags.Bool("json", false, "print JSON")
		return func(_ context.Context, call *cli.Call) error {
			args := slices.Concat(call.Args, call.Passed)
			switch {
			case policy.Keep < 0 || policy.OlderThan < 0:
				return cli.UsageError("-keep and -older-than cannot be negative")
			case *all && policy.Keep > 1:
				return cli.UsageError("-all keeps no run; leave out -all or -keep")
			case *abandoned && (len(args) > 0 || policy.Keep > 1):
				return cli.UsageError("-abandoned goes with neither a FOLDER nor -keep, as those runs belong to no folder")
			case *all:
				policy.Keep = 0
			}
			policy.Warn = call.Warn
			result := cleaning{DryRun: *dryRun, Removed: []housekeeping.File{}, Kept: []housekeeping.File{}, Abandoned: []housekeeping.File{}, Folders: []string{}}
			var err error
			if *abandoned {
				err = result.cleanAbandoned(policy)
			} else {
				var folders []store.Folder
				if folders, err = foldersToClean(args); err != nil {
					return err
				}
				for _, folder := range folders {
					err = errors.Join(err, result.clean(folder, policy, &result.Removed))
				}
			}
			if *asJSON {
				return errors.Join(err, display.JSON(call.Stdout, result))
			}
			return errors.Join(err, result.print(display.NewScreen(call.Stdout)))
		}
	},
}

func foldersToClean(args []string) (all []store.Folder, err error) {
	if len(args) == 0 {
		if all, err = housekeeping.Folders(store.DefaultFolder()); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return all, err
	}
	for _, arg := range args {
		folders, err := housekeeping.Folders(arg)
		if err != nil {
			return nil, err
		}
		all = append(all, folders...)
	}
	// A folder without a path of its own is told apart by its stand-ins.
	key := func(f store.Folder) string {
		if f.Path == "" {
			return f.StandIns[0].Path
		}
		return f.Path
	}
	slices.SortFunc(all, func(a, b store.Folder) int { return strings.Compare(key(a), key(b)) })
	return slices.CompactFunc(all, func(a, b store.Folder) bool { return key(a) == key(b) }), nil
}

type cleaning struct {
	DryRun  bool                `json:"dry_run"`
	Removed []housekeeping.File `json:"removed"`
	Kept    []housekeeping.File `json:"kept"`
	// Abandoned were removed too, but belong to no folder.
	Abandoned []housekeeping.File `json:"abandoned"`
	// Folders were removed once they were empty.
	Folders []string `json:"folders"`
}

func (c *cleaning) clean(folder store.Folder, policy housekeeping.Policy, removed *[]housekeeping.File) error {
	old, kept, err := policy.Sort(folder)
	c.Kept = append(c.Kept, kept...)
	var gone []housekeeping.File
	for _, file := range old {
		if !c.DryRun {
			if failure := os.Remove(file.Path); failure != nil {
				c.Kept, err = append(c.Kept, file), errors.Join(err, failure)
				continue
			}
		}
		gone = append(gone, file)
	}
	*removed = append(*removed, gone...)
	c.remove(housekeeping.Leftovers(folder, gone))
	return err
}

func (c *cleaning) cleanAbandoned(policy housekeeping.Policy) error {
	folder, links := housekeeping.Abandoned()
	policy.Keep = 0
	err := c.clean(folder, policy, &c.Abandoned)
	c.remove(housekeeping.Unused(links, nil))
	return err
}

func (c *cleaning) remove(leftovers []housekeeping.Leftover) {
	for _, leftover := range leftovers {
		if c.DryRun || leftover.Remove() {
			c.Folders = append(c.Folders, leftover.Path)
		}
	}
}

func (c *cleaning) print(screen *display.Screen) error {
	verb, size, removed := "Removed", int64(0), slices.Concat(c.Removed, c.Abandoned)
	if c.DryRun {
		verb = "Would remove"
	}
	for _, file := range removed {
		size += file.Bytes
		screen.Line(display.Plain, file.Path)
	}
	for _, folder := range c.Folders {
		screen.Line(display.Plain, folder+string(os.PathSeparator))
	}
	screen.Line(display.Plain, fmt.Sprintf("%s %d of %d recordings (%s).", verb, len(removed), len(removed)+len(c.Kept), display.Bytes(float64(size))))
	return screen.Err()
}
