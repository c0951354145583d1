package project

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/model/runtimes"
)

// starters has a folder for each runtime. Each file ends in .txt, so that no tool takes it for Lodge's own code.
//
//go:embed starters
var starters embed.FS

const firstFile = `# "lodge deploy" applies this file, and "lodge schema" describes all that it can hold.
name: %[1]s
functions:
  %[1]s:
    source: .
%[2]s    routes:
      - /*
    # variables:
    #   GREETING: Hello
    #   API_KEY: {secret: keys} # see "lodge secret set --help"
    # schedules:
    #   - "0 3 * * *"

# "lodge deploy --stage staging" then deploys a second copy, under /staging.
# stages:
#   staging:
`

var plainWord = regexp.MustCompile(`^[a-z][a-z0-9._-]*$`)

// File is one that a new project needs.
type File struct {
	Name string
	Data []byte
}

// Init returns the files that make a project of a folder: lodge.yaml, and before it a starter if the folder has no code.
func Init(tree fs.FS, name string, opts bundle.Options) ([]File, error) {
	if _, err := fs.Lstat(tree, FileName); err == nil {
		return nil, fmt.Errorf("%s exists already", FileName)
	}
	if err := checkName("project", name); err != nil {
		return nil, err
	}
	if _, known := runtimes.Named(opts.Language); opts.Language != "" && !known {
		return nil, fmt.Errorf("there is no runtime %q; %s", opts.Language, suggestion(opts.Language, runtimes.Names()))
	}
	entries, err := fs.ReadDir(tree, ".")
	if err != nil {
		return nil, err
	}
	var files []File
	if slices.ContainsFunc(entries, mayBeCode) {
		opts.Language, err = languageOf(tree, opts)
	} else {
		opts.Language = cmp.Or(opts.Language, runtimes.Node)
		files, err = starter(opts)
	}
	if err != nil {
		return nil, err
	}
	var keys strings.Builder
	for _, pair := range [][2]string{{"runtime", opts.Language}, {"entry", opts.Entrypoint}, {"command", opts.Command}} {
		if pair[1] != "" {
			fmt.Fprintf(&keys, "    %s: %s\n", pair[0], spell(pair[1]))
		}
	}
	return append(files, File{FileName, fmt.Appendf(nil, firstFile, spell(name), &keys)}), nil
}

// spell quotes text unless it is a plain word. Go's escapes are YAML's too.
func spell(text string) string {
	if plainWord.MatchString(text) && !slices.Contains([]string{"null", "true", "false"}, text) {
		return text
	}
	return strconv.Quote(text)
}

// mayBeCode is false for what a new repository starts with.
func mayBeCode(entry fs.DirEntry) bool {
	name := strings.ToUpper(entry.Name())
	return !slices.ContainsFunc([]string{".", "README", "LICENSE"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// languageOf looks at an app as a deploy will, so that what cannot work is refused now.
func languageOf(tree fs.FS, opts bundle.Options) (string, error) {
	opts.Gitignore = true
	source, err := bundle.Open(bundle.Input{FS: tree, Path: ".", Options: opts})
	if err != nil {
		return "", fmt.Errorf("the folder: %w", err)
	}
	defer source.Close()
	if source.Language == "" {
		return "", advice.ChooseRuntime.Errorf("the folder has files, but none that tells its language")
	}
	return source.Language, nil
}

// Starter returns the text of a language's smallest function as one file, if it has one.
func Starter(language string) (text string, ok bool) {
	files, _ := starter(bundle.Options{Language: language}) // without a starter there are no files
	for _, file := range files {
		if file.Name == bundle.UsualName(language) {
			return string(file.Data), true
		}
	}
	return "", false
}

func starter(opts bundle.Options) ([]File, error) {
	if opts.Command != "" || opts.Entrypoint != "" {
		return nil, errors.New("the folder has no code for a command or an entry point to start")
	}
	folder := path.Join("starters", opts.Language)
	entries, err := starters.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("there is no starter for %s", opts.Language)
	}
	var files []File
	for _, entry := range entries {
		data, err := starters.ReadFile(path.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, File{strings.TrimSuffix(entry.Name(), ".txt"), data})
	}
	return files, nil
}
