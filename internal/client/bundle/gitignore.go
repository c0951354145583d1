package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"golang.org/x/text/unicode/norm"
)

// IncludeGitignore is the line of an [IgnoreFile] that also leaves out what .gitignore files list.
const IncludeGitignore = "#!include:.gitignore"

// maxNamed bounds the files that a warning names.
const maxNamed = 10

// gitRules are the patterns of the .gitignore files in the folders that have been entered.
type gitRules struct {
	matcher *gitignore.Matcher
	// obeyed is false where they only give a warning.
	obeyed  bool
	entered map[string]bool
	size    int
	// base is the source's folder among the patterns, which may come from above it.
	base string
}

// descend takes in the .gitignore files above a source. They do not count if they list the source itself, like a build's output.
func (g *gitRules) descend(around surroundings) error {
	if around.folder == "" || around.folder == "." {
		return nil
	}
	folder := "."
	for part := range strings.SplitSeq(around.folder, "/") {
		if err := g.enter(around.tree, folder); err != nil {
			return err
		}
		if folder = path.Join(folder, part); g.lists(folder, true) {
			g.matcher = gitignore.New("")
		}
	}
	g.base = around.folder
	clear(g.entered)
	return nil
}

func (g *gitRules) lists(name string, folder bool) bool {
	return g.matcher.MatchPath(norm.NFC.String(path.Join(g.base, name)), folder)
}

func (g *gitRules) enter(tree fs.FS, folder string) error {
	vendored := slices.Contains(strings.Split(folder, "/"), nodeModules)
	if g.entered[folder] || vendored {
		return nil
	}
	g.entered[folder] = true
	name := path.Join(folder, ".gitignore")
	if info, err := fs.Stat(tree, name); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // the walk reports what it cannot pack
	}
	lines, err := readText(tree, name, "")
	if g.size += len(lines); g.size > maxIgnoreBytes {
		err = errors.Join(err, fmt.Errorf("the .gitignore files are more than %d KiB", maxIgnoreBytes>>10))
	}
	if err == nil {
		g.matcher.AddPatterns(norm.NFC.Bytes(lines), strings.TrimPrefix(norm.NFC.String(path.Join("/", g.base, folder)), "/"))
	} else if g.obeyed {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// gitignored returns a warning about the packed files that Git leaves out, if there are any.
func (r rules) gitignored(packed []string) []string {
	var names []string
	for _, name := range packed {
		// Dependencies that are packed are there on purpose, and so is what a line with "!" brings back.
		if strings.HasPrefix(name, nodeModules+"/") || !r.git.lists(name, false) || r.wanted(name, false) {
			continue
		}
		for folder := path.Dir(name); folder != "." && r.git.lists(folder, true); folder = path.Dir(folder) {
			name = folder + "/"
		}
		names = append(names, name)
	}
	if names = slices.Compact(names); len(names) == 0 {
		return nil
	}
	list := fmt.Sprintf("%q", names[0])
	for _, name := range names[1:min(len(names), maxNamed)] {
		list += fmt.Sprintf(", %q", name)
	}
	if len(names) > maxNamed {
		list += fmt.Sprintf(" and %d more", len(names)-maxNamed)
	}
	return []string{fmt.Sprintf("packed although .gitignore lists them: %s; to leave them out, put the line %s in %s", list, IncludeGitignore, IgnoreFile)}
}

// wanted reports whether the ignore file asks for a path, or for a folder above it, with "!".
func (r rules) wanted(name string, folder bool) bool {
	for ; name != "."; name, folder = path.Dir(name), true {
		asked := name
		if folder {
			asked += "/"
		}
		if r.matcher.MatchDetail(asked).Negate {
			return true
		}
	}
	return false
}
