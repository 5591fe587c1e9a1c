package graftcheck

import (
	"flag"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var release = flag.String("release", "local", "the `GOTOOLCHAIN` whose runtime is read")

// wakers has each function of Go's runtime that makes a goroutine runnable, by what a path is told of the cause.
var wakers = map[string][]string{
	"ready's hook notes the goroutine or the timer": {
		"ready", "goready", "send", "recv", "closechan", "readyWithTime", "netpollgoready",
		"changegstatus", "decActive", "goroutineReady",
	},
	"the poller, as the wait's kind says": {"findRunnable", "injectglist", "pollWork", "startTheWorldWithSema", "sysmon"},
	"the collector, as the wait's kind says": {
		"gcFlushBgCredit", "gcMarkTermination", "gcWakeAllAssists", "gcWakeAllStrongFromWeak", "resumeG",
	},
	"a goroutine of the runtime's that was idle": {"findRunnableGCWorker", "gcSweep", "sysmonUpdateGOMAXPROCS", "wake"},
	"the hook in coroswitch_m notes the other":   {"coroswitch_m"},
	"the goroutine itself, which does not wait":  {"debugCallWrap1", "park_m"},
}

func TestEveryWayThatAWaitBeginsAndEndsIsKnown(t *testing.T) {
	named, err := os.ReadFile("../../../../runtime/probe/reasons.go")
	if err != nil {
		t.Fatal(err)
	}
	known, reasons := map[string]bool{}, 0
	for _, names := range wakers {
		for _, name := range names {
			known[name] = false
		}
	}
	for _, file := range runtimeFiles(t) {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.ValueSpec:
				if name := n.Names[0].Name; strings.HasPrefix(name, "waitReason") && name != "waitReasonStrings" {
					if reasons++; !regexp.MustCompile(name + `[,:]`).Match(named) {
						t.Errorf("runtime/probe/reasons.go gives %s no kind", name)
					}
				}
			case *ast.FuncDecl:
				if _, listed := known[n.Name.Name]; wakes(n) && !listed {
					t.Errorf("runtime.%s makes a goroutine runnable; see that the path finds the cause, and list it", n.Name.Name)
				} else if wakes(n) {
					known[n.Name.Name] = true
				}
			}
			return true
		})
	}
	for name, found := range known {
		if !found {
			t.Errorf("runtime.%s wakes nobody", name)
		}
	}
	if reasons == 0 {
		t.Error("the runtime declares no reasons")
	}
}

func wakes(f *ast.FuncDecl) (found bool) {
	ast.Inspect(f, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			found = found || slices.Contains([]string{"ready", "goready", "injectglist"}, types.ExprString(call.Fun)) ||
				strings.HasSuffix(types.ExprString(call), "_Gwaiting, _Grunnable)")
		}
		return true
	})
	return found
}

func runtimeFiles(t *testing.T) (files []*ast.File) {
	cmd := exec.Command("go", "env", "GOROOT")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+*release)
	goroot, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	linux := build.Default
	linux.GOOS = "linux"
	pkg, err := linux.ImportDir(filepath.Join(strings.TrimSpace(string(goroot)), "src", "runtime"), 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}
