package export

import (
	"fmt"
	"strings"

	"latecc/cmd/internal/data/profile"
)

// A SampleType is one of the values that each stack has.
type SampleType struct {
	Name, unit string
	of         func(*profile.Values) float64
	// InUse says that the value is of Profile.InUse's entries. Such types come last.
	InUse bool
}

var sampleTypes = [...]SampleType{
	{"cpu", "nanoseconds", func(v *profile.Values) float64 { return v.CPU }, false},
	{"wall", "nanoseconds", func(v *profile.Values) float64 { return v.Wall }, false},
	{"calls", "count", func(v *profile.Values) float64 { return v.Calls }, false},
	{"alloc_space", "bytes", func(v *profile.Values) float64 { return v.AllocatedBytes }, false},
	{"alloc_objects", "count", func(v *profile.Values) float64 { return v.AllocatedObjects }, false},
	{"inuse_space", "bytes", func(v *profile.Values) float64 { return v.AllocatedBytes }, true},
	{"inuse_objects", "count", func(v *profile.Values) float64 { return v.AllocatedObjects }, true},
}

// SampleTypeNames lists the sample types for a message.
func SampleTypeNames() string {
	var names []string
	for _, t := range sampleTypes {
		names = append(names, t.Name)
	}
	return strings.Join(names, ", ")
}

// ParseSampleType returns the sample type of that name.
func ParseSampleType(name string) (SampleType, error) {
	for _, t := range sampleTypes {
		if t.Name == name {
			return t, nil
		}
	}
	return SampleType{}, fmt.Errorf("choose from %s", SampleTypeNames())
}

// DefaultSampleType is CPU, or calls where nothing else is known.
func DefaultSampleType(p *profile.Profile) SampleType {
	if p.Timed {
		return sampleTypes[0]
	}
	return sampleTypes[2]
}
