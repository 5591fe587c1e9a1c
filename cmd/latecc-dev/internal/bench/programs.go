package bench

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A program is a main package, as go build names it.
type program string

// These are the programs that sections ask for by name.
const (
	kernels program = "./testdata/bench/kernels"
	calls   program = "./testdata/bench/calls"
	micro   program = "./testdata/bench/micro"
	gofmt   program = "cmd/gofmt"
	// market is a workspace of its own.
	market program = "./testdata/bench/market"
)

// These folders are modules of their own.
const (
	libraries = "./testdata/bench/libraries"
	programs  = "./testdata/bench/programs"
)

func (p program) name() string { return path.Base(string(p)) }

// thirdParty reports whether p comes from the module in testdata/bench/programs.
func (p program) thirdParty() bool {
	host, _, _ := strings.Cut(string(p), "/")
	return host != "." && strings.Contains(host, ".")
}

// ownModule splits p if it is a main package of ours in a module of its own.
func (p program) ownModule() (folder, pkg string, found bool) {
	if p == market {
		return string(p), ".", true
	}
	folder = path.Dir(string(p))
	return folder, "./" + p.name(), "./"+folder == libraries || "./"+folder == programs
}

// A workload is a program and its input. Its args and load may name these:
//
//	$GOROOT
//	$INPUTS     testdata/bench/inputs
//	$GENERATED  the folder that prepareInputs fills
//	$PLAIN      the program's plain binary
//	$ADDRESS    a free host:port on loopback, where a service is to listen
//	$REQUESTS   the number of requests in one turn of load
type workload struct {
	name    string
	group   group
	program program
	args    []string
	product string // a file that it writes in its folder, which counts as output
	// load makes the program a service, which must exit normally on SIGTERM. It is
	// a command that sends requests and prints a loadOutcome.
	load []string
}

func library(name string, args ...string) workload {
	return workload{name: name, group: realGroup, program: program(libraries + "/" + name), args: args}
}

func microLoop(name string, times int) workload {
	return workload{name: name, group: microGroup, program: micro, args: []string{name, strconv.Itoa(times)}}
}

var serviceLoad = []string{"$PLAIN", "load", "http://$ADDRESS", "$REQUESTS"}

// listedWorkloads are all but the kernels. A library's first argument makes it run for
// about 5 s. A third party's command needs its line in testdata/bench/programs/go.mod.
var listedWorkloads = []workload{
	library("goja", "60"),
	library("sqlite", "275"),
	library("goldmark", "7000", "$GOROOT/src/cmd/compile/README.md", "$GOROOT/src/cmd/compile/abi-internal.md",
		"$GOROOT/src/cmd/compile/internal/ssa/README.md", "$GOROOT/src/runtime/HACKING.md"),
	library("zstd", "170", "$GOROOT/src/net/http", "$GOROOT/src/go/types"),
	library("bundler", "24", "$INPUTS/module.ts"),

	{name: "server", group: serviceGroup, program: "./testdata/bench/server", args: []string{"serve", "$ADDRESS"}, load: serviceLoad},
	{name: "shop", group: serviceGroup, program: programs + "/shop", args: []string{"-times=false", "-ballast", "serve", "$ADDRESS"}, load: serviceLoad},
	{name: market.name(), group: serviceGroup, program: market, args: []string{"serve", "$ADDRESS"}, load: serviceLoad},

	{name: "gofmt", group: shortGroup, program: gofmt, args: []string{"-l", "$GOROOT/src/go/types", "$GOROOT/src/net/http"}},
	{name: "compile", group: shortGroup, program: "cmd/compile", args: []string{"-o", "compiled.a", "@$GENERATED/compile.args"}, product: "compiled.a"},
	{name: "esbuild", group: shortGroup, program: "github.com/evanw/esbuild/cmd/esbuild", args: []string{"--minify", "--target=es2017", "--sourcemap=inline", "--log-level=error", "$GENERATED/modules.ts"}},
	{name: "starlark", group: shortGroup, program: "go.starlark.net/cmd/starlark", args: []string{"$INPUTS/library.star"}},

	microLoop("cgo", 8_000_000),
	microLoop("pull", 3_000_000),
	microLoop("pingpong", 600_000),
	microLoop("spawn", 600_000),

	{name: "threads", group: blockedGroup, program: "./testdata/bench/blocked", args: []string{"5000"}},
}

var kernelNames = []string{"bounce", "list", "mandelbrot", "nbody", "permute", "queens", "richards", "sieve", "storage", "towers", "channels"}

func (w workload) isKernel() bool  { return w.group == kernelGroup }
func (w workload) isService() bool { return w.load != nil }

func kernelWorkload(name string) workload {
	return workload{name: name, group: kernelGroup, program: kernels, args: []string{name}}
}

func allWorkloads() []workload {
	all := slices.Clone(listedWorkloads)
	for _, name := range kernelNames {
		all = append(all, kernelWorkload(name))
	}
	return all
}

// workloads returns those that the filter selects.
func (b *bench) workloads() []workload {
	return slices.DeleteFunc(allWorkloads(), func(w workload) bool { return !b.Only.hasWorkload(w) })
}

// expand fills in the variables of w's args or load. It never returns nil.
func (b *bench) expand(words []string, w workload, address string) []string {
	values := map[string]string{
		"GOROOT": b.goroot, "INPUTS": b.source("inputs"), "GENERATED": b.path("inputs"),
		"PLAIN": b.binary(w.program, plainBuild), "ADDRESS": address, "REQUESTS": strconv.Itoa(requestsPerTurn),
	}
	expanded := make([]string, len(words))
	for i, word := range words {
		expanded[i] = os.Expand(word, func(name string) string { return values[name] })
	}
	return expanded
}

// scaled returns a kernel with a multiple of its usual iterations.
func (b *bench) scaled(kernel workload, factor float64) (workload, error) {
	output, err := outputOf(b.command(b.binary(kernels, plainBuild), kernel.name))
	if err != nil {
		return workload{}, err
	}
	var iterations float64
	if _, err := fmt.Sscanf(output, kernel.name+": %g correct", &iterations); err != nil {
		return workload{}, fmt.Errorf("%s printed %q: %w", kernel.name, output, err)
	}
	kernel.args = []string{kernel.name, strconv.Itoa(max(int(iterations*factor), 1))}
	return kernel, nil
}

// shortening makes up for most of what a heavy variant adds to a kernel.
const shortening = 5

// shortened returns the workload for a heavy variant.
func (b *bench) shortened(w workload) (workload, error) {
	if !w.isKernel() {
		return w, nil
	}
	return b.scaled(w, 1.0/shortening)
}
