package page

import (
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/view/words"
)

// A listing is one function's lines.
type listing struct {
	Note  string `json:"note,omitempty"`
	Lines []line `json:"lines"`
}

// A line is a model.Line without its zeros, which are most of it.
type line struct {
	// File is empty for the function's own.
	File         string  `json:"file,omitempty"`
	Line         int     `json:"line"`
	Text         *string `json:"text,omitempty"`
	Calls        *int64  `json:"calls,omitempty"`
	Exact        flag    `json:"exact,omitempty"`
	Self         int64   `json:"self,omitempty"`
	Total        int64   `json:"total,omitempty"`
	Wall         int64   `json:"wall,omitempty"`
	Bytes        int64   `json:"bytes,omitempty"`
	CallsError   int64   `json:"calls_error,omitempty"`
	SelfError    int64   `json:"self_error,omitempty"`
	TotalError   int64   `json:"total_error,omitempty"`
	WallError    int64   `json:"wall_error,omitempty"`
	BytesError   int64   `json:"bytes_error,omitempty"`
	Count        *uint64 `json:"count,omitempty"`
	CountError   uint64  `json:"count_error,omitempty"`
	Instructions uint64  `json:"instructions,omitempty"`
	Note         string  `json:"note,omitempty"`
}

func orZero[Number int64 | uint64](n *Number) Number {
	if n == nil {
		return 0
	}
	return *n
}

func newListing(from model.Listing) listing {
	return listing{from.Note, mapped(from.Lines, func(l model.Line) line {
		if l.File == from.File {
			l.File = ""
		}
		return line{
			File: l.File, Line: l.Line, Text: l.Text, Calls: l.Calls, Exact: flag(l.Exact),
			Self: l.SelfNS, Total: l.TotalNS, Wall: orZero(l.WallNS), Bytes: orZero(l.AllocBytes),
			CallsError: orZero(l.CallsError), SelfError: l.SelfErrorNS, TotalError: orZero(l.TotalErrorNS), WallError: orZero(l.WallErrorNS), BytesError: orZero(l.AllocErrorBytes),
			Count: l.Count, CountError: orZero(l.CountError), Instructions: orZero(l.Instructions), Note: words.LineNote(l.LineWork),
		}
	})}
}

// listings returns those that fit, by function.
func (s *side) listings(x *index, lister *model.Lister, noSource bool, room budget, cut *cuts) map[int]listing {
	all, list := map[int]listing{}, lister.Listing
	if noSource {
		list = lister.Costs
	}
	for i := 0; i < len(s.summaries) && room > 0; i++ {
		if f := s.summaries[i].Function; x.functions.has(f.Name) {
			l := newListing(list(f))
			if noSource {
				l.Note = "this page was written without source"
			}
			all[x.functions.of(f.Name)] = l
			spend(&room, l)
		}
	}
	cut.note(len(all), len(s.summaries), "functions' source", "latecc report -list")
	return all
}
