package model

import (
	"cmp"
	"errors"
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

// A WaitKind names a layout.Wait for users.
type WaitKind string

var waitKinds = [layout.WaitKinds]WaitKind{
	layout.WaitLock: "lock", layout.WaitSend: "send", layout.WaitReceive: "receive", layout.WaitSelect: "select",
	layout.WaitSleep: "sleep", layout.WaitNetwork: "network", layout.WaitSyscall: "syscall", layout.WaitGC: "gc",
	layout.WaitRunnable: "runnable", layout.WaitOther: "other", layout.WaitCond: "cond", layout.WaitGroup: "waitgroup",
	layout.WaitCoroutine: "iterator", layout.WaitFile: "file", layout.WaitOffCPU: "off-cpu",
}

// KindOf names a wait, or running for layout.NoWait.
func KindOf(wait layout.Wait) WaitKind {
	if wait == layout.NoWait {
		return "running"
	}
	return waitKinds[wait]
}

// ForOthers reports whether a kind is one that goroutines end for each other.
func ForOthers(kind WaitKind) bool {
	return profile.ForOthers(layout.Wait(slices.Index(waitKinds[:], kind)))
}

// A WaitSite is the waits of one kind at one line, open ones included.
type WaitSite struct {
	Kind WaitKind `json:"kind"`
	Site
	// Count and WallNS are estimates if their errors are not 0, since short waits are sampled.
	// Count is null if any of the time is work for the collector, which only samples see.
	Count      *int64 `json:"count"`
	CountError *int64 `json:"count_error"`
	WallNS     int64  `json:"wall_ns"`
	ErrorNS    int64  `json:"error_ns"`
	// WokenBy is largest first, and null if none is known. A lock's are its holders. Open waits have none.
	WokenBy []Waker `json:"woken_by"`
}

// A Waker is a line that ended waits, with their time.
type Waker struct {
	Place
	WallNS  int64 `json:"wall_ns"`
	ErrorNS int64 `json:"error_ns"`
	// Caller is the innermost frame of the main module, where Place is a library's.
	Caller *Place `json:"caller,omitzero"`
}

// Waits is all waiting in some functions.
type Waits struct {
	// Sites are by descending time.
	Sites []WaitSite
	// OffCPUNS is the time in which their threads waited for a core. It has no line.
	OffCPUNS int64
	// UnseenNS is what short waits can add up to, at a line or of a kind, and once in twenty times have no row.
	UnseenNS int64
}

// NewWaits sums the waits of the selected functions by kind and line.
func NewWaits(p *profile.Profile, sel filter.Selection) (*Waits, error) {
	switch {
	case !p.Timed:
		return nil, errors.New("calls were only counted, so no waits were recorded; run with LATECC_MODE=auto, or watch a running process with -for")
	case !p.WaitsHaveStacks:
		return nil, errors.New("an older latecc made this recording, without the kinds and lines of waits; build and run the program again, or see -wall")
	}
	type key struct {
		kind layout.Wait
		Site
	}
	type sum struct {
		count, countVariance, wall, variance float64
		gcWork                               bool
	}
	sums, owners, sites := map[key]sum{}, waitOwners(p), map[*profile.Stack]Site{}
	siteOf := func(s *profile.Stack) Site {
		site, known := sites[s]
		if !known {
			site = SiteOf(s)
			sites[s] = site
		}
		return site
	}
	selected := make([]bool, len(p.Functions))
	for id, f := range p.Functions {
		selected[id] = sel.Has(f)
	}
	var offCPU float64
	frames := OwnFrames(p)
	for i := range p.Entries {
		e := &p.Entries[i]
		if own := frames[e.Stack.ID].Own; !selected[owners[e.Stack.ID].Function.ID] && (own == nil || !selected[own.ID]) {
			continue
		}
		if offCPU += e.OffCPU; e.Wait != layout.NoWait && e.Wall > e.OffCPU {
			k := key{e.Wait, siteOf(e.Stack)}
			s := sums[k]
			sums[k] = sum{
				s.count + float64(e.Waits), s.countVariance + e.WaitsVariance(), s.wall + e.Wall - e.OffCPU, s.variance + e.WallVariance(),
				s.gcWork || e.Wait == layout.WaitGC && e.CPU > 0,
			}
		}
	}

	wakers := map[key]wakerSums{}
	for i := range p.Wakes {
		w := &p.Wakes[i]
		k := key{w.Wait, siteOf(w.Stack)}
		if wakers[k] == nil {
			wakers[k] = wakerSums{}
		}
		wakers[k].add(w)
	}

	waits := &Waits{Sites: []WaitSite{}, OffCPUNS: Round(offCPU), UnseenNS: Round(3 * p.WaitWeight)}
	for k, s := range sums {
		site := WaitSite{Kind: waitKinds[k.kind], Site: k.Site, WallNS: Round(s.wall), ErrorNS: Round(profile.CountMargin(s.wall, s.variance))}
		if site.WokenBy = wakers[k].rows(s.wall); s.count > 0 && !s.gcWork {
			site.Count = new(Round(s.count))
			// Older formats have no variance of the count, which is at least as uncertain as the time.
			site.CountError = new(Round(max(profile.CountMargin(s.count, s.countVariance), profile.CountMargin(s.wall, s.variance)/s.wall*s.count)))
		}
		waits.Sites = append(waits.Sites, site)
	}
	slices.SortFunc(waits.Sites, func(a, b WaitSite) int {
		return cmp.Or(cmp.Compare(b.WallNS, a.WallNS), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.In, b.In))
	})
	return waits, nil
}

// wakerSums has time by a waker's line and its caller in the main module.
type wakerSums map[[2]Place]struct{ wall, variance float64 }

func (sums wakerSums) add(w *profile.Wake) {
	places := [2]Place{PlaceOf(w.Waker.Owner()), PlaceOf(w.Waker.InOwnCode())}
	sum := sums[places]
	sum.wall, sum.variance = sum.wall+w.Wall, sum.variance+w.WallVariance()
	sums[places] = sum
}

// rows scales the sums down to the time of their waits, of which a filter may keep less.
func (sums wakerSums) rows(wall float64) (rows []Waker) {
	var all float64
	for _, sum := range sums {
		all += sum.wall
	}
	for places, sum := range sums {
		scale := min(wall/all, 1)
		row := Waker{Place: places[0], WallNS: int64(sum.wall * scale), ErrorNS: Round(min(profile.Margin(sum.variance)*scale, wall))}
		if places[1] != places[0] {
			row.Caller = &places[1]
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Waker) int {
		return cmp.Or(cmp.Compare(b.WallNS, a.WallNS), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Line, b.Line))
	})
	return rows
}

// waitOwners is Owner for every stack, by ID.
func waitOwners(p *profile.Profile) []*profile.Stack {
	carriesOut := make([]bool, len(p.Functions))
	for id, f := range p.Functions {
		carriesOut[id] = f.CarriesOutWaits()
	}
	owners := make([]*profile.Stack, len(p.Stacks))
	for id, s := range p.Stacks {
		if owners[id] = s; s.Caller != nil && carriesOut[s.Function.ID] {
			owners[id] = owners[s.Caller.ID]
		}
	}
	return owners
}
