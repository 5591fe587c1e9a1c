// Package revision copies a git revision into a folder. It changes nothing in the
// repository: no file, no index and no list of work trees. A partial clone gains the objects that it lacked.
package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Revision is a commit of the repository that holds the working directory.
type Revision struct {
	// Name is as the user wrote it.
	Name, Commit string
	// root is the top of the work tree, and prefix the way from there to the working directory.
	root, prefix string
}

func (r *Revision) String() string {
	const shortHash = 8
	if strings.HasPrefix(r.Commit, r.Name) {
		return r.Commit[:shortHash]
	}
	return fmt.Sprintf("%s (%s)", r.Name, r.Commit[:shortHash])
}

// Resolve finds the commit that name means, as git rev-parse does.
func Resolve(ctx context.Context, name string) (*Revision, error) {
	place, err := git(ctx, "", nil, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("to build a revision, run latecc in a git work tree: %w", err)
	}
	r := &Revision{Name: name}
	r.root, r.prefix, _ = strings.Cut(place, "\n")
	if r.Commit, err = git(ctx, "", nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}"); err != nil {
		return nil, fmt.Errorf("git knows no commit %q; check the name, and in a shallow clone fetch it first", name)
	}
	return r, nil
}

// CheckOut writes the revision's files under an empty folder, and returns the working
// directory's twin there. It also names the submodules whose commits are not at hand.
func (r *Revision) CheckOut(ctx context.Context, folder string) (dir string, missing []string, err error) {
	tree := filepath.Join(folder, "tree")
	if missing, err = checkOut(ctx, r.root, r.Commit, tree, filepath.Join(folder, "index")); err != nil {
		return "", nil, fmt.Errorf("cannot check out %v: %w", r, err)
	}
	dir = filepath.Join(tree, r.prefix)
	if _, err := os.Stat(dir); err != nil {
		return "", nil, fmt.Errorf("%v has no folder %s; run latecc in a folder that both revisions have", r, r.prefix)
	}
	return dir, missing, nil
}

// checkOut goes through an index of its own. git archive would leave out what is marked
// export-ignore, which is often the tests' data. In a partial clone, read-tree fetches all
// that is missing at once, where checkout-index would fetch file by file.
func checkOut(ctx context.Context, repository, commit, tree, index string) (missing []string, err error) {
	// The index of the repository above would have its files taken for ones to remove.
	if err := errors.Join(os.RemoveAll(index), os.MkdirAll(tree, 0o777)); err != nil {
		return nil, err
	}
	var entries string
	for _, args := range [][]string{{"read-tree", "--reset", "-u", "--no-recurse-submodules", commit}, {"ls-files", "--stage", "-z"}} {
		// A split index or a monitor would put a file in the repository, and a sparse index leave files out.
		settings := []string{"--work-tree=" + tree, "-c", "core.splitIndex=false", "-c", "core.fsmonitor=", "-c", "core.sparseCheckout=false"}
		if entries, err = git(ctx, repository, []string{"GIT_INDEX_FILE=" + index}, slices.Concat(settings, args)...); err != nil {
			return nil, err
		}
	}
	const submodule = "160000 "
	for entry := range strings.SplitSeq(entries, "\x00") {
		entry, ok := strings.CutPrefix(entry, submodule)
		if !ok {
			continue
		}
		commit, _, _ := strings.Cut(entry, " ")
		_, path, _ := strings.Cut(entry, "\t")
		below, err := checkOut(ctx, filepath.Join(repository, path), commit, filepath.Join(tree, path), index)
		if err != nil {
			missing = append(missing, path)
		}
		for _, inner := range below {
			missing = append(missing, path+"/"+inner)
		}
	}
	return missing, nil
}

func git(ctx context.Context, dir string, settings []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), settings...)
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(string(bytes.TrimSpace(failed.Stderr)))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}
