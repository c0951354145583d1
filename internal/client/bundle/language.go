package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/base/text"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/model/runtimes"
)

const (
	node   = runtimes.Node
	python = runtimes.Python
	binary = runtimes.Binary

	nodeModules = "node_modules"
)

// language is an entry of the catalogue, as a way to read files.
type language struct{ runtimes.Runtime }

func languageNamed(name string) (language, bool) {
	runtime, known := runtimes.Named(name)
	return language{runtime}, known
}

// languagesWhere returns the names of those that a test holds for.
func languagesWhere(holds func(language) bool) []string {
	var names []string
	for _, runtime := range runtimes.All() {
		if holds(language{runtime}) {
			names = append(names, runtime.Name)
		}
	}
	return names
}

func firstLanguage(holds func(language) bool) string {
	if names := languagesWhere(holds); len(names) > 0 {
		return names[0]
	}
	return ""
}

// languageOfFile tells a script by its extension, and without one by the line that starts with "#!".
func languageOfFile(name string, decoded []byte) string {
	first, _, _ := bytes.Cut(decoded, []byte("\n"))
	var command []string
	if rest, ok := bytes.CutPrefix(first, []byte("#!")); ok && extension(name) == "" {
		command = strings.Fields(string(rest))
	}
	return firstLanguage(func(l language) bool {
		return l.owns(name) || slices.ContainsFunc(command, func(word string) bool { return slices.Contains(l.Interpreters, path.Base(word)) })
	})
}

// languageOfCommand goes by the program that a command starts, after any variables that it sets.
func languageOfCommand(command string) string {
	words := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return word == "exec" || strings.Contains(word, "=") })
	return firstLanguage(func(l language) bool {
		// Every image has a shell.
		return l.Name != binary && len(words) > 0 && slices.Contains(slices.Concat(l.Interpreters, l.Launchers), words[0])
	})
}

// isCompiled reports whether data starts as a program for Linux or macOS does.
func isCompiled(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\x7fELF")) || bytes.HasPrefix(data, []byte("\xcf\xfa\xed\xfe"))
}

// isProgram reports whether the start of a file says how to run it.
func isProgram(data []byte) bool {
	return isCompiled(data) || bytes.HasPrefix(data, []byte("#!"))
}

// programs returns those of the tree's files that say how to run them.
func (s *Source) programs(files []string) []string {
	l, _ := languageNamed(binary)
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		// To open a pipe would block.
		if slices.Contains(l.Manifests, name) || !s.isFile(name) {
			return true
		}
		file, err := s.tree.Open(name)
		if err != nil {
			return true // packing reports it
		}
		defer file.Close()
		head, _ := io.ReadAll(io.LimitReader(file, 8))
		decoded, err := text.Decode(head)
		return err != nil || !isProgram(decoded)
	})
}

func (l language) owns(name string) bool { return slices.Contains(l.Scripts, extension(name)) }

func (l language) compiles(name string) bool { return slices.Contains(l.Compiled, extension(name)) }

// scripts returns the files that could hold the entry point.
func (l language) scripts(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !l.owns(name) || slices.Contains(l.Manifests, name) })
}

// conventional returns the one of some files that has an entry point's usual name.
func (l language) conventional(files []string) string {
	for _, main := range l.Mains {
		for _, file := range files {
			if strings.EqualFold(stem(file), main) {
				return file
			}
		}
	}
	return ""
}

// inspect tells a tree's language, entry point and dependencies from its files.
func (s *Source) inspect() (err error) {
	if s.ignore, err = readRules(s.tree, s.around, s.options.Gitignore); err != nil {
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
		s.Language = languageOfCommand(s.options.Command)
	}
	if s.Language == "" {
		if s.Language, err = s.languageOfTree(files); err != nil {
			return err
		}
	}
	l, known := languageNamed(s.Language)
	if !known {
		s.keepEntrypoint()
		return nil
	}

	var declared manifest
	for _, name := range l.Manifests {
		if !slices.Contains(files, name) || s.Dependencies != "" {
			continue
		}
		if declared, err = s.readManifest(name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if declared.needsBuild {
			s.Dependencies = name
		}
	}
	switch i := slices.IndexFunc(files, l.compiles); {
	case l.RunsOn != "" && s.Dependencies == "" && i >= 0:
		s.Dependencies = files[i]
	case l.RunsOn == "" && s.Entrypoint == "" && s.options.Command == "":
		if err := s.findEntrypoint(l, declared, files); !s.keepEntrypoint() {
			return err
		}
	}
	return nil
}

// isForeign reports whether a file belongs to a language that needs a runtime or a compiler of its own.
func isForeign(name string) bool {
	return name == "pom.xml" || name == "Cargo.toml" ||
		slices.Contains([]string{".go", ".java", ".jar", ".cs", ".csproj", ".rb", ".php", ".pl", ".pm", ".rs"}, extension(name))
}

// languageOfTree tries the signs of a language, the strongest first.
func (s *Source) languageOfTree(files []string) (string, error) {
	has := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(files, name) })
	}
	foreign := slices.ContainsFunc(files, isForeign)
	for _, suggests := range []func(language) bool{
		func(l language) bool { return l.conventional(l.scripts(files)) != "" },
		func(l language) bool { return has(l.Markers) },
		func(l language) bool { return l.Name != binary && has(l.Manifests[:1]) },
		// Shell scripts are often only helpers.
		func(l language) bool { return l.Name != binary && len(l.scripts(files)) > 0 },
		func(l language) bool { return l.Name != binary && has(l.Manifests) && s.usualEntry(l) != "" },
		func(l language) bool { return len(l.scripts(files)) > 0 && !foreign },
		func(l language) bool { return slices.ContainsFunc(files, l.compiles) },
		func(l language) bool { return s.usualEntry(l) != "" && !foreign },
		func(l language) bool { return l.Name == binary && s.options.Command != "" },
		func(l language) bool { return l.Name == binary && !foreign && has(l.Manifests) },
		func(l language) bool { return l.Name == binary && !foreign && len(s.programs(files)) > 0 },
	} {
		names := languagesWhere(suggests)
		if len(names) > 1 {
			return "", advice.ChooseRuntime.Errorf("it has files for %s", strings.Join(names, " and for "))
		}
		if len(names) == 1 {
			return names[0], nil
		}
	}
	return "", nil
}
