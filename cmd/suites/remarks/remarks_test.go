//go:build linux

package remarks

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const remarked = "./testdata/programs/remarked"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func latecc(t *testing.T, args ...string) testbed.Result {
	t.Helper()
	return testbed.Succeed(t, exec.Command(testbed.Latecc, args...))
}

// record samples as latecc run does, and returns the count that the program printed.
func record(t *testing.T, binary string, args ...string) (folder string, times int64) {
	cmd, folder := testbed.Recorder(t, binary, "auto", args...)
	cmd.Env = append(cmd.Env, "LATECC_RATE=10000")
	times, err := strconv.ParseInt(strings.TrimSpace(testbed.Succeed(t, cmd).Stdout), 10, 64)
	check(t, err)
	return folder, times
}

// marked returns the line that ends in a comment.
func marked(t *testing.T, comment string) string {
	for _, name := range []string{"code.go", "memory.go"} {
		text, err := os.ReadFile(filepath.Join(testbed.Root, remarked, name))
		check(t, err)
		if before, _, found := strings.Cut(string(text), " // "+comment+"\n"); found {
			return fmt.Sprintf("%s:%d", name, strings.Count(before, "\n")+1)
		}
	}
	t.Fatalf("no line is marked %s", comment)
	return ""
}

func TestAPlantedFaultIsTheFirstRemark(t *testing.T) {
	plain, counting := testbed.Build(t, remarked, "-toolexec=latecc"), testbed.Build(t, remarked, "-toolexec=latecc -blocks")
	for kind, reason := range map[remarks.Kind]string{
		remarks.Escape: `at moves to the heap because it is passed to panicf("bad position %v", …) at ` + marked(t, "cause"),
		remarks.Growth: "append outgrows", remarks.Conversion: "between a string and a slice", remarks.Map: "looked up in a map",
		remarks.Bounds: "index is in range", remarks.Inline: "main.digit is not inlined: function too complex",
		remarks.Indirect: "reach main.(*square).area", remarks.Copy: "2048 bytes",
	} {
		t.Run(string(kind), func(t *testing.T) {
			for _, binary := range []string{plain, counting} {
				folder, times := record(t, binary, string(kind))
				all := testbed.ReportOf(t, "-explain", folder).Remarks
				if len(all) == 0 {
					t.Fatal("there is no remark")
				}
				r := all[0]
				if at := fmt.Sprintf("%s:%d", filepath.Base(r.File), r.Line); r.Kind != kind || at != marked(t, string(kind)) || !strings.Contains(r.Reason, reason) || r.Remedy == "" {
					t.Fatalf("the first remark is %+v", r)
				}
				checkCount(t, &r, times, binary == counting)
				if kind == remarks.Escape && strings.Contains(r.Reason, "never ran") != (binary == counting) {
					t.Errorf("only block counters tell that a line never ran, and the reason is %q", r.Reason)
				}
				if listing := latecc(t, "report", "-list=^"+regexp.QuoteMeta(r.Function)+"$", folder).Stdout; !regexp.MustCompile(fmt.Sprintf(`// %s\n(.*↳.*\n)?.*↳ %[1]s, `, kind)).MatchString(listing) {
					t.Errorf("the remark does not stand beside its line:\n%s", listing)
				}
			}
			folder, _ := record(t, plain, string(kind), "mended")
			if all := testbed.ReportOf(t, "-explain", folder).Remarks; slices.ContainsFunc(all, func(r remarks.Remark) bool { return r.Kind == kind }) {
				t.Errorf("once it is mended, the remarks are %+v", all)
			}
		})
	}
}

func checkCount(t *testing.T, r *remarks.Remark, times int64, counted bool) {
	t.Helper()
	switch unseen := r.Kind == remarks.Map || r.Kind == remarks.Bounds || r.Kind == remarks.Copy; {
	case r.Count == nil:
		if counted || !unseen {
			t.Errorf("%s ran %d times, and has no count", r.Kind, times)
		}
	case r.Exact && *r.Count != times, math.Abs(float64(*r.Count)/float64(times)-1) > 0.3:
		t.Errorf("%s ran %d times, and its count is %d", r.Kind, times, *r.Count)
	// Counters do not see where a dynamic call goes.
	case counted && !r.Exact && r.Kind != remarks.Indirect:
		t.Errorf("with block counters the count of %s is an estimate", r.Kind)
	}
}

func TestTheFirstScreenNamesTheDearest(t *testing.T) {
	folder, _ := record(t, testbed.Build(t, remarked, "-toolexec=latecc"), "map")
	if screen := latecc(t, "report", folder).Stdout; !strings.Contains(screen, "Line: map at "+marked(t, "map")) || !strings.Contains(screen, "latecc report -explain") {
		t.Errorf("the first screen is:\n%s", screen)
	}
}

func TestRemarksOutliveTheirSource(t *testing.T) {
	module := t.TempDir()
	check(t, os.CopyFS(module, os.DirFS(filepath.Join(testbed.Root, remarked))))
	check(t, os.WriteFile(filepath.Join(module, "go.mod"), []byte("module remarked\n\ngo 1.26\n"), 0o666))
	binary := filepath.Join(t.TempDir(), "remarked")
	testbed.Succeed(t, exec.Command("go", "build", "-C", module, "-toolexec=latecc", "-o", binary))
	folder, _ := record(t, binary, "escape")
	check(t, os.Remove(binary))
	want := func(reason, warning string) {
		t.Helper()
		r := testbed.ReportOf(t, "-explain", folder)
		said := strings.Join(r.Warnings, "\n")
		if len(r.Remarks) == 0 || r.Remarks[0].Kind != remarks.Escape || !strings.Contains(r.Remarks[0].Reason, reason) || !strings.Contains(said, warning) || warning == "" && strings.Contains(said, "source") {
			t.Errorf("want %q with the warning %q, and got %+v with %q", reason, warning, r.Remarks, said)
		}
	}
	want("passed to panicf", "")

	// The same code on other lines, in a file that looks older than the run.
	name := filepath.Join(module, "memory.go")
	text, err := os.ReadFile(name)
	check(t, err)
	check(t, os.WriteFile(name, append([]byte(strings.Repeat("\n", 11)), text...), 0o666))
	check(t, os.Chtimes(name, time.Unix(1, 0), time.Unix(1, 0)))
	want("The line allocates on the heap.", "main.escaping has changed since the run")
	if got := testbed.Run(t, exec.Command(testbed.Latecc, "report", "-disasm=main.escaping$", folder)); got.Status == 0 || !strings.Contains(got.Stderr, "has changed") {
		t.Errorf("-disasm of changed source gives %+v", got)
	}

	check(t, os.RemoveAll(module))
	want("The line allocates on the heap.", "the source of remarked was not found")
}

func TestDisassemblyIsThePlainBuilds(t *testing.T) {
	plain, counting := testbed.Build(t, remarked), testbed.Build(t, remarked, "-toolexec=latecc -blocks")
	folder, checks := record(t, counting, "bounds")
	r := testbed.ReportOf(t, "-disasm=^main.add$", folder)
	if len(r.Disassembly) != 1 {
		t.Fatalf("there are %d functions", len(r.Disassembly))
	}
	lines := map[int]int{}
	var entry int64
	for _, row := range regexp.MustCompile(`(?m)^\s+code.go:(\d+)\s+0x(\w+)\s+\w+\s+(\w+)`).FindAllStringSubmatch(testbed.Succeed(t, exec.Command("go", "tool", "objdump", "-s=^main.add$", plain)).Stdout, -1) {
		address, err := strconv.ParseInt(row[2], 16, 64)
		if check(t, err); entry == 0 {
			entry = address
		}
		if !strings.HasPrefix(row[3], "NOP") && row[3] != "INT" {
			lines[int(address-entry)], _ = strconv.Atoi(row[1])
		}
	}
	var cpu, stores int64
	for _, in := range r.Disassembly[0].Instructions {
		if lines[in.Offset] != in.Line && !strings.HasPrefix(in.Text, "XCHGL AX, AX") {
			t.Errorf("%+v is on line %d of the plain build", in, lines[in.Offset])
		}
		delete(lines, in.Offset)
		if cpu += *in.SelfNS; strings.HasPrefix(in.Text, "MOVB R") {
			stores += int64(*in.Count)
		}
	}
	if self := *r.Function("main.add").SelfNS; len(lines) > 0 || stores != checks/4 || math.Abs(float64(cpu-self)) > 0.01*float64(self) {
		t.Errorf("it lacks the instructions at %v, and has %d of %d stores, and %d of %d ns", lines, stores, checks/4, cpu, self)
	}
}
