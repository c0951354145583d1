package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"golang.org/x/text/unicode/norm"
)

// IgnoreFile lists what to leave out of the folder that it is in, in the notation of .gitignore.
const IgnoreFile = ".lodgeignore"

// maxIgnoreBytes bounds the patterns, each of which is tried on every file.
const maxIgnoreBytes = 256 << 10

// alwaysIgnored comes before the user's own lines, so that "!" can bring any of it back.
const alwaysIgnored = IgnoreFile + ` .lodge/ .git .hg .svn .idea/ .vscode/ .DS_Store ._* __MACOSX/ Thumbs.db desktop.ini
	.env .env.* .venv/ venv/ __pycache__/ *.pyc .*.sw? *~ .#* \#*#`

// Git matches nothing with a line that is indented, ends in a tab or starts with "./".
// Whoever writes one means the file, which may well be a secret.
var (
	padding  = regexp.MustCompile(`(?m)^[^\S\n]+|\t[^\S\n]*$`)
	dotSlash = regexp.MustCompile(`(?m)^(!?)\./`)
)

var includeLine = regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(IncludeGitignore) + ` *$`)

type rules struct {
	matcher *gitignore.Matcher
	git     *gitRules
	around  surroundings
}

// surroundings place a folder in the larger tree that it is part of, such as a project.
type surroundings struct {
	tree   fs.FS
	folder string
	omit   []string
}

// omits ignores case, as the file system may have when it read the file under that name.
func (s surroundings) omits(name string) bool {
	return slices.ContainsFunc(s.omit, func(omitted string) bool {
		return strings.EqualFold(norm.NFC.String(omitted), norm.NFC.String(path.Join(s.folder, name)))
	})
}

func defaultRules() rules {
	// Without a root, the matcher reads nothing of this machine's Git configuration.
	matcher := gitignore.New("")
	matcher.AddPatterns([]byte(strings.Join(strings.Fields(alwaysIgnored), "\n")), "")
	return rules{matcher: matcher, git: &gitRules{matcher: gitignore.New(""), entered: map[string]bool{}}}
}

func readRules(tree fs.FS, around surroundings, obeyGit bool) (rules, error) {
	r := defaultRules()
	r.git.obeyed, r.around = obeyGit, around
	if err := r.git.descend(around); err != nil {
		return r, err
	}
	lines, err := readText(tree, IgnoreFile, "")
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w", IgnoreFile, err)
	}
	if len(lines) > maxIgnoreBytes {
		return r, fmt.Errorf("%s is more than %d KiB", IgnoreFile, maxIgnoreBytes>>10)
	}
	lines = dotSlash.ReplaceAll(padding.ReplaceAll(lines, nil), []byte("$1/"))
	r.git.obeyed = obeyGit || includeLine.Match(lines)
	r.matcher.AddPatterns(norm.NFC.Bytes(lines), "")
	if faults := r.matcher.Errors(); len(faults) > 0 {
		return r, fmt.Errorf("%s: line %d: %q is not a valid pattern", IgnoreFile, faults[0].Line, faults[0].Pattern)
	}
	return r, nil
}

// match says whether a path is left out.
func (r rules) match(name string, folder bool) bool {
	name = norm.NFC.String(name)
	leftOutByGit := r.git.obeyed && r.git.lists(name, folder) && !r.wanted(name, folder)
	return leftOutByGit || r.around.omits(name) || r.matcher.MatchPath(name, folder)
}
