package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// Waits writes the first lines at which goroutines waited, and the sums of all.
func Waits(s *display.Screen, waits *model.Waits, limit int) {
	var rows []display.Row
	shown := waits.Sites
	if limit > 0 {
		shown = shown[:min(limit, len(shown))]
	}
	for _, site := range shown {
		rows = append(rows, display.Row{Cells: []string{
			countCell(site.Count, site.ErrorNS == 0), countCell(site.CountError, true), timeCell(float64(site.WallNS), float64(site.ErrorNS)),
			duration(site.ErrorNS), string(site.Kind), lineCell(site.File, site.Line), nameIn(site.Function, site.In),
		}})
		rows = append(rows, wakerRows(&site)...)
	}
	if len(rows) == 0 {
		s.Line(display.Plain, "No waits were seen.")
	} else {
		s.Table([]display.Column{
			{Title: "count"}, {Title: "±", Optional: 1}, {Title: "wall"}, {Title: "±"}, {Title: "kind"}, {Title: "line", Text: true}, {Title: "function", Text: true},
		}, rows)
		s.More(len(waits.Sites) - len(shown))
		s.Line(display.Plain, "")
		s.Line(display.Plain, "In all: "+byKind(waits.Sites)+".")
	}
	if waits.OffCPUNS > 0 {
		s.Line(display.Plain, fmt.Sprintf("In no row: %s in which the kernel kept running goroutines off the CPU; -wall has it by function.", duration(waits.OffCPUNS)))
	}
	s.Line(display.Faint, "wall: summed over goroutines, open waits included; ±: its 95% error. ~ marks an estimate: short waits are sampled.")
	if waits.UnseenNS > 1e6 {
		s.Line(display.Faint, "A line whose short waits add up to under "+duration(waits.UnseenNS)+" may have no row.")
	}
}

// wakerRows lists who ended a twentieth or more of a site's waits, where the kind does not say.
func wakerRows(site *model.WaitSite) (rows []display.Row) {
	verb := "woken by"
	if site.Kind == "lock" {
		verb = "held by"
	}
	const most = 3
	for _, waker := range site.WokenBy[:min(len(site.WokenBy), most)] {
		if waker.WallNS < site.WallNS/20 || site.Kind == "sleep" || waker.Function == profile.Poller || waker.Function == profile.Collector {
			continue
		}
		place, name := waker.Place, waker.Function
		if waker.Caller != nil {
			place, name = *waker.Caller, nameIn(waker.Caller.Function, waker.Function)
		}
		share := func(ns int64) string { return display.Percent(float64(ns), float64(site.WallNS)) }
		rows = append(rows, display.Row{Style: display.Faint, Cells: []string{
			"", "", display.Estimate(share(waker.WallNS), waker.ErrorNS > site.WallNS/100), share(waker.ErrorNS), verb, lineCell(place.File, place.Line), name,
		}})
	}
	return rows
}

func lineCell(file string, line int) string {
	if line <= 0 {
		return display.Unknown
	}
	return fmt.Sprintf("%s:%d", path.Base(file), line)
}

func byKind(sites []model.WaitSite) string {
	sums := map[model.WaitKind]int64{}
	for _, site := range sites {
		sums[site.Kind] += site.WallNS
	}
	return largestFirst(sums)
}

func largestFirst(sums map[model.WaitKind]int64) string {
	var parts []string
	for _, kind := range slices.SortedFunc(maps.Keys(sums), func(a, b model.WaitKind) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(a, b)) }) {
		parts = append(parts, string(kind)+" "+duration(sums[kind]))
	}
	return strings.Join(parts, ", ")
}
