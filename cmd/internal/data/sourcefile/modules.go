package sourcefile

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"latecc/cmd/internal/data/profile"
)

// modules undoes -trimpath, which starts a name with its module's path and version, or
// with its package in GOROOT. It reads go.mod files itself: the go command would
// download what they ask for, and they may be anyone's.
type modules struct {
	// Of the build:
	mainPackage, goVersion, goroot string
	built                          map[string]*debug.Module // the dependencies, by path

	// Of this machine:
	local    map[string]string         // the folders of main and workspace modules, by path
	replaced map[string]module.Version // a version, or else a folder
	vendors  []string
	env      func() goEnv
}

type goEnv struct{ root, version, cache string }

func newModules(p *profile.Profile) *modules {
	m := &modules{
		built: map[string]*debug.Module{}, local: map[string]string{}, replaced: map[string]module.Version{}, env: sync.OnceValue(readGoEnv),
	}
	folders := slices.Clone(p.SourceSearch.Folders)
	for _, process := range p.Processes {
		folders = append(folders, process.Directory, filepath.Dir(process.Executable))
		m.goVersion, _, _ = strings.Cut(strings.Replace(process.GoVersion, "-X:", " ", 1), " ")
		if info, err := debug.ParseBuildInfo(process.BuildInfo); err == nil {
			m.mainPackage = cmp.Or(m.mainPackage, strings.TrimSuffix(info.Path, ".test"))
			for _, dependency := range append(info.Deps, &info.Main) {
				m.built[dependency.Path] = dependency
			}
		}
	}
	for _, f := range p.Functions {
		if root, ok := strings.CutSuffix(f.File, "/src/runtime/proc.go"); ok {
			m.goroot = root
		}
	}
	seen := map[string]bool{}
	for _, folder := range append(folders, ".") {
		if absolute, err := filepath.Abs(folder); err == nil && !seen[absolute] {
			seen[absolute] = true
			m.addAround(absolute)
		}
	}
	return m
}

func readGoEnv() goEnv {
	cmd := exec.Command("go", "env", "GOROOT", "GOVERSION", "GOMODCACHE")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	output, _ := cmd.Output() // without go, its sources are just missing
	lines := append(strings.Split(string(output), "\n"), "", "")
	return goEnv{lines[0], lines[1], lines[2]}
}

// outwardFrom yields a folder and those around it.
func outwardFrom(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := folder; yield(at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		}
	}
}

// addAround adds the workspace and the module that hold a folder. What is added first wins.
func (m *modules) addAround(folder string) {
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		m.addWorkspace(work)
	} else if work != "off" {
		for at := range outwardFrom(folder) {
			if m.addWorkspace(filepath.Join(at, "go.work")) {
				break
			}
		}
	}
	for at := range outwardFrom(folder) {
		if m.addModule(at) {
			break
		}
	}
}

func (m *modules) addWorkspace(name string) bool {
	text, _, ok := readRegular(name)
	work, err := modfile.ParseWork(name, text, nil)
	if !ok || err != nil {
		return false
	}
	m.addRoot(filepath.Dir(name), work.Replace)
	for _, use := range work.Use {
		m.addModule(within(filepath.Dir(name), use.Path))
	}
	return true
}

func (m *modules) addModule(folder string) bool {
	text, _, ok := readRegular(filepath.Join(folder, "go.mod"))
	if !ok {
		return false
	}
	name := modfile.ModulePath(text)
	m.local[name] = cmp.Or(m.local[name], folder)
	if file, err := modfile.Parse("go.mod", text, nil); err == nil {
		m.addRoot(folder, file.Replace)
	}
	return true
}

func (m *modules) addRoot(folder string, replacements []*modfile.Replace) {
	m.vendors = append(m.vendors, filepath.Join(folder, "vendor"))
	for _, r := range replacements {
		to := r.New
		if to.Version == "" {
			to.Path = within(folder, to.Path)
		}
		m.replaced[r.Old.String()] = cmp.Or(m.replaced[r.Old.String()], to)
	}
}

func within(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

// importPath returns that of f's package.
func (m *modules) importPath(f *profile.Function) string {
	if f.Package() == "main" {
		return m.mainPackage
	}
	return strings.TrimSuffix(f.Package(), "_test")
}

// trim spells a file in another machine's GOROOT or module cache as -trimpath would. It is empty for any other.
func (m *modules) trim(name string) string {
	if rest, ok := strings.CutPrefix(name, m.goroot+"/src/"); ok && m.goroot != "" {
		return rest
	}
	for _, dependency := range m.built {
		from := cmp.Or(dependency.Replace, dependency)
		if _, rest, ok := strings.Cut(name, "/"+escaped(from.Path, from.Version)+"/"); ok && strings.HasPrefix(from.Version, "v") {
			return dependency.Path + "@" + dependency.Version + "/" + rest
		}
	}
	return ""
}

// escaped is a module's folder in the module cache.
func escaped(name, version string) string {
	name, _ = module.EscapePath(name) // what is no module is not in the cache either
	version, _ = module.EscapeVersion(version)
	return name + "@" + version
}

// locate returns where the file of a trimmed name may be.
func (m *modules) locate(name string) (found []candidate) {
	if !filepath.IsLocal(name) {
		return nil
	}
	if owner, rest, versioned := strings.Cut(name, "@"); versioned {
		version, rest, _ := strings.Cut(rest, "/")
		return m.inDependency(module.Version{Path: owner, Version: version}, rest)
	}
	for owner := path.Dir(name); owner != "."; owner = path.Dir(owner) {
		rest := name[min(len(owner)+1, len(name)):]
		if folder := m.local[owner]; folder != "" {
			found = append(found, candidate{path: filepath.Join(folder, rest)})
		} else if dependency := m.built[owner]; dependency != nil {
			found = append(found, m.inDependency(module.Version{Path: owner, Version: dependency.Version}, rest)...)
		}
	}
	return append(found, m.inGoroot(name)...)
}

func (m *modules) inDependency(dependency module.Version, rest string) (found []candidate) {
	if !filepath.IsLocal(rest) {
		return nil
	}
	// The binary knows whether the module was replaced, and go.mod where a folder is.
	from := cmp.Or(m.replaced[dependency.String()], m.replaced[dependency.Path], dependency)
	switch built := m.built[dependency.Path]; {
	case built == nil || built.Version != dependency.Version:
	case built.Replace == nil:
		from = dependency
	case !modfile.IsDirectoryPath(built.Replace.Path):
		from = module.Version{Path: built.Replace.Path, Version: built.Replace.Version}
	case from.Version != "":
		from = module.Version{Path: built.Replace.Path}
	}
	if from.Version != "" {
		found = append(found, candidate{path: filepath.Join(m.env().cache, escaped(from.Path, from.Version), rest), released: true})
	}
	// What is vendored is what gets compiled, even if the module is replaced by a folder.
	for _, vendor := range m.vendors {
		list, _, _ := readRegular(filepath.Join(vendor, "modules.txt"))
		if entry := "\n# " + dependency.Path + " " + dependency.Version + " "; strings.Contains(strings.ReplaceAll("\n"+string(list), "\n", " \n"), entry) {
			found = append(found, candidate{path: filepath.Join(vendor, dependency.Path, rest), released: from.Version != ""})
		}
	}
	if from.Version == "" && filepath.IsAbs(from.Path) {
		found = append(found, candidate{path: filepath.Join(from.Path, rest)})
	}
	return found
}

// inGoroot prefers the release that built the program, which the go command may have downloaded.
func (m *modules) inGoroot(name string) []candidate {
	env := m.env()
	if env.root == "" {
		return nil
	}
	installed := candidate{path: filepath.Join(env.root, "src", name), released: true}
	if version, _, _ := strings.Cut(env.version, " "); version == m.goVersion {
		return []candidate{installed}
	}
	installed.caveat = fmt.Sprintf("this is the source of %s, and %s built the program, so lines may be out of place", env.version, m.goVersion)
	toolchain := escaped("golang.org/toolchain", fmt.Sprintf("v0.0.1-%s.%s-%s", m.goVersion, runtime.GOOS, runtime.GOARCH))
	return []candidate{{path: filepath.Join(env.cache, toolchain, "src", name), released: true}, installed}
}
