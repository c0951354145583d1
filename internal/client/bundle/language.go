package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"lodge.dev/lodge/internal/client/advice"
)

// The languages, by their keys in a Tenant's status.runtimes.
const (
	node   = "node"
	python = "python"
	binary = "binary"

	nodeModules = "node_modules"
)

type language struct {
	name       string
	extensions []string
	// interpreters are told from a script's first line.
	interpreters []string
	// mains are the stems that an entry point goes by, best first.
	mains []string
	// manifest says what a build must do.
	manifest string
}

func languages() []language {
	return []language{
		{node, []string{".js", ".mjs", ".cjs"}, []string{"node"}, []string{"index", "main", "handler"}, "package.json"},
		{python, []string{".py"}, []string{"python", "python3"}, []string{"main", "handler", "app"}, "requirements.txt"},
		{binary, []string{".sh"}, []string{"sh", "bash", "dash"}, []string{"main", "handler", "index"}, "build.sh"},
	}
}

func languageNamed(name string) (language, bool) {
	for _, l := range languages() {
		if l.name == name {
			return l, true
		}
	}
	return language{}, false
}

// languageOfFile goes by the extension, and without one by the line that starts with "#!".
func languageOfFile(name string, decoded []byte) string {
	first, _, _ := bytes.Cut(decoded, []byte("\n"))
	var command []string
	if rest, ok := bytes.CutPrefix(first, []byte("#!")); ok && extension(name) == "" {
		command = strings.Fields(string(rest))
	}
	for _, l := range languages() {
		if l.owns(name) || slices.ContainsFunc(command, func(word string) bool { return slices.Contains(l.interpreters, path.Base(word)) }) {
			return l.name
		}
	}
	return ""
}

func (l language) owns(name string) bool { return slices.Contains(l.extensions, extension(name)) }

// scripts returns the files that could hold the entry point.
func (l language) scripts(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !l.owns(name) || name == l.manifest })
}

// conventional returns the script that has an entry point's usual name.
func (l language) conventional(files []string) string {
	for _, main := range l.mains {
		for _, script := range l.scripts(files) {
			if strings.EqualFold(stem(script), main) {
				return script
			}
		}
	}
	return ""
}

// inspect tells a tree's language, entry point and dependencies from the files at its top.
func (s *Source) inspect() (err error) {
	if s.ignore, err = readRules(s.tree); err != nil {
		return err
	}
	entries, err := s.entries(".")
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return errors.New("it is empty, or all that it holds is ignored")
	}
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, entry.Name())
		}
	}
	if s.Language == "" {
		if s.Language, err = languageOfTree(files); err != nil {
			return err
		}
	}
	l, known := languageNamed(s.Language)
	if !known {
		return nil
	}

	var declared string
	if slices.Contains(files, l.manifest) {
		if declared, err = s.readManifest(l); err != nil {
			return fmt.Errorf("%s: %w", l.manifest, err)
		}
	}
	if s.Entrypoint != "" {
		return nil
	}
	return s.findEntrypoint(l, declared, files)
}

// isForeign reports whether a file is code in one of the other languages that Fission has runtimes for.
func isForeign(name string) bool {
	return name == "pom.xml" || name == "Cargo.toml" ||
		slices.Contains([]string{".go", ".java", ".jar", ".cs", ".csproj", ".rb", ".php", ".pl", ".pm", ".rs"}, extension(name))
}

func languageOfTree(files []string) (string, error) {
	for _, suggests := range []func(language) bool{
		func(l language) bool { return l.conventional(files) != "" },
		func(l language) bool { return l.name != binary && slices.Contains(files, l.manifest) },
		// Shell scripts are often only helpers.
		func(l language) bool { return l.name != binary && len(l.scripts(files)) > 0 },
		func(l language) bool { return len(l.scripts(files)) > 0 && !slices.ContainsFunc(files, isForeign) },
	} {
		var names []string
		for _, l := range languages() {
			if suggests(l) {
				names = append(names, l.name)
			}
		}
		if len(names) > 1 {
			return "", advice.ChooseRuntime.Errorf("it has files for %s", strings.Join(names, " and for "))
		}
		if len(names) == 1 {
			return names[0], nil
		}
	}
	return "", nil
}

// readManifest notes whether a build is needed, and returns the main file that the manifest declares.
func (s *Source) readManifest(l language) (main string, err error) {
	data, err := readText(s.tree, l.manifest, l.name)
	if err != nil {
		return "", err
	}
	needed := false
	if l.name == node {
		var manifest struct {
			Main                               string
			Dependencies, OptionalDependencies map[string]string
		}
		if err := json.Unmarshal(data, &manifest); err != nil {
			return "", fmt.Errorf("it is not valid: %w", err)
		}
		main, needed = manifest.Main, len(manifest.Dependencies)+len(manifest.OptionalDependencies) > 0
	} else {
		for line := range strings.Lines(string(data)) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				needed = true
			}
		}
	}
	if needed {
		s.Dependencies = l.manifest
	}
	return main, nil
}

func (s *Source) findEntrypoint(l language, declared string, files []string) error {
	scripts := l.scripts(files)
	if s.main = s.resolve(declared); s.main == "" {
		s.main = l.conventional(files)
	}
	if s.main == "" && len(scripts) == 1 {
		s.main = scripts[0]
	}
	if s.main == "" {
		return advice.GiveEntrypoint.Errorf("no file is plainly its entry point (it has %d %s scripts); name one %s%s",
			len(scripts), l.name, l.mains[0], l.extensions[0])
	}

	main := norm.NFC.String(s.main)
	if l.name == binary {
		s.Entrypoint = main
		return nil
	}
	// Runtimes read what follows a dot as the name of a function, so a file with one gets a second name.
	folder, file := path.Split(stem(main))
	module := folder + strings.ReplaceAll(file, ".", "_")
	if module != stem(main) {
		s.alias = module + extension(main)
	}
	switch {
	case l.name == python:
		s.Entrypoint = module + ".main"
	case !strings.Contains(folder, "."):
		s.Entrypoint = module
	}
	// In a folder with a dot it can only be package.json's main, which Node's runtimes find by themselves.
	return nil
}

// resolve finds package.json's main as Node does. `npm init` names one that may not exist.
func (s *Source) resolve(declared string) string {
	if declared == "" {
		return ""
	}
	for _, suffix := range []string{"", ".js", "/index.js"} {
		name := path.Clean(declared + suffix)
		if info, err := fs.Stat(s.tree, name); err == nil && !info.IsDir() {
			return name
		}
	}
	return ""
}
