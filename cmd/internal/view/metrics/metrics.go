// Package metrics gives Prometheus the calls, CPU, waits and latencies of running processes.
package metrics

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/recording/segments"
	"latecc/cmd/internal/data/store"
)

// DefaultMaxSeries has room for some fifty histograms.
const DefaultMaxSeries = 10_000

// Options say what the metrics have.
type Options struct {
	// Labels are the keys of the pprof labels that part the histograms.
	Labels    []string
	MaxSeries int
}

var notInName = regexp.MustCompile(`[^a-zA-Z0-9_]|^[0-9]`)

// labelNames returns those of the histograms.
func (o Options) labelNames() ([]string, error) {
	names := []string{"function"}
	for _, key := range o.Labels {
		name := notInName.ReplaceAllString(key, "_")
		if name == "" || name == "le" || strings.HasPrefix(name, "__") || slices.Contains(names, name) {
			return nil, fmt.Errorf("%q cannot be a label of the histograms, which have function, le and each other label once", key)
		}
		names = append(names, name)
	}
	return names, nil
}

// A Collector sums the periods of the processes that it finds. Its counters start anew once all of them have ended.
type Collector struct {
	Options
	finder    store.Finder
	paths     []string
	profiles  profile.Options
	warn      func(string)
	durations *prometheus.Desc

	mu       sync.Mutex
	followed map[string]*followed
	// closed has the periods that will not change.
	closed *sums
	shown  *series
	warned map[string]bool
}

type followed struct {
	*store.Follower
	// next is the first period that is not in the closed sums.
	next uint64
}

// NewCollector takes REC arguments.
func NewCollector(options Options, finder store.Finder, paths []string, profiles profile.Options, warn func(string)) (*Collector, error) {
	names, err := options.labelNames()
	return &Collector{
		Options: options, finder: finder, paths: paths, profiles: profiles, warn: warn, followed: map[string]*followed{}, warned: map[string]bool{},
		durations: prometheus.NewDesc("latecc_call_duration_seconds", "Wall time of the calls of a function that have returned.", names, nil),
	}, err
}

func (c *Collector) warnOnce(message string) {
	if !c.warned[message] {
		c.warned[message] = true
		c.warn(message)
	}
}

// Describe describes nothing, as the series depend on the program.
func (c *Collector) Describe(chan<- *prometheus.Desc) {}

// Collect reads what the processes have saved since the last time.
func (c *Collector) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, err := c.read()
	if err != nil {
		out <- prometheus.NewInvalidMetric(runningMetric, err)
		return
	}
	var left leftOut
	c.shown.choose(now)
	for _, metric := range slices.Concat(c.shown.counters(now, &left), c.shown.durations(c.durations, len(c.Labels), now, &left)) {
		out <- metric
	}
	out <- prometheus.MustNewConstMetric(runningMetric, prometheus.GaugeValue, float64(len(c.followed)))
	out <- prometheus.MustNewConstMetric(leftOutMetric, prometheus.GaugeValue, float64(left.functions), "functions", "max_series")
	out <- prometheus.MustNewConstMetric(leftOutMetric, prometheus.GaugeValue, float64(left.histograms), "histograms", "max_series")
	out <- prometheus.MustNewConstMetric(leftOutMetric, prometheus.GaugeValue, float64(left.untimed), "histograms", "not_always_timed")
	if left.functions+left.histograms > 0 {
		c.warnOnce(fmt.Sprintf("/metrics has no room for some functions or histograms in %d series, as latecc_left_out counts; handlers come first, and -max-series raises the bound", c.MaxSeries))
	}
}

// read returns the sums of all that the processes have done.
func (c *Collector) read() (*sums, error) {
	running, _ := live.Running(c.finder, c.paths) // there may be some later
	if !slices.ContainsFunc(running, func(p *recording.Process) bool { return c.followed[p.Identity()] != nil }) {
		for _, f := range c.followed {
			f.Close()
		}
		const ofItsOwn = 4
		c.followed, c.closed, c.shown = map[string]*followed{}, newSums(), newSeries(c.MaxSeries-ofItsOwn)
	}
	for _, p := range running {
		if c.followed[p.Identity()] == nil {
			follower, err := store.Follow(p)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", live.Name(p), err)
			}
			c.followed[p.Identity()] = &followed{Follower: follower}
		}
	}
	now := newSums()
	for identity, f := range c.followed {
		if err := c.advance(f, now); err != nil {
			return nil, fmt.Errorf("%s: %w", live.Name(f.Process), err)
		}
		if f.Follower == nil {
			delete(c.followed, identity)
		}
	}
	now.add(c.closed)
	return now, nil
}

// advance adds a process's new periods to the closed sums, and that which is under way to latest. It lets go of one that has ended.
func (c *Collector) advance(f *followed, latest *sums) error {
	_, err := f.AwaitBeat()
	parts, partsErr := f.PartsFrom(f.next, math.MaxInt)
	if err = errors.Join(err, partsErr); err != nil {
		return err
	}
	add := func(to *sums, parts ...segments.Part) error {
		r, err := f.Sum(parts...)
		if err != nil {
			return err
		}
		p := merge.BuildWith(c.profiles, r)
		for _, key := range c.Labels {
			if slices.Contains(p.WideKeys, key) {
				c.warnOnce("/metrics has an empty label for now: " + profile.WideKeysText([]string{key}))
			}
		}
		to.addProfile(p, c.Labels)
		return nil
	}
	// What was merged with periods that are in the sums cannot be told from them.
	if len(parts) > 0 && parts[0].First < f.next {
		f.next, parts = parts[0].Last+1, parts[1:]
		c.warnOnce("/metrics lacks some periods, which left the history between two scrapes; scrape more often, or raise LATECC_LIMIT")
	}
	ended := !f.Alive()
	if n := len(parts); n > 0 && parts[n-1].Latest {
		err, parts, ended = add(latest, parts[n-1]), parts[:n-1], false
	}
	if len(parts) > 0 && err == nil {
		if err = add(c.closed, parts...); err == nil {
			f.next = parts[len(parts)-1].Last + 1
		}
	}
	if ended && err == nil {
		f.Close()
		f.Follower = nil
	}
	return err
}
