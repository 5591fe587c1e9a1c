package page

import "latecc/cmd/internal/data/model"

// A numbering gives names their places in a list, in the order of first use.
type numbering struct {
	names  []string
	places map[string]int
}

func (n *numbering) of(name string) int {
	place, known := n.places[name]
	if !known {
		if n.places == nil {
			n.places = map[string]int{}
		}
		place, n.places[name], n.names = len(n.names), len(n.names), append(n.names, name)
	}
	return place
}

func (n *numbering) has(name string) bool {
	_, known := n.places[name]
	return known
}

// An index numbers what a page's data refers to. Whatever is referred to gets
// a row, so every link has its function, also one that a filter or a limit left out.
type index struct {
	functions, files numbering
	// marks are frames that are no functions. They count down from -1.
	marks numbering
}

func (x *index) frame(f frame) int {
	if f.mark {
		return -1 - x.marks.of(f.name)
	}
	return x.functions.of(f.name)
}

// A place is a function, a file and a line.
type place [3]int

func (x *index) place(at model.Place) place {
	return place{x.functions.of(at.Function), x.files.of(at.File), at.Line}
}

func (x *index) places(all []model.Place) []place {
	return mapped(all, x.place)
}

func mapped[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i := range all {
		converted[i] = convert(all[i])
	}
	return converted
}

// first returns at most n of all.
func first[Row any](all []Row, n int) []Row { return all[:min(len(all), n)] }
