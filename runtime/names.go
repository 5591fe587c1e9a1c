//go:build latecc

package runtime

import (
	"internal/bytealg"
	"internal/runtime/atomic"
	"internal/stringslite"
)

// This file tells from a function's name whether a user asked for it to be timed,
// and whether it is the user's own.

// lateccIsNamed reports whether LATECC_TIME or a reader's request has a symbol.
func lateccIsNamed(symbol string) bool {
	header := lateccFile.header
	if stringslite.HasPrefix(symbol, "runtime.lateccProbed") || header.Names != 0 && lateccNamesInclude(lateccTextAt(header.Names), symbol) {
		return true
	}
	for held, i := lateccWatcher.heldRequests.Load(), 0; held != 0; held, i = held>>1, i+1 {
		if held&1 != 0 && lateccNamesInclude(lateccRequestAt(i).names(), symbol) {
			return true
		}
	}
	return false
}

func lateccRequestAt(i int) *lateccRequest {
	return &(*lateccRequests)(lateccAt(lateccFile.header.Requests))[i]
}

func (r *lateccRequest) names() string {
	return lateccString(&r.Names[0], max(bytealg.IndexByte(r.Names[:], 0), 0))
}

func (f *lateccFunction) setNamed(named bool) {
	if named {
		atomic.Or(&f.Flags, lateccFunctionNamed|lateccFunctionAsked)
	} else if f.is(lateccFunctionNamed) {
		atomic.And(&f.Flags, ^uint32(lateccFunctionNamed))
	}
}

// lateccTakeUpNames applies the requests that hold at the tick now, and reports
// whether they have changed. Only the watcher calls it.
func lateccTakeUpNames(now uint64) bool {
	var held uint32
	var hash uint64
	for i := range len(lateccRequests{}) {
		if request := lateccRequestAt(i); now < atomic.Load64(&request.Until) {
			held |= 1 << i
			hash = lateccMixText(lateccMix(hash, uint64(i+1)), request.names())
		}
	}
	if hash == lateccWatcher.requestsHash {
		return false
	}
	lateccWatcher.requestsHash = hash
	lateccWatcher.heldRequests.Store(held)
	for f := lateccFunctionAt(lateccLoad(&lateccFile.header.Functions)); f != nil; f = lateccFunctionAt(f.Next) {
		f.setNamed(lateccIsNamed(lateccNameOf(f.Symbol)))
	}
	return true
}

// lateccMainModule is the main module's path. A command of Go's own has its package's.
var lateccMainModule string

// lateccHasNestedModules says that a dependency's path lies below the main module's.
var lateccHasNestedModules bool

func lateccFindMainModule() {
	for _, key := range [...]string{"path\t", "\nmod\t"} {
		if _, rest, found := stringslite.Cut(lateccBuildInfo(), key); found {
			lateccMainModule, _ = lateccCutField(rest)
		}
	}
	lateccEachDependency(func(path string) {
		lateccHasNestedModules = lateccHasNestedModules || lateccIsWithin(path, lateccMainModule)
	})
}

// lateccBuildInfo returns the text that debug.ReadBuildInfo parses, without the linker's two markers.
// It ends before the build's settings, which no reader uses, and where -ldflags may hold a secret.
func lateccBuildInfo() string {
	const marker = 16
	if len(modinfo) < 2*marker {
		return ""
	}
	text := modinfo[marker : len(modinfo)-marker]
	if settings := stringslite.Index(text, "\nbuild\t"); settings >= 0 {
		return text[:settings+1]
	}
	return text
}

func lateccCutField(text string) (field, rest string) {
	for i := range len(text) {
		if text[i] == '\t' || text[i] == '\n' {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func lateccEachDependency(visit func(path string)) {
	const key = "\ndep\t"
	for _, rest, found := stringslite.Cut(lateccBuildInfo(), key); found; _, rest, found = stringslite.Cut(rest, key) {
		path, _ := lateccCutField(rest)
		visit(path)
	}
}

func lateccInMainModule(symbol string) bool {
	if stringslite.HasPrefix(symbol, "main.") {
		return true
	}
	within := lateccMainModule != "" && lateccIsWithin(symbol, lateccMainModule)
	if within && lateccHasNestedModules {
		lateccEachDependency(func(path string) {
			within = within && (len(path) <= len(lateccMainModule) || !lateccIsWithin(symbol, path))
		})
	}
	return within
}

// lateccIsWithin reports whether a symbol or an import path starts with a module's path.
func lateccIsWithin(name, module string) bool {
	for i := range len(module) {
		switch {
		case name != "" && name[0] == module[i]:
			name = name[1:]
		case module[i] == '.' && stringslite.HasPrefix(name, "%2e"):
			name = name[3:] // as the linker spells a dot in a path's last element
		default:
			return false
		}
	}
	return name != "" && (name[0] == '/' || name[0] == '.') || stringslite.HasPrefix(name, "_test.")
}
