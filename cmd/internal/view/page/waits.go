package page

import (
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
)

// A wait is a model.WaitSite, with functions and files by number.
type wait struct {
	Kind       model.WaitKind `json:"kind"`
	At         place          `json:"at"`
	In         string         `json:"in,omitempty"`
	Count      *int64         `json:"count"`
	CountError *int64         `json:"count_error"`
	WallNS     int64          `json:"wall_ns"`
	ErrorNS    int64          `json:"error_ns"`
	WokenBy    []waker        `json:"woken_by"`
}

type waker struct {
	At      place `json:"at"`
	WallNS  int64 `json:"wall_ns"`
	ErrorNS int64 `json:"error_ns"`
	// Caller is in the main module, where At is not.
	Caller *place `json:"caller,omitempty"`
}

func newWaker(x *index, from model.Waker) waker {
	w := waker{At: x.place(from.Place), WallNS: from.WallNS, ErrorNS: from.ErrorNS}
	if from.Caller != nil {
		w.Caller = new(x.place(*from.Caller))
	}
	return w
}

// A section is the rows of a view, or why the profile has none.
type section[Row any] struct {
	Rows    []Row    `json:"rows"`
	Notes   []string `json:"notes"`
	Unknown string   `json:"unknown,omitempty"`
}

const mostWakers = 8

func (s *side) waits(x *index, most int, cut *cuts) section[wait] {
	waits, err := model.NewWaits(s.Profile, filter.Selection{})
	if err != nil {
		return section[wait]{Unknown: err.Error()}
	}
	cut.note(most, len(waits.Sites), "lines that waited", "latecc report -waits")
	return section[wait]{Rows: mapped(first(waits.Sites, most), func(site model.WaitSite) wait {
		wakers := mapped(first(site.WokenBy, mostWakers), func(w model.Waker) waker { return newWaker(x, w) })
		return wait{site.Kind, x.place(site.Place), site.In, site.Count, site.CountError, site.WallNS, site.ErrorNS, wakers}
	})}
}
