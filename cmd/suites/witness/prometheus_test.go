//go:build linux

package witness

import (
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

func deployed(name string) string { return filepath.Join(testbed.Root, "examples", "deploy", name) }

// freeAddress is for a program that cannot say which port it took.
func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func startServe(t *testing.T, settings []string, args ...string) (*testbed.Client, *exec.Cmd) {
	cmd := exec.CommandContext(t.Context(), testbed.Latecc, append([]string{"serve", "-addr=127.0.0.1:0"}, args...)...)
	cmd.Env = append(cmd.Environ(), settings...)
	return testbed.NewClient(t, testbed.StartForLine(t, cmd)), cmd
}

// await fails after a time that only a fault can take.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("still waiting for", what)
		}
	}
}

type prometheus struct {
	*testbed.Client
	t *testing.T
}

func startPrometheus(t *testing.T, target string) prometheus {
	folder, address := t.TempDir(), freeAddress(t)
	config := fmt.Sprintf("rule_files: [%q]\nscrape_configs: [{job_name: latecc, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]\n",
		deployed("alerts.yml"), strings.Trim(strings.TrimPrefix(target, "http://"), "/"))
	check(t, os.WriteFile(filepath.Join(folder, "config.yml"), []byte(config), 0o666))
	cmd := exec.CommandContext(t.Context(), "prometheus", "--config.file=config.yml", "--storage.tsdb.path=data", "--web.listen-address="+address, "--enable-feature=exemplar-storage")
	cmd.Dir = folder
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it was killed
	return prometheus{testbed.NewClient(t, "http://"+address), t}
}

// value is NaN unless a query has one result.
func (p prometheus) value(format string, args ...any) float64 {
	status, body, err := p.Try(p.t.Context(), "/api/v1/query?query="+url.QueryEscape(fmt.Sprintf(format, args...)))
	if err != nil || status != 200 {
		return math.NaN()
	}
	results := testbed.Decode[struct {
		Data struct{ Result []struct{ Value [2]any } }
	}](p.t, body).Data.Result
	if len(results) != 1 {
		return math.NaN()
	}
	value, err := strconv.ParseFloat(results[0].Value[1].(string), 64)
	check(p.t, err)
	return value
}

func TestPrometheusScrapesTheMarket(t *testing.T) {
	if _, err := exec.LookPath("prometheus"); err != nil {
		t.Skip("needs prometheus")
	}
	const requests = 20_000
	binary := buildMarket(t)
	m := serveMarket(t, binary, nil)
	server, _ := startServe(t, nil, "-labels=route", m.folder)
	db := startPrometheus(t, server.URL)
	m.load(t, requests/2)
	await(t, "the first scrape", func() bool { return db.value("up") == 1 })
	m.load(t, requests/2)
	const searches = `latecc_calls_total{function=~".*Market..search"}`
	await(t, "all searches", func() bool { return db.value(searches) >= requests/5 })
	scraped := float64(time.Now().UnixMilli()) / 1e3
	await(t, "one more scrape", func() bool { return db.value("timestamp(up)") > scraped })
	at := time.Now().Add(-time.Millisecond)

	lint := exec.Command("promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(server.Get("/metrics"))
	testbed.Succeed(t, lint)
	testbed.Succeed(t, exec.Command("promtool", "check", "config", deployed("prometheus.yml")))
	if exemplars := db.Get("/api/v1/query_exemplars?query=latecc_call_duration_seconds_bucket"); !strings.Contains(exemplars, `"trace_id":"`) {
		t.Errorf("the exemplars are %.200s", exemplars)
	}
	if fell, all := db.value(`sum(resets(latecc_call_duration_seconds_bucket[5m])) + sum(resets(latecc_cpu_seconds_total[5m])) + sum(resets(latecc_wait_seconds_total[5m]))`), db.value("scrape_samples_scraped"); fell != 0 || all > 10_000 {
		t.Errorf("%v of %v series fell", fell, all)
	}
	small, _ := startServe(t, nil, "-labels=route", "-max-series=1000", m.folder)
	if text := small.Get("/metrics"); strings.Count(text, "\nlatecc_") > 1000 || !strings.Contains(text, `_count{function="example.com/market/handlers.(*Market).checkout"`) ||
		strings.Contains(text, `latecc_left_out{reason="max_series",what="histograms"} 0`) {
		t.Errorf("within 1000 series it has %d, with %q", strings.Count(text, "\nlatecc_"), regexp.MustCompile(`(?m)^latecc_(left_out|\w+_count).*`).FindAllString(text, -1))
	}

	for route, truth := range m.stop(t) {
		selected := fmt.Sprintf(`{function=%q,route=%q} @ %.3f`, truth.Function, route, float64(at.UnixMilli())/1e3)
		calls := db.value(`latecc_calls_total{function=%q} @ %.3f`, truth.Function, float64(at.UnixMilli())/1e3)
		if returned := db.value("latecc_call_duration_seconds_count%s", selected); calls != float64(truth.Calls) || returned != calls {
			t.Errorf("%s was served %d times, and Prometheus has %v and %v", route, truth.Calls, calls, returned)
		}
		for _, q := range []float64{0.5, 0.99} {
			got, want := db.value("histogram_quantile(%v, latecc_call_duration_seconds_bucket%s)", q, selected), truth.P50
			if q == 0.99 {
				want = truth.p99Near(time.Duration(got * float64(time.Second)))
			}
			off := got/want.Seconds() - 1
			if t.Logf("%s: quantile %v is %+.1f%% off", route, q, 100*off); !(math.Abs(off) <= 0.1) {
				t.Fail()
			}
		}
	}

	again := serveMarketIn(t, binary, m.folder)
	again.load(t, 500)
	await(t, "the counter to start anew", func() bool { return db.value(searches) == 100 })
}

func serveMarketIn(t *testing.T, binary, folder string) *market {
	return serveMarket(t, binary, []string{"LATECC_OUT=" + folder})
}
