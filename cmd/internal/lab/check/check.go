package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/lab/experiment"
)

// MostFunctions is how many delays the runtime has room for.
const MostFunctions = 16

// repeats is the number of runs whose agreement is reported.
const repeats = 5

// Options say what to check.
type Options struct {
	// Latecc is the command to build with.
	Latecc string
	// Functions are delayed; if there are none, the Top hottest are.
	Functions []string
	Top       int
	Pprof     bool
}

// A Result is the output of latecc check.
type Result struct {
	Slopes     []Slope     `json:"slopes"`
	Agreements []Agreement `json:"agreement"`
	// Edges is null if the binary cannot be disassembled.
	Edges *Edges `json:"edges"`
	// Wait and Tail are null if nothing could be injected.
	Wait    *Wait           `json:"wait"`
	Tail    *Tail           `json:"tail"`
	Rounds  int             `json:"rounds"`
	Stop    experiment.Stop `json:"stopped_by"`
	Verdict Verdict         `json:"verdict"`
}

type checker struct {
	Options
	lab   *experiment.Lab
	flags *experiment.Options
	seen  map[*experiment.Run]*observation
	// originals maps the names in tracebacks to those in profiles.
	originals map[string]string
}

// Run carries out the experiment.
func Run(ctx context.Context, lab *experiment.Lab, flags *experiment.Options, options Options) (*Result, error) {
	return (&checker{Options: options, lab: lab, flags: flags}).run(ctx)
}

func (c *checker) run(ctx context.Context) (*Result, error) {
	c.seen, c.originals = map[*experiment.Run]*observation{}, map[string]string{}
	if c.Pprof {
		scratch, err := c.lab.Folder()
		if err == nil {
			err = addPprof(ctx, &c.flags.Target, scratch)
		}
		if errors.Is(err, errInModuleCache) {
			c.lab.Say("leaving out runtime/pprof: %v", err)
			c.Pprof = false
		} else if err != nil {
			return nil, err
		}
	}
	binary, err := c.build(ctx, nil)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	whole, err := c.compareProfiles(ctx, binary, result)
	if err != nil {
		return nil, err
	}
	if result.Edges, err = CheckEdges(whole, binary.Path); err != nil {
		c.lab.Say("leaving out the test of call edges: %v", err)
	}
	if result.Slopes, err = c.choose(whole); err != nil {
		return nil, err
	}
	if err := c.measureSlopes(ctx, result); err != nil {
		return nil, err
	}
	if err := c.measureInjections(ctx, whole, result); ctx.Err() != nil {
		c.lab.Say("interrupted before the test of waits and slow calls was done")
	} else if err != nil {
		c.lab.Say("leaving out the test of waits and slow calls: %v", err)
	}
	if result.Verdict = verdictOn(result.Slopes); len(result.otherFaults()) > 0 {
		result.Verdict = Wrong
	}
	return result, nil
}

func (c *checker) build(ctx context.Context, delayed []string) (*target.Binary, error) {
	probes := c.flags.Probes
	probes.Delay = delayed
	toolexec, err := probes.Toolexec(c.Latecc)
	if err != nil {
		return nil, err
	}
	return c.lab.Build(ctx, toolexec)
}

// observe reads a run once, and frees its files.
func (c *checker) observe(run *experiment.Run, recorded bool) (*observation, []*recording.Recording, error) {
	if known := c.seen[run]; known != nil {
		return known, nil, nil
	}
	defer run.Discard()
	o := &observation{cpu: run.CPU}
	var recordings []*recording.Recording
	if recorded {
		var err error
		if recordings, err = run.Recordings(); err != nil {
			return nil, nil, err
		}
		p := merge.Build(recordings...)
		o.latecc, o.cpu = viewOfProfile(p), o.cpu-p.Overhead.Sampling-p.Overhead.Timing
		for _, f := range p.Functions {
			for _, symbol := range f.Symbols {
				c.originals[profile.TracebackName(symbol)] = f.Name
			}
		}
	}
	o.pprof = readPprof(run.Folder, c.originals)
	c.seen[run] = o
	return o, recordings, nil
}

func (c *checker) runOnce(ctx context.Context, v experiment.Variant) (*observation, []*recording.Recording, error) {
	run, err := c.lab.Run(ctx, v)
	if err != nil {
		return nil, nil, err
	}
	return c.observe(run, !slices.Contains(v.Env, "LATECC_MODE=off"))
}

const withPprof = "LATECC_CHECK_PPROF=1"

// compareProfiles fills in the agreements, and returns the repeated runs as one profile.
func (c *checker) compareProfiles(ctx context.Context, binary *target.Binary, result *Result) (*profile.Profile, error) {
	c.lab.Say("profiling %d times, to compare the profiles", repeats)
	var ours, theirs []namedView
	var recordings []*recording.Recording
	for i := range repeats {
		name := fmt.Sprint("run ", i+1)
		o, recorded, err := c.runOnce(ctx, experiment.Variant{Name: "auto", Binary: binary})
		if err != nil {
			return nil, err
		}
		ours, recordings = append(ours, namedView{name, o.latecc}), append(recordings, recorded...)
		if !c.Pprof {
			continue
		}
		if o, _, err = c.runOnce(ctx, experiment.Variant{Name: "runtime/pprof", Binary: binary, Env: []string{"LATECC_MODE=off", withPprof}}); err != nil {
			return nil, fmt.Errorf("%w\nIf the program starts runtime/pprof itself, pass -pprof=false", err)
		} else if o.pprof != nil {
			theirs = append(theirs, namedView{name, o.pprof})
		}
	}
	full, _, err := c.runOnce(ctx, experiment.Variant{Name: "full", Binary: binary, Env: []string{"LATECC_MODE=full"}})
	if err != nil {
		return nil, err
	}
	auto := namedView{"auto", merged(ours)}
	result.Agreements = []Agreement{agreement("latecc's runs", ours), agreement("latecc's modes", []namedView{auto, {"full", full.latecc}})}
	if len(theirs) > 0 {
		result.Agreements = append(result.Agreements, agreement("runtime/pprof's runs", theirs),
			agreement("latecc and runtime/pprof", []namedView{{"latecc", auto.view}, {"runtime/pprof", merged(theirs)}}))
	} else if c.Pprof {
		c.lab.Say("runtime/pprof wrote nothing: it needs a program that returns from main or calls os.Exit")
	}
	return merge.Build(recordings...), nil
}

// choose returns the functions to delay.
func (c *checker) choose(p *profile.Profile) ([]Slope, error) {
	var named []*profile.Function
	for _, name := range c.Functions {
		f, err := filter.FindFunction(p, name)
		if err != nil {
			return nil, err
		}
		if !canDelay(f) {
			return nil, fmt.Errorf("%s cannot be delayed: it is assembly, or part of the runtime", f.Name)
		}
		named = append(named, f)
	}
	var slopes []Slope
	for _, s := range p.Summaries() {
		if slices.Contains(named, s.Function) || len(named) == 0 && len(slopes) < c.Top && canDelay(s.Function) && s.Self.CPU > p.ProgramCPU()/1000 {
			slopes = append(slopes, Slope{Name: s.Name, Inlined: s.Inlining(), Share: s.Self.CPU / p.ProgramCPU()})
		}
	}
	if len(slopes) == 0 {
		return nil, errors.New("the program spends no measurable time in its own code; give it more work")
	}
	return slopes, nil
}

// canDelay leaves out the runtime, where a delay changes how much other work is
// done: a slower collector makes goroutines assist it.
func canDelay(f *profile.Function) bool {
	pkg := f.Package()
	return strings.HasSuffix(f.File, ".go") && pkg != "runtime" && !strings.HasPrefix(pkg, "internal/runtime/") && pkg != ""
}
