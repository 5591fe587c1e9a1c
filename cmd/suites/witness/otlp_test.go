//go:build linux

package witness

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	service "go.opentelemetry.io/proto/slim/otlp/collector/profiles/v1development"
	"google.golang.org/protobuf/proto"

	"latecc/cmd/suites/testbed"
)

// A pushed is what testdata/collector prints of one profile.
type pushed struct {
	ID, Type, Service string
	From, To          int64
	Total, Linked     int64
	ByTrace           map[string][]string
}

type inbox struct {
	mu  sync.Mutex
	all []pushed
}

func (in *inbox) add(p pushed) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.all = append(in.all, p)
}

// of returns the profiles of one type, and their total.
func (in *inbox) of(kind string) (profiles []pushed, total float64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, p := range in.all {
		if p.Type == kind {
			profiles, total = append(profiles, p), total+float64(p.Total)
		}
	}
	return profiles, total
}

// wantWholeRun waits for the last period of a process that has ended, and holds all against its report.
func (in *inbox) wantWholeRun(t *testing.T, folder string) {
	report := testbed.ReportOf(t, folder)
	start := report.Processes[0].Started.UnixNano()
	await(t, "the last period", func() bool {
		all, _ := in.of("alloc_objects")
		return len(all) > 0 && all[len(all)-1].To > start+report.WallNS-1e6
	})
	periods, _ := in.of("cpu")
	for _, p := range periods {
		if math.Abs(float64(p.From-start)) > 1e6 || p.Service != "market" {
			t.Errorf("a period of %s begins %v after the one before it ended", p.Service, time.Duration(p.From-start))
		}
		start = p.To
	}
	want := map[string]float64{}
	for _, f := range report.Functions {
		if f.SelfNS != nil {
			want["cpu"], want["alloc_space"] = want["cpu"]+float64(*f.SelfNS), want["alloc_space"]+float64(*f.AllocBytes)
		}
	}
	for _, group := range testbed.ReportOf(t, "-wall", "-tree", folder).Tree {
		want["wall"] += float64(*group.WallNS)
	}
	for kind, total := range want {
		_, got := in.of(kind)
		if t.Logf("%s in %d periods: %+.2f%% from the report", kind, len(periods), 100*(got/total-1)); math.Abs(got/total-1) > 0.02 {
			t.Fail()
		}
	}
}

func TestAPushIsTriedAgainAndNeverRepeated(t *testing.T) {
	var in inbox
	refusals := []int{http.StatusServiceUnavailable, http.StatusTooManyRequests}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request service.ExportProfilesServiceRequest
		if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &request) != nil || r.URL.Path != "/base/v1development/profiles" || r.Header.Get("Tenant") != "a b" {
			t.Errorf("%s with %v is no request of ours: %v", r.URL, r.Header, err)
		} else if len(refusals) > 0 {
			w.WriteHeader(refusals[0])
			refusals = refusals[1:]
			return
		}
		resource := request.ResourceProfiles[0]
		for _, from := range resource.ScopeProfiles[0].Profiles {
			p := pushed{Type: request.Dictionary.StringTable[from.SampleType.TypeStrindex], From: int64(from.TimeUnixNano), To: int64(from.TimeUnixNano + from.DurationNano)}
			for _, attribute := range resource.Resource.Attributes {
				if attribute.Key == "service.name" {
					p.Service = attribute.Value.GetStringValue()
				}
			}
			for _, sample := range from.Samples {
				p.Total += sample.Values[0]
			}
			in.add(p)
		}
	}))
	defer receiver.Close()
	settings := []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + receiver.URL + "/base", "OTEL_EXPORTER_OTLP_HEADERS=tenant=a%20b", "OTEL_SERVICE_NAME=market"}

	m := serveMarket(t, buildMarket(t), nil)
	_, first := startServe(t, settings, "-otlp=env", m.folder)
	m.load(t, 10_000)
	await(t, "a period", func() bool {
		periods, _ := in.of("alloc_objects")
		return len(periods) > 0
	})
	check(t, first.Process.Signal(syscall.SIGTERM))
	_, _ = first.Process.Wait() // it was told to end
	m.load(t, 5000)
	m.stop(t)
	startServe(t, settings, "-otlp=env", m.folder)
	in.wantWholeRun(t, m.folder)
}

// startCollector runs the example's receiver on two loopback addresses, until stop.
func startCollector(t *testing.T, binary, grpc, http string, in *inbox) (stop func()) {
	example, err := os.ReadFile(deployed("collector.yaml"))
	check(t, err)
	config := filepath.Join(t.TempDir(), "collector.yaml")
	check(t, os.WriteFile(config, []byte(strings.NewReplacer("0.0.0.0:4317", grpc, "0.0.0.0:4318", http).Replace(string(example))), 0o666))
	cmd := exec.CommandContext(t.Context(), binary, config)
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	lines := bufio.NewReader(stdout)
	_, err = lines.ReadString('\n')
	check(t, err)
	var reading sync.WaitGroup
	reading.Go(func() {
		for profiles, p := json.NewDecoder(lines), (pushed{}); profiles.Decode(&p) == nil; p = (pushed{}) {
			in.add(p)
		}
	})
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // it may have ended
		reading.Wait()
		_ = cmd.Wait()
	})
	t.Cleanup(stop)
	return stop
}

// coreShare returns a function that tells the share of a core that a process has used since.
func coreShare(t *testing.T, cmd *exec.Cmd) func() float64 {
	used := func() (total float64) {
		threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", cmd.Process.Pid))
		check(t, err)
		for _, name := range threads {
			var ns float64
			text, _ := os.ReadFile(name) // the thread may have ended
			_, _ = fmt.Sscan(string(text), &ns)
			total += ns
		}
		return total
	}
	before, began := used(), time.Now()
	return func() float64 { return (used() - before) / float64(time.Since(began)) }
}

func TestTheCollectorsReceiverLosesNothing(t *testing.T) {
	if !*long {
		testbed.LeaveTo(t, "fleet")
	}
	binary := testbed.BuildIn(t, "testdata/collector", ".")
	m := serveMarket(t, buildMarket(t), nil, "-trail")
	var byHTTP, byGRPC inbox
	grpc, http, named := freeAddress(t), freeAddress(t), "OTEL_SERVICE_NAME=market"
	stop := startCollector(t, binary, freeAddress(t), http, &byHTTP)
	startCollector(t, binary, grpc, freeAddress(t), &byGRPC)
	_, pusher := startServe(t, []string{named}, "-otlp=http://"+http, m.folder)
	startServe(t, []string{named, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_COMPRESSION=gzip"}, "-otlp=http://"+grpc, m.folder)
	scraped, scraper := startServe(t, nil, "-labels=route", m.folder)
	loadFor := func(length time.Duration) {
		for began := time.Now(); time.Since(began) < length; {
			m.load(t, 20_000)
		}
	}
	loadFor(10 * time.Second)
	scraped.Get("/metrics")
	ofPushes, ofScrapes := coreShare(t, pusher), coreShare(t, scraper)
	for range 3 {
		loadFor(14 * time.Second)
		scraped.Get("/metrics")
	}
	t.Logf("of a core, pushes take %.2f%%, and a scrape each 15 s %.2f%%", 100*ofPushes(), 100*ofScrapes())

	// It goes down between two pushes, as one that is killed loses what it has not printed.
	before, _ := byHTTP.of("alloc_objects")
	await(t, "a push", func() bool {
		now, _ := byHTTP.of("alloc_objects")
		return len(now) > len(before)
	})
	time.Sleep(100 * time.Millisecond)
	stop()
	loadFor(time.Minute)
	startCollector(t, binary, freeAddress(t), http, &byHTTP)
	own := m.stop(t)

	searches := map[string]bool{}
	for _, call := range own["GET /search"].Trail {
		searches[call.Trace] = true
	}
	for _, in := range []*inbox{&byHTTP, &byGRPC} {
		in.wantWholeRun(t, m.folder)
		periods, cpu := in.of("cpu")
		var linked, scores, wrong float64
		for _, p := range periods {
			linked += float64(p.Linked)
			for trace, functions := range p.ByTrace {
				if slices.Contains(functions, "example.com/market/handlers.score") {
					if scores++; !searches[trace] {
						wrong++
					}
				}
			}
		}
		score := float64(*testbed.ReportOf(t, m.folder).Function("example.com/market/handlers.score").SelfNS)
		if t.Logf("%.1f%% of the CPU has a span; %v traces were sampled in score, which has %.1f%%", 100*linked/cpu, scores, 100*score/cpu); wrong > 0 || scores < 0.8*score/10e6 {
			t.Errorf("%v of them are no searches", wrong)
		}
	}

	// The export is a request too.
	file := filepath.Join(t.TempDir(), "profile.otlp")
	latecc(t, "export", "-o", file, m.folder)
	_, total := byHTTP.of("cpu")
	post(t, "http://"+http+"/v1development/profiles", file)
	await(t, "the export", func() bool {
		_, now := byHTTP.of("cpu")
		return math.Abs(now/total-2) < 0.02
	})
}

func post(t *testing.T, url, name string) {
	body, err := os.Open(name)
	check(t, err)
	response, err := http.Post(url, "application/x-protobuf", body)
	check(t, err)
	check(t, response.Body.Close())
}

func TestLeakedGoroutines(t *testing.T) {
	if !*long {
		testbed.LeaveTo(t, "fleet")
	}
	t.Setenv("GOEXPERIMENT", "goroutineleakprofile")
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./testdata/programs/replica", "-toolexec=latecc"), "auto", "1ms")
	_, err := cmd.StdinPipe()
	check(t, err)
	testbed.StartForLine(t, cmd)
	server, _ := startServe(t, nil, folder)
	for range 2 {
		if text := server.Get("/debug/pprof/goroutineleak?debug=1"); !strings.HasPrefix(text, "goroutineleak profile: total 3\n") || !strings.Contains(text, "main.leak") {
			t.Errorf("of three leaked goroutines it says:\n%s", text)
		}
	}
}
