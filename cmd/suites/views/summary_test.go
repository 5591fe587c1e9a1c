package views

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"latecc/cmd/suites/testbed"
)

// summaryOf returns what report writes between its header and its table, and the findings in it.
func summaryOf(t *testing.T, rec string) (summary string, findings map[string]string) {
	t.Helper()
	text := latecc(t, "report", rec)
	summary = text[strings.Index(text, "\n\n"):regexp.MustCompile(`(?m)^ *calls +self`).FindStringIndex(text)[0]]
	for line := range strings.Lines(summary) {
		if utf8.RuneCountInString(line) > 81 && !strings.HasPrefix(strings.TrimSpace(line), "latecc ") {
			t.Errorf("%q is too long", line)
		}
	}
	// Each finding maps to its text, and what its command prints in a shell.
	findings = map[string]string{}
	for _, m := range regexp.MustCompile(`(?ms)^(Wait|Tail|GC|Leak)[:?] +(.*?):\s+(latecc [^\n]*)`).FindAllStringSubmatch(summary, -1) {
		findings[m[1]] += m[2] + "\n" + testbed.Succeed(t, exec.Command("sh", "-c", m[3])).Stdout
	}
	return summary, findings
}

func TestSummaryOfAService(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/leaky", testbed.Instrumented)
	for _, c := range []struct {
		path, topic string
		want        []string
	}{
		{"/render?n=1", "", nil},
		{"/contend?n=10", "Wait", []string{"main.acquire waited ", " for a lock\n", "In all: lock "}},
		{"/leak?n=500", "Leak", []string{"memory from main.remember grew by ", "goroutines blocked in main.lookUp grew by 500, to 500\n"}},
	} {
		// Given a folder, it ends with a collection. One under load would keep what was allocated meanwhile.
		service := testbed.StartService(t, binary, "auto", t.TempDir())
		if c.topic == "Leak" {
			time.Sleep(time.Second) // what a service sets up as it starts is no leak
		}
		service.Get(c.path)
		time.Sleep(200 * time.Millisecond) // its workers and its connection are idle
		service.Stdin.Close()
		if err := service.Cmd.Wait(); err != nil {
			t.Fatal(err)
		}
		if c.topic == "Wait" {
			// The wait falls to the caller of what is hidden, and keeps its waker.
			waits := testbed.ReportOf(t, "-waits", "-hide=acquire", "-focus=acquire", service.Folder).Waits
			if w := waits[0]; w.Function != "main.times.func1" || len(w.WokenBy) == 0 || w.WokenBy[0].Function != "main.hold" {
				t.Errorf("without its own frame, the longest wait is %+v", w)
			}
		}
		summary, findings := summaryOf(t, service.Folder)
		if wantText(t, findings[c.topic], c.want...); c.topic == "" && len(findings) > 0 {
			t.Errorf("an idle service has findings:%s", summary)
		}
	}
}

func TestSummaryOfACommand(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/findings", testbed.Instrumented)
	record := func(name string) (string, map[string]string) {
		cmd, folder := testbed.Recorder(t, binary, "auto", name)
		folder += " it's $(false)"
		cmd.Env = append(cmd.Env, "LATECC_OUT="+folder)
		testbed.Succeed(t, cmd)
		if text := latecc(t, "report", "-top", folder); strings.Contains(text, "latecc report") || strings.Contains(text, "Your functions") {
			t.Errorf("-top has a summary:\n%s", text)
		}
		return summaryOf(t, folder)
	}
	_, findings := record("tail")
	wantText(t, findings["Tail"], "main.(*store).fetch has a p99 of ", "Slowest calls of main.(*store).fetch")
	wantText(t, findings["Wait"], "main.(*store).fetch waited ", " in a sleep\n", "In all: sleep ")
	_, findings = record("pipe")
	wantText(t, findings["Wait"], "main.main waited ", "s in io.ReadAll\n", "In all: select ")
	_, findings = record("garbage")
	wantText(t, findings["GC"], "% of the CPU, for ~", " main.litter\n")

	summary, findings := record("library")
	if !regexp.MustCompile(`largest part\n.* [5-9]\d\.\d% +\d+\.\d% +main.order +slices.Sort\S* +\d+%\n`).MatchString(summary) || len(findings) > 0 {
		t.Errorf("want main.order first, and no finding for a worker that waits for its jobs, in:%s", summary)
	}
}
