package graftcheck

import (
	"fmt"
	"go/build"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"latecc/cmd/internal/build/overlay"
	"latecc/cmd/internal/build/toolchain"
)

// Test runs the unit tests of pass/ and runtime/. The latecc on PATH grafts the
// runtime, as it does for users.
func Test(chain *toolchain.Toolchain, scratch string, out io.Writer) error {
	pass, err := graftPass(chain)
	if err != nil {
		return err
	}
	if err := testWith(chain, scratch, out, pass.files); err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, file := range runtimeTests(filepath.Join(chain.Root, "src", "runtime")) {
		files[file.Path] = file.Source
	}
	return testWith(chain, scratch, out, files, "-toolexec=latecc")
}

// testWith adds files to GOROOT, and runs the tests among them in place of Go's own.
func testWith(chain *toolchain.Toolchain, scratch string, out io.Writer, files map[string][]byte, flags ...string) error {
	replace, packages := overlay.Files{}, map[string]bool{}
	for place, source := range files {
		replace[place] = filepath.Join(scratch, strings.ReplaceAll(strings.TrimPrefix(place, chain.Root), string(filepath.Separator), "_"))
		if err := os.WriteFile(replace[place], source, 0o666); err != nil {
			return err
		}
		if dir := filepath.Dir(place); strings.HasSuffix(place, "_test.go") {
			packages[filepath.ToSlash(strings.TrimPrefix(dir, filepath.Join(chain.Root, "src"))[1:])] = true
			stock, err := filepath.Glob(filepath.Join(dir, "*_test.go"))
			if err != nil {
				return err
			}
			for _, name := range stock {
				replace[name] = ""
			}
		}
	}
	if len(packages) == 0 {
		return nil
	}
	list := filepath.Join(scratch, "overlay.json")
	if err := replace.Write(list); err != nil {
		return err
	}
	args := slices.Concat([]string{"test", "-count=1", "-vet=off", "-overlay=" + list}, flags, slices.Sorted(maps.Keys(packages)))
	cmd := inToolchain(chain.Root, build.Default.GOARCH, chain.Go(), args...)
	// The go command refuses overlays under GOMODCACHE, where downloaded toolchains are.
	cmd.Env = append(cmd.Env, "LATECC_OUT="+filepath.Join(scratch, "latecc.out"), "GOMODCACHE="+filepath.Join(scratch, "modules"))
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
	}
	return nil
}
