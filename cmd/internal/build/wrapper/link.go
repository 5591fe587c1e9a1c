package wrapper

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

// linkedOut is a variable that only a runtime with latecc's files has.
const linkedOut = "runtime.lateccLinkedOut"

// stampKey starts the line by which go version -m shows that a binary has probes.
const stampKey = "build\t-toolexec="

// link tells the runtime where to record. Only the linker's identity has the
// folder, so another one compiles nothing again.
func link(tool string, args []string, out string, options *Options) error {
	setting := debug.BuildSetting{Key: "-toolexec", Value: strings.Join(slices.Insert(options.Flags(), 0, "latecc"), " ")}
	stamp := (&debug.BuildInfo{Settings: []debug.BuildSetting{setting}}).String()
	if asksVersion(args) {
		return printVersion(tool, "-out="+out, stamp)
	}
	if i := slices.Index(args, "-importcfg") + 1; i > 0 && i < len(args) {
		config, err := os.ReadFile(args[i])
		if err != nil {
			return err
		}
		stamped, err := checkAndStamp(string(config), stamp)
		if err != nil {
			return err
		}
		args[i] += ".latecc"
		if err := os.WriteFile(args[i], []byte(stamped), 0o666); err != nil {
			return err
		}
	}
	var settings []string
	if out != "" {
		settings = append(settings, "-X="+linkedOut+"="+out)
	}
	if len(options.Own) > 0 {
		settings = append(settings, "-X=runtime.lateccLinkedOwn="+ownPatterns(options.Own))
	}
	if options.Blocks {
		settings = append(settings, "-X=runtime.lateccLinkedBlocks=1")
	}
	if options.Portable {
		settings = append(settings, "-X=runtime.lateccLinkedPortable=1")
	}
	if slices.Contains(args, "testing.testBinary=1") {
		settings = append(settings, "-X=runtime.lateccLinkedTest=1")
	}
	return replaceProcess(tool, append(settings, args...), nil)
}

// checkAndStamp adds a line to the build information in the linker's configuration.
// It refuses a program that would not record.
func checkAndStamp(config, stamp string) (string, error) {
	const endMarker = 16 // bytes, by which tools find the information's end
	lines := strings.Split(config, "\n")
	for i, line := range lines {
		if archive, ok := strings.CutPrefix(line, "packagefile runtime="); ok && !fileContains(archive, linkedOut) {
			return "", errors.New("the program would have no probes, since another wrapper in -toolexec kept latecc from compiling it; build with only one of the two")
		}
		if quoted, ok := strings.CutPrefix(line, "modinfo "); ok {
			info, err := strconv.Unquote(quoted)
			if err != nil || len(info) < 2*endMarker {
				return "", fmt.Errorf("cannot read the build information %s; build without the other wrappers in -toolexec", quoted)
			}
			end := len(info) - endMarker
			lines[i] = "modinfo " + strconv.Quote(info[:end]+stamp+info[end:])
		}
	}
	return strings.Join(lines, "\n"), nil
}

func fileContains(path, text string) bool {
	content, err := os.ReadFile(path)
	return err == nil && bytes.Contains(content, []byte(text))
}

// ownPatterns spells package patterns as layout.OwnRules takes them.
func ownPatterns(patterns []string) string {
	var all []string
	for _, pattern := range patterns {
		if root, ok := strings.CutSuffix(pattern, "/..."); ok {
			all = append(all, root)
		}
		all = append(all, pattern)
	}
	return strings.ReplaceAll(strings.Join(all, ","), "...", "*")
}

// OptionsOf returns those in the value of a binary's -toolexec setting.
func OptionsOf(stamp string) (options Options, err error) {
	flags := flag.NewFlagSet("latecc", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	options.Register(flags)
	err = flags.Parse(strings.Fields(strings.TrimPrefix(stamp, "latecc")))
	return options, err
}
