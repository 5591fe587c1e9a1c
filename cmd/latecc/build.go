package main

import "latecc/cmd/internal/base/cli"

// buildCommand is the help topic on latecc as a -toolexec program.
var buildCommand = cli.Command{
	Name:    "build",
	Summary: "how to build with probes, and what the program then obeys",
	Details: `
Add -toolexec=latecc to go build, test, run or install. Inside its quotes:

  -include=PATTERNS  probe only these packages (comma-separated import paths, ..., std)
  -exclude=PATTERNS  probe none of these packages
  -own=PATTERNS      count these packages as your own code, besides your module and workspace
  -skip=FUNCTION     leave one function without probes; may be repeated
  -blocks            count every basic block: lines, branches, instructions, inlined calls
  -portable          count without the GS register, which some sandboxes cannot set
  -out=DIR           the binary's default for LATECC_OUT

Another wrapper goes after these flags.

The program reads these variables:

  LATECC_OUT     folder for recordings, one file per process (default ./latecc.out)
  LATECC_MODE    auto (default), full (time every call), count (time none) or off
  LATECC_TIME    comma-separated functions whose every call is timed; * matches anything
  LATECC_LIMIT   greatest size of a recording (default 256MiB)
  LATECC_RING    each P's part of the flight recorder (default 4MiB), or 0 for none
  LATECC_ACCESS  user (default), or group to let the file's group read it
  LATECC_RATE    samples in the first second of CPU, from 1111 (default) to 20000
  LATECC_CLOCK   auto (default), or monotonic where the CPU's counter is not to be trusted

Tests and their child processes record under /tmp/latecc-UID unless they are given
a folder, and so does whatever would write into the module cache. Commands find
those recordings as if they lay in the working directory's latecc.out.

Builds read LATECC_CACHE, the folder for instrumenting compilers.`,
	Examples: []string{
		"go build -toolexec=latecc ./cmd/app",
		"go test -count=1 -toolexec='latecc -include=example.org/app/...' ./...",
		"go build -toolexec='latecc orchestrion toolexec' ./cmd/app",
	},
}
