package page

import (
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/bylabel"
	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// byLabel is report -by, for one key.
type byLabel struct {
	Key  string       `json:"key"`
	Rows []labelGroup `json:"rows"`
}

type labelGroup struct {
	bylabel.Group
	Function int `json:"function"`
}

// byLabels has the key that names routes first.
func (s *side) byLabels(x *index, most int, cut *cuts) section[byLabel] {
	const mostKeys = 8
	var all section[byLabel]
	keys := bylabel.Keys(s.Profile)
	if route := handlers.Find(s.Profile).RouteKey; slices.Contains(keys, route) {
		keys = slices.Insert(slices.DeleteFunc(keys, func(key string) bool { return key == route }), 0, route)
	} else if len(keys) == 0 {
		all.Unknown = bylabel.CheckKey(s.Profile, "").Error()
	}
	for i, key := range keys {
		if i >= mostKeys && key != profile.ProcessKey {
			continue
		}
		if groups, err := bylabel.Groups(s.Profile, key, filter.Selection{}); err == nil {
			cut.note(most, len(groups), "rows by "+key, "latecc report -by")
			all.Rows = append(all.Rows, byLabel{key, mapped(first(groups, most), func(g bylabel.Group) labelGroup { return labelGroup{g, x.functions.of(g.Function)} })})
		}
	}
	if cut.note(mostKeys, len(keys), "keys of labels", "latecc report -by"); len(s.WideKeys) > 0 {
		all.Notes = []string{"The " + profile.WideKeysText(s.WideKeys) + "."}
	}
	return all
}

// A request is the kept calls that have a label with one value, or why there are none. Children are the first call's.
type request struct {
	ID       string            `json:"id"`
	Unknown  string            `json:"unknown,omitempty"`
	Calls    []slowCall        `json:"calls"`
	Children []slowcalls.Child `json:"children"`
}

func (s *side) request(x *index, id string, most int) *request {
	if id == "" {
		return nil
	}
	const mostCalls = 25
	calls, err := words.RequestCalls(s.Profile, id, mostCalls)
	if err != nil {
		return &request{ID: id, Unknown: err.Error()}
	}
	r := &request{ID: id, Calls: mapped(calls, func(c words.SlowCall) slowCall { return s.slowCall(x, c) })}
	if call := calls[0]; call.HasTimeline {
		r.Calls[0].Timeline, r.Children = s.timeline(x, call.Source), first(slowcalls.Children(s.Profile, call.Source), most)
	}
	return r
}
