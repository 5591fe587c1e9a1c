// Package sourcefile finds and reads the source files that a profile names.
package sourcefile

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/data/profile"
)

// maxSourceSize is well above the largest generated files in common use.
const maxSourceSize = 32 << 20

// A Finder reads the files that a profile names. A recording may come from anywhere,
// so nothing is read but Go source, and what that names in a //line directive.
type Finder struct {
	started time.Time
	search  profile.SourceSearch
	modules *modules
	files   map[string]*File
	// directed holds, by folder, the files that its //line directives name.
	directed map[string][]string
}

// A File is the text of one source file.
type File struct {
	Lines []string
	// Path is where it was found. Released says that it is part of a module's version, or of Go.
	Path     string
	Released bool
	// IsGo says that it is Go or assembly, and not the input of a generator.
	IsGo bool
	// Caveat says why the text may not be what was compiled.
	Caveat string
}

// NewFinder looks where p says, in the modules where it ran, and in the current one.
func NewFinder(p *profile.Profile) *Finder {
	return &Finder{
		started: p.Processes[0].Started, search: p.SourceSearch, modules: newModules(p),
		files: map[string]*File{}, directed: map[string][]string{},
	}
}

// File returns a file that has lines of f, or nil if that cannot be shown.
func (s *Finder) File(f *profile.Function, name string) *File {
	key := f.Package() + "\n" + name
	file, known := s.files[key]
	if !known {
		file = s.read(f, name)
		s.files[key] = file
	}
	return file
}

func (s *Finder) read(f *profile.Function, name string) *File {
	for _, at := range s.candidates(f, name) {
		real, err := filepath.EvalSymlinks(at.path)
		if err != nil || !isGo(real) && !s.isDirected(f, real) {
			continue
		}
		text, modified, ok := readRegular(real)
		if !ok {
			continue
		}
		file := &File{Lines: strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), Path: at.path, Released: at.released, IsGo: isGo(real), Caveat: at.caveat}
		if !at.released && modified.After(s.started) {
			file.Caveat = "the file has changed since the run, so lines may be out of place"
		}
		return file
	}
	return nil
}

func isGo(name string) bool { return filepath.Ext(name) == ".go" || filepath.Ext(name) == ".s" }

// A candidate is where a file may be.
type candidate struct {
	path string
	// released says that the file is part of a version, so that its age means nothing.
	released bool
	caveat   string
}

// candidates are in order: what the user asked for, the recorded path, and what follows from the build.
func (s *Finder) candidates(f *profile.Function, name string) []candidate {
	found := s.searched(name)
	switch {
	case name == "":
		return nil
	case path.IsAbs(name) || filepath.IsAbs(name):
		return slices.Concat(found, []candidate{{path: name}}, s.modules.locate(s.modules.trim(name)))
	case strings.HasPrefix(name, "./"):
		found = append(found, candidate{path: name}) // a file named on go's command line
	}
	// Failing all else, it is from a //line directive in a package whose folder no other file gave away.
	return slices.Concat(found, s.modules.locate(name), s.modules.locate(path.Join(s.modules.importPath(f), name)))
}

// searched follows pprof's rules for -source_path and -trim_path.
func (s *Finder) searched(name string) (found []candidate) {
	folders, prefixes := s.search.Folders, s.search.Prefixes
	if len(folders) == 0 && len(prefixes) > 0 {
		folders = []string{"."}
	}
	for _, folder := range folders {
		folder, _ = filepath.Abs(folder) // without a working directory nothing is found
		rest := name
		if _, after, ok := strings.Cut("/"+name, "/"+filepath.Base(folder)+"/"); ok && len(prefixes) == 0 {
			rest = after
		}
		for _, prefix := range prefixes {
			if after, ok := strings.CutPrefix(name, strings.TrimSuffix(filepath.ToSlash(prefix), "/")+"/"); ok {
				rest = after
				break
			}
		}
		if filepath.IsLocal(rest) {
			for around := range outwardFrom(folder) {
				found = append(found, candidate{path: filepath.Join(around, rest)})
			}
		}
	}
	return found
}

var lineDirective = regexp.MustCompile(`(?m)(?:^//|/\*)line (.+?)(?::\d+){1,2}(?:\r?$|\*/)`)

// isDirected reports whether a Go file beside real, or of f's package, has lines from it.
func (s *Finder) isDirected(f *profile.Function, real string) bool {
	beside := slices.Concat([]candidate{{path: real}}, s.candidates(f, f.File), s.modules.locate(path.Join(s.modules.importPath(f), "any.go")))
	return slices.ContainsFunc(beside, func(at candidate) bool { return slices.Contains(s.directedIn(filepath.Dir(at.path)), real) })
}

func (s *Finder) directedIn(folder string) []string {
	files, known := s.directed[folder]
	if known {
		return files
	}
	names := map[string]bool{}
	entries, _ := os.ReadDir(folder) // no folder, no directives
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".go" {
			text, _, _ := readRegular(filepath.Join(folder, entry.Name()))
			for _, match := range lineDirective.FindAllSubmatch(text, -1) {
				names[string(match[1])] = true
			}
		}
	}
	for name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(folder, name)
		}
		if real, err := filepath.EvalSymlinks(name); err == nil {
			files = append(files, real)
		}
	}
	s.directed[folder] = files
	return files
}

func readRegular(path string) (text []byte, modified time.Time, ok bool) {
	// Checked before opening, which would block on a pipe.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return nil, modified, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, modified, false
	}
	defer func() { _ = file.Close() }()
	text, err = io.ReadAll(io.LimitReader(file, info.Size()))
	return text, info.ModTime(), err == nil
}
