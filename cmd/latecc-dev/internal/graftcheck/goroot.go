package graftcheck

import (
	"errors"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"latecc"
	"latecc/cmd/internal/build/graft"
	"latecc/cmd/internal/build/toolchain"
)

// A grafting is one part of latecc in its place in the toolchain.
type grafting struct {
	arch     string
	module   string // its folder below GOROOT/src
	packages []string
	files    map[string][]byte // added and changed, by their path in GOROOT
	origins  map[string]string // latecc's own files: base name in GOROOT to name in the repository
}

func graftPass(chain *toolchain.Toolchain) (*grafting, error) {
	g := &grafting{arch: build.Default.GOARCH, module: "cmd", packages: []string{"./compile", "./internal/obj"},
		files: map[string][]byte{}, origins: map[string]string{}}
	for place, name := range chain.PassFiles() {
		source, err := latecc.Sources.ReadFile(name)
		if err != nil {
			return nil, err
		}
		g.files[place], g.origins[filepath.Base(place)] = source, name
	}
	return g, nil
}

func graftRuntime(chain *toolchain.Toolchain, arch string) (*grafting, error) {
	g := &grafting{arch: arch, packages: []string{"./runtime"}, files: map[string][]byte{}, origins: map[string]string{}}
	dir := filepath.Join(chain.Root, "src", "runtime")
	list := inToolchain(chain.Root, arch, chain.Go(), "list", "-f", `{{join .GoFiles "\n"}}`, "runtime")
	list.Stderr = os.Stderr
	names, err := list.Output()
	if err != nil {
		return nil, err
	}
	var stock []string
	for name := range strings.FieldsSeq(string(names)) {
		stock = append(stock, filepath.Join(dir, name))
	}
	files, err := graft.Runtime(stock, dir, arch)
	if err != nil {
		return nil, err
	}
	assembly, err := graft.Assembly(dir, arch)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Concat(files, runtimeTests(dir), []graft.File{assembly}) {
		if file.Source != nil {
			g.files[file.Path] = file.Source
		}
		// The ordinary packages are checked where they stand.
		if file.Origin != "" && !graft.IsOrdinary(file.Origin) {
			g.origins[filepath.Base(file.Path)] = file.Origin
		}
	}
	return g, nil
}

func runtimeTests(dir string) (tests []graft.File) {
	for _, name := range graft.RuntimeFiles() {
		if strings.HasSuffix(name, "_test.go") && !graft.IsOrdinary(name) {
			source, _ := latecc.Sources.ReadFile(name) // an embedded file system cannot fail to read
			tests = append(tests, graft.AddedFile(dir, name, source))
		}
	}
	return tests
}

// mirror makes a GOROOT of links to the stock one, with g's files in it and
// without the stock tests beside them. Linters read files, and know no overlay.
func (g *grafting) mirror(stock, into string) error {
	if err := os.MkdirAll(into, 0o777); err != nil {
		return err
	}
	for place, source := range g.files {
		dir, home := filepath.Dir(place), into
		if _, err := os.Stat(dir); err != nil && filepath.Dir(dir) == stock {
			dir, home = stock, filepath.Join(into, filepath.Base(dir)) // a package of latecc's own
		}
		if dir == stock {
			if err := errors.Join(os.MkdirAll(home, 0o777), os.WriteFile(filepath.Join(home, filepath.Base(place)), source, 0o666)); err != nil {
				return err
			}
		}
	}
	entries, err := os.ReadDir(stock)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(stock, entry.Name()), filepath.Join(into, entry.Name())
		switch {
		case g.files[from] != nil || strings.HasSuffix(from, "_test.go"):
		case g.reachesInto(from):
			err = g.mirror(from, to)
		default:
			err = os.Symlink(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *grafting) reachesInto(dir string) bool {
	for place := range g.files {
		if strings.HasPrefix(place, dir+string(filepath.Separator)) {
			return true
		}
	}
	return false
}
