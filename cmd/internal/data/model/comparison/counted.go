package comparison

import (
	"regexp"
	"strings"

	"latecc/cmd/internal/data/profile"
)

// Counted is what one repeat's block counters say.
type Counted struct {
	Sites []*profile.Site
	// Names has the name that each function is compared by.
	Names map[*profile.Function]string
	// Packages and Entries are by those names. Entries are calls, inlined or not.
	Packages map[string]string
	Entries  map[string]float64
}

// closureSuffix matches what the compiler adds to the name of the function around a closure.
var closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)\d+|-range\d+)(\.\d+|\.(func|gowrap|deferwrap)\d+|-range\d+)*$`)

func newCounted(p *profile.Profile) *Counted {
	c := &Counted{Sites: p.Work.Sites, Names: map[*profile.Function]string{}, Packages: map[string]string{}, Entries: map[string]float64{}}
	first, inFile := map[*profile.Function]*profile.Site{}, map[string][]*profile.Site{}
	for _, site := range c.Sites {
		if known := first[site.Function]; known == nil || site.Line < known.Line {
			first[site.Function] = site
		}
	}
	for f, site := range first {
		if !closureSuffix.MatchString(f.Name) {
			inFile[site.File] = append(inFile[site.File], site)
		}
	}
	for _, f := range p.Functions {
		site, ran := first[f]
		name, pkg := f.Name, f.Package()
		if ran && closureSuffix.MatchString(name) {
			name, pkg = enclosing(site, inFile[site.File])
		} else {
			c.Entries[name] = float64(f.Calls + f.Work.InlinedCalls.N)
		}
		if c.Names[f] = name; ran {
			c.Packages[name] = pkg
		}
	}
	return c
}

// enclosing returns the function that a closure is written in. A closure counts for that,
// since its own name changes with its number and with what is inlined around it.
// It takes the first sites of the closure and of its file's other functions.
func enclosing(closure *profile.Site, others []*profile.Site) (name, pkg string) {
	name = closureSuffix.ReplaceAllString(closure.Function.Name, "")
	var nearest *profile.Site
	for _, site := range others {
		if site.Line <= closure.Line && (nearest == nil || site.Line > nearest.Line) && strings.HasSuffix(name, afterPackage(site.Function.Name)) {
			nearest = site
		}
	}
	if nearest != nil {
		return nearest.Function.Name, nearest.Function.Package()
	}
	return name, closure.Function.Package()
}

// afterPackage returns a name from the dot that ends its import path.
func afterPackage(name string) string {
	name = name[strings.LastIndexByte(name, '/')+1:]
	return name[max(strings.IndexByte(name, '.'), 0):]
}

// A Place is a line of a function, under the name that the function is compared by.
type Place struct {
	Function, File string
	Line           int
}
