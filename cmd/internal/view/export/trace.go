package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// A traceEvent is one of the Trace Event format, whose times are in microseconds.
type traceEvent struct {
	Name     string            `json:"name"`
	Category string            `json:"cat,omitzero"`
	Phase    string            `json:"ph"`
	Time     float64           `json:"ts"`
	Length   *float64          `json:"dur,omitzero"`
	Process  uint64            `json:"pid"`
	Thread   uint64            `json:"tid"`
	Flow     int               `json:"id,omitzero"`
	Binding  string            `json:"bp,omitzero"`
	Scope    string            `json:"s,omitzero"`
	Args     map[string]string `json:"args,omitzero"`
}

type traceSummary struct {
	Title     string   `json:"title"`
	Covers    string   `json:"covers"`
	SlowCalls []string `json:"functions_with_only_calls_over_10us"`
}

// The tracks that are no goroutine's have IDs that no goroutine of a trace has.
const (
	markTrack = 1<<31 - 1 - iota
	stopTrack
	pathTrack
)

type traceWriter struct {
	out   *bufio.Writer
	comma string
	flows int
	named map[[2]uint64]bool
	brief map[string]bool
	// Of the stretch that is being written:
	process uint64
	origin  time.Duration
}

// Trace writes stretches of time as Trace Event JSON, with a thread for each goroutine.
func Trace(out io.Writer, p *profile.Profile, stretches []flight.Stretch) error {
	w := traceWriter{out: bufio.NewWriter(out), named: map[[2]uint64]bool{}, brief: map[string]bool{}}
	first := p.Processes[0].Started
	for _, process := range p.Processes {
		if process.Started.Before(first) {
			first = process.Started
		}
	}
	// Processes in two containers, or before and after an exec, can have one PID.
	pids, taken := make([]uint64, len(p.Processes)), map[uint64]bool{0: true}
	for i := range pids {
		for pids[i] = p.Processes[i].PID(); taken[pids[i]]; pids[i]++ {
		}
		taken[pids[i]] = true
	}
	fmt.Fprint(w.out, `{"displayTimeUnit":"ns","traceEvents":[`)
	for _, s := range stretches {
		process := &p.Processes[s.Process]
		w.process, w.origin = pids[s.Process], process.Started.Sub(first)
		w.name("process_name", 0, process.Arguments[0])
		w.stretch(&s)
	}
	fmt.Fprint(w.out, "\n],\"otherData\":")
	encode(w.out, traceSummary{words.Title(p), words.CoverageLine(p), slices.Sorted(maps.Keys(w.brief))})
	fmt.Fprintln(w.out, "}")
	return w.out.Flush()
}

func (w *traceWriter) stretch(s *flight.Stretch) {
	for _, phase := range s.Phases {
		track, name := uint64(stopTrack), "stops of the world"
		if phase.Name == "GC mark" {
			track, name = markTrack, "garbage collector"
		}
		w.name("thread_name", track, name)
		w.span(track, "gc", phase.Name, phase.StartNS, phase.EndNS, nil)
	}
	for _, step := range s.Path {
		w.name("thread_name", pathTrack, "critical path")
		w.span(pathTrack, "critical", fmt.Sprintf("goroutine %d", step.Goroutine), step.StartNS, step.EndNS, nil)
	}
	for track := range s.Tracks {
		name := fmt.Sprintf("goroutine %d", track.Goroutine)
		if track.Function != "" {
			name += " " + track.Function
		}
		w.name("thread_name", track.Goroutine, name)
		for _, span := range track.Spans {
			category := "wait"
			if span.Kind == "" {
				category = "call"
			}
			w.span(track.Goroutine, category, span.Name, span.StartNS, span.EndNS, argumentsOf(&span))
			if span.Brief {
				w.brief[span.Name] = true
			}
			if s.Goroutines[span.Waker] && (!span.Started || !span.Cut) {
				w.arrow(track.Goroutine, &span)
			}
		}
		for _, sample := range track.Samples {
			w.write(traceEvent{Name: sample.Name, Category: "sample", Phase: "i", Scope: "t", Thread: track.Goroutine, Args: argumentsOf(&sample)}, sample.StartNS)
		}
	}
}

// arrow gives each end a span of no length, since viewers draw arrows only between spans.
// Chrome also drops one whose ends are at the same instant.
func (w *traceWriter) arrow(woken uint64, wait *flight.Span) {
	from, to, verb, past := wait.EndNS, wait.ResumedNS, "wake", "woken"
	if wait.Started {
		from, verb, past = wait.StartNS, "go", "started"
	}
	to = max(to, from+1)
	w.flows++
	w.span(wait.Waker, "wake", verb, from, from, map[string]string{"goroutine": fmt.Sprint(woken)})
	w.write(traceEvent{Name: verb, Category: "wake", Phase: "s", Thread: wait.Waker, Flow: w.flows}, from)
	w.span(woken, "wake", past, to, to, map[string]string{"by goroutine": fmt.Sprint(wait.Waker)})
	w.write(traceEvent{Name: verb, Category: "wake", Phase: "f", Binding: "e", Thread: woken, Flow: w.flows}, to)
}

// argumentsOf has a label under its own key. The other keys have a space or a colon, which those seldom do.
func argumentsOf(span *flight.Span) map[string]string {
	args := map[string]string{}
	for _, label := range span.Labels.List() {
		args[label.Key] = label.Value
	}
	switch {
	case span.Place == nil:
	case span.Place.Line > 0:
		args["at line"] = model.PlaceOf(span.Place.InOwnCode()).String()
	case span.Place.Caller != nil:
		args["called by"] = model.PlaceOf(span.Place.Caller).String()
	}
	if span.WokenBy != nil {
		key := "woken by"
		if span.Kind == "lock" {
			key = "held by"
		}
		args[key] = model.PlaceOf(span.WokenBy.InOwnCode()).String()
	}
	if span.Cut {
		args["began earlier"] = "true"
	}
	if span.Open {
		args["had not ended"] = "true"
	}
	if len(args) == 0 {
		return nil
	}
	return args
}

func (w *traceWriter) name(what string, thread uint64, name string) {
	if key := [2]uint64{w.process, thread}; !w.named[key] {
		w.named[key] = true
		w.write(traceEvent{Name: what, Phase: "M", Thread: thread, Args: map[string]string{"name": name}}, 0)
	}
}

func (w *traceWriter) span(thread uint64, category, name string, start, end int64, args map[string]string) {
	w.write(traceEvent{Name: name, Category: category, Phase: "X", Length: new(float64(end-start) / 1e3), Thread: thread, Args: args}, start)
}

func (w *traceWriter) write(e traceEvent, at int64) {
	e.Process, e.Time = w.process, float64(int64(w.origin)+at)/1e3
	fmt.Fprintln(w.out, w.comma)
	w.comma = ","
	encode(w.out, e)
}

func encode[T traceEvent | traceSummary](out *bufio.Writer, value T) {
	encoded, _ := json.Marshal(value)                 // strings and finite numbers always encode
	_, _ = out.Write(display.EscapeControls(encoded)) // Flush returns the error
}
