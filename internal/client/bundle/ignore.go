package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// IgnoreFile lists what to leave out of the folder that it is in, in the notation of .gitignore.
const IgnoreFile = ".lodgeignore"

// alwaysIgnored comes before the user's own lines, so that "!" can bring any of it back.
const alwaysIgnored = IgnoreFile + ` .lodge/ .git .hg .svn .idea/ .vscode/ .DS_Store ._* __MACOSX/ Thumbs.db desktop.ini
	.env .env.* .venv/ venv/ __pycache__/ *.pyc .*.sw? *~ .#* \#*#`

type rule struct {
	segments            []string
	negated, folderOnly bool
}

// rules are applied in order; the last one that matches decides.
type rules []rule

func defaultRules() rules {
	defaults, _ := parseRules(strings.Join(strings.Fields(alwaysIgnored), "\n")) // a test proves that they parse
	return defaults
}

func readRules(tree fs.FS) (rules, error) {
	data, err := fs.ReadFile(tree, IgnoreFile)
	if errors.Is(err, fs.ErrNotExist) {
		return defaultRules(), nil
	}
	if err == nil {
		data, err = plainText(data, "")
	}
	var own rules
	if err == nil {
		own, err = parseRules(string(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", IgnoreFile, err)
	}
	return append(defaultRules(), own...), nil
}

func parseRules(text string) (rules, error) {
	var parsed rules
	for i, line := range strings.Split(norm.NFC.String(text), "\n") {
		pattern := strings.TrimSpace(line)
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		var r rule
		pattern, r.negated = strings.CutPrefix(pattern, "!")
		pattern, r.folderOnly = strings.CutSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		for segment := range strings.SplitSeq(strings.ReplaceAll(pattern, "[!", "[^"), "/") {
			if _, err := path.Match(segment, ""); err != nil {
				return nil, fmt.Errorf("line %d: %q is not a valid pattern", i+1, line)
			}
			r.segments = append(r.segments, segment)
		}
		parsed = append(parsed, r)
	}
	return parsed, nil
}

// match says whether a path is left out. As in Git, the caller does not look inside a folder that is.
func (rs rules) match(name string, folder bool) bool {
	segments := strings.Split(norm.NFC.String(name), "/")
	ignored := false
	for _, r := range rs {
		if (folder || !r.folderOnly) && matchSegments(r.segments, segments) {
			ignored = !r.negated
		}
	}
	return ignored
}

func matchSegments(pattern, name []string) bool {
	switch {
	case len(pattern) == 0 || len(name) == 0:
		return len(pattern) == len(name)
	case pattern[0] == "**":
		return len(pattern) == 1 || matchSegments(pattern[1:], name) || matchSegments(pattern, name[1:])
	default:
		ok, _ := path.Match(pattern[0], name[0]) // checked when it was parsed
		return ok && matchSegments(pattern[1:], name[1:])
	}
}
