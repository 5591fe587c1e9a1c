//go:build linux

package endurance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/suites/testbed"
)

// A soaked server is one of those that run side by side.
type soaked struct {
	*testbed.Service
	name      string
	latencies []float64
	// Sizes at the end of each tenth of the soak.
	resident, file []float64
}

func (s *soaked) measure(t *testing.T) {
	s.resident = append(s.resident, float64(testbed.Resident(t, s.Cmd.Process.Pid)))
	s.file = append(s.file, float64(testbed.RecordedBytes(t, s.Folder)))
}

func (s *soaked) percentile(share float64) string {
	return display.Duration(s.latencies[int(share*float64(len(s.latencies)))])
}

func startSoaked(t *testing.T) []*soaked {
	plain, probed := testbed.Build(t, testbed.ServicePackage), testbed.Build(t, testbed.ServicePackage, testbed.Instrumented)
	recordingTo := func(parent string) *testbed.Service {
		folder, err := os.MkdirTemp(parent, "latecc-soak")
		check(t, err)
		t.Cleanup(func() { os.RemoveAll(folder) })
		cmd, _ := testbed.Recorder(t, probed, "auto")
		cmd.Env = append(cmd.Env, "LATECC_OUT="+folder)
		return testbed.StartServiceAs(t, cmd, folder)
	}
	return []*soaked{
		{name: "plain", Service: testbed.StartService(t, plain, "")},
		{name: "plain again", Service: testbed.StartService(t, plain, "")},
		{name: "recording on disk", Service: recordingTo("/var/tmp")},
		{name: "recording on tmpfs", Service: recordingTo("/dev/shm")},
	}
}

// TestSoak sends each server 200 requests a second, one at a time and in
// shuffled turns, so that all meet the same noise and none is the other's.
func TestSoak(t *testing.T) {
	onlyAtFullSize(t, "soak")
	length, err := time.ParseDuration(cmp.Or(os.Getenv("LATECC_TEST_SOAK"), "10m"))
	check(t, err)
	servers := startSoaked(t)
	random, turns := rand.New(rand.NewPCG(1, 1)), time.Tick(time.Second/200/time.Duration(len(servers)))
	for range 10 {
		for start := time.Now(); time.Since(start) < length/10 && !t.Failed(); {
			path := []string{"/browse", "/checkout"}[random.IntN(2)]
			for _, i := range random.Perm(len(servers)) {
				<-turns
				sent := time.Now()
				servers[i].Get(path)
				servers[i].latencies = append(servers[i].latencies, float64(time.Since(sent)))
			}
		}
		for _, s := range servers {
			s.measure(t)
		}
	}

	fmt.Printf("%v, %d requests to each server\n\n", length, len(servers[0].latencies))
	fmt.Println("| Server | p50 | p99 | p99.9 | Resident, by tenths | File, by tenths |\n|---|---|---|---|---|---|")
	mebibytes := func(sizes []float64) (text string) {
		for _, size := range sizes {
			text += fmt.Sprintf("%.1f ", size/(1<<20))
		}
		return text + "MiB"
	}
	for _, s := range servers {
		slices.Sort(s.latencies)
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", s.name, s.percentile(0.5), s.percentile(0.99), s.percentile(0.999), mebibytes(s.resident), mebibytes(s.file))
	}
	for _, s := range servers[2:] {
		if got := testbed.ReportOf(t, s.Folder).Calls("main.handle"); got != uint64(len(s.latencies)) {
			t.Errorf("%s: counted %d of %d requests", s.name, got, len(s.latencies))
		}
		// Rare stacks keep turning up, ever more slowly. A shorter soak is all warm-up.
		if length >= 10*time.Minute && s.resident[9] > 1.1*s.resident[4] {
			t.Errorf("%s: memory grew by more than a tenth in the second half", s.name)
		}
	}
}
