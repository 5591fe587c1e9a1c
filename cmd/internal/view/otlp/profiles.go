// Package otlp writes profiles as OpenTelemetry's, and pushes them to a receiver.
package otlp

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"

	pprof "github.com/google/pprof/profile"
	collector "go.opentelemetry.io/proto/slim/otlp/collector/profiles/v1development"
	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	profiles "go.opentelemetry.io/proto/slim/otlp/profiles/v1development"
	"google.golang.org/protobuf/proto"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/export"
)

// Version is that of the protocol, in which profiles are v1development.
const Version = "1.11"

// Write writes the body of an export request, with the resource that the OTEL_ variables describe.
func Write(w io.Writer, p *profile.Profile) error {
	attributes, err := attributesFromEnvironment()
	if err != nil {
		return err
	}
	body, err := encode(p, attributes)
	if err == nil {
		_, err = w.Write(body)
	}
	return err
}

func encode(p *profile.Profile, attributes map[string]string) ([]byte, error) {
	from, d := export.ToPprof(p.WithSpans()), newDictionary()
	scope := &profiles.ScopeProfiles{Scope: &common.InstrumentationScope{Name: "latecc"}}
	places := make([]place, len(from.Sample))
	sent := []string{"cpu", "wall", "alloc_space", "alloc_objects"}
	if !p.Timed {
		sent = []string{"calls"}
	}
	for value, t := range from.SampleType {
		if !slices.Contains(sent, t.Type) {
			continue
		}
		// A request that is sent again has the same IDs, by which a receiver can know it.
		id := sha256.Sum256(fmt.Append(nil, p.Processes[0].Identity(), from.DurationNanos, t.Type))
		kind := &profiles.ValueType{TypeStrindex: d.text(t.Type), UnitStrindex: d.text(t.Unit)}
		out := &profiles.Profile{
			SampleType: kind, PeriodType: kind, Period: 1, TimeUnixNano: uint64(from.TimeNanos), DurationNano: uint64(from.DurationNanos), ProfileId: id[:16],
		}
		byPlace := map[place]*profiles.Sample{}
		for i, s := range from.Sample {
			if s.Value[value] == 0 {
				continue
			}
			if places[i] == (place{}) {
				places[i] = d.place(s)
			}
			at := places[i]
			if byPlace[at] == nil {
				byPlace[at] = &profiles.Sample{StackIndex: at.stack, LinkIndex: at.link, AttributeIndices: d.attributeLists[at.attributes], Values: []int64{0}}
				out.Samples = append(out.Samples, byPlace[at])
			}
			byPlace[at].Values[0] += s.Value[value]
		}
		scope.Profiles = append(scope.Profiles, out)
	}
	return proto.Marshal(&collector.ExportProfilesServiceRequest{
		Dictionary: d.ProfilesDictionary, ResourceProfiles: []*profiles.ResourceProfiles{{Resource: resourceOf(p, attributes), ScopeProfiles: []*profiles.ScopeProfiles{scope}}},
	})
}

// A place is what tells one sample from another, as indices.
type place struct{ stack, attributes, link int32 }

// A dictionary has each thing once. The first of each table stands for none.
type dictionary struct {
	*profiles.ProfilesDictionary
	attributeLists [][]int32

	texts, stacks, links, lists map[string]int32
	attributes                  map[recording.Label]int32
	functions                   map[*pprof.Function]int32
	locations                   map[*pprof.Location]int32
}

func newDictionary() *dictionary {
	return &dictionary{
		ProfilesDictionary: &profiles.ProfilesDictionary{
			MappingTable: []*profiles.Mapping{{}}, LocationTable: []*profiles.Location{{}}, FunctionTable: []*profiles.Function{{}}, StringTable: []string{""},
			LinkTable: []*profiles.Link{{TraceId: make([]byte, 16), SpanId: make([]byte, 8)}}, AttributeTable: []*profiles.KeyValueAndUnit{{}}, StackTable: []*profiles.Stack{{}},
		},
		attributeLists: [][]int32{nil},
		texts:          map[string]int32{"": 0}, stacks: map[string]int32{}, links: map[string]int32{}, lists: map[string]int32{"": 0},
		attributes: map[recording.Label]int32{}, functions: map[*pprof.Function]int32{}, locations: map[*pprof.Location]int32{},
	}
}

// intern returns the index of a key's entry in a table, which it makes if need be.
func intern[Key comparable, Entry any](index map[Key]int32, key Key, table *[]Entry, entry func() Entry) int32 {
	if _, known := index[key]; !known {
		made := entry()
		index[key], *table = int32(len(*table)), append(*table, made)
	}
	return index[key]
}

func keyOf(indices []int32) string {
	key, _ := binary.Append(nil, binary.LittleEndian, indices) // numbers cannot fail
	return string(key)
}

func (d *dictionary) text(s string) int32 {
	return intern(d.texts, s, &d.StringTable, func() string { return s })
}

func (d *dictionary) attribute(key, value string) int32 {
	return intern(d.attributes, recording.Label{Key: key, Value: value}, &d.AttributeTable, func() *profiles.KeyValueAndUnit {
		return &profiles.KeyValueAndUnit{KeyStrindex: d.text(key), Value: textValue(value)}
	})
}

func (d *dictionary) location(from *pprof.Location) int32 {
	return intern(d.locations, from, &d.LocationTable, func() *profiles.Location {
		out := &profiles.Location{AttributeIndices: []int32{d.attribute("profile.frame.type", "go")}}
		for _, line := range from.Line {
			f := line.Function
			out.Lines = append(out.Lines, &profiles.Line{Line: line.Line, FunctionIndex: intern(d.functions, f, &d.FunctionTable, func() *profiles.Function {
				return &profiles.Function{NameStrindex: d.text(f.Name), FilenameStrindex: d.text(f.Filename), StartLine: f.StartLine}
			})})
		}
		return out
	})
}

func (d *dictionary) place(s *pprof.Sample) (at place) {
	locations := make([]int32, len(s.Location))
	for i, location := range s.Location {
		locations[i] = d.location(location)
	}
	at.stack = intern(d.stacks, keyOf(locations), &d.StackTable, func() *profiles.Stack { return &profiles.Stack{LocationIndices: locations} })

	link := &profiles.Link{TraceId: idIn(s, recording.TraceKey, 16), SpanId: idIn(s, recording.SpanKey, 8)}
	if link.SpanId != nil {
		// Not every library sets the trace's ID.
		link.TraceId = append(link.TraceId, make([]byte, 16-len(link.TraceId))...)
		at.link = intern(d.links, string(link.TraceId)+string(link.SpanId), &d.LinkTable, func() *profiles.Link { return link })
	}
	var attributes []int32
	for _, key := range slices.Sorted(maps.Keys(s.Label)) {
		if at.link == 0 || key != recording.TraceKey && key != recording.SpanKey {
			attributes = append(attributes, d.attribute(key, s.Label[key][0]))
		}
	}
	at.attributes = intern(d.lists, keyOf(attributes), &d.attributeLists, func() []int32 { return attributes })
	return at
}

// idIn returns nil unless a sample has a label that is so many bytes in hexadecimal.
func idIn(s *pprof.Sample, key string, size int) []byte {
	for _, text := range s.Label[key] {
		if id, err := hex.DecodeString(text); err == nil && len(id) == size {
			return id
		}
	}
	return nil
}
