package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

func isTypeScript(name string) bool {
	l, _ := languageNamed(node)
	return l.compiles(name) && !strings.HasSuffix(stem(name), ".d") && !slices.Contains(strings.Split(name, "/"), nodeModules)
}

// compileFile returns the JavaScript of a function that is one TypeScript file.
func compileFile(name string, source []byte) ([]byte, error) {
	c := compiler{read: func(string) ([]byte, error) { return source, nil }, files: []string{name}, alone: true}
	scripts, _, err := c.compileAll(name)
	return scripts[name].code, err
}

// addJavaScript puts each TypeScript file's JavaScript beside it, if the entry point is in one.
// So the code finds its other files where it left them, and functions can share a source.
func (s *Source) addJavaScript(members map[string]member, forBuild bool) (warnings []string, err error) {
	if s.Language != node || s.options.Command != "" {
		return nil, nil
	}
	entry := s.typeScriptEntry(members, forBuild)
	if entry == "" {
		return nil, nil
	}
	c := compiler{
		files:  slices.Sorted(maps.Keys(members)),
		read:   func(name string) ([]byte, error) { return readText(s.tree, members[name].name, node) },
		config: tsconfig{options: map[string]json.RawMessage{}},
	}
	if err := c.config.read(s.tree, "tsconfig.json", 0); err != nil {
		return nil, err
	}
	if c.isModule, err = declaresModules(s.tree); err != nil {
		return nil, err
	}
	scripts, warnings, err := c.compileAll(entry)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		// The runtime would prefer what an earlier tsc has left to a .mjs.
		if extension(name) == ".ts" {
			delete(members, stem(name)+".js")
		}
		members[scripts[name].name] = member{name: scripts[name].name, made: scripts[name].code}
	}
	if string(c.config.options["emitDecoratorMetadata"]) == "true" {
		warnings = append(warnings, `tsconfig.json: emitDecoratorMetadata has no effect unless package.json has a "build" script that runs tsc`)
	}
	return warnings, nil
}

// typeScriptEntry returns the file that the function starts from, if it is TypeScript that no build compiles.
func (s *Source) typeScriptEntry(members map[string]member, forBuild bool) string {
	l, _ := languageNamed(node)
	// A fault of the manifest was reported when the source was opened.
	declared, _ := s.readManifest(l.Manifests[0])
	var candidates []string
	switch {
	case s.main != "":
		candidates = []string{s.main}
	case s.Entrypoint != "":
		for _, ext := range slices.Concat(l.Scripts, l.Compiled) {
			candidates = append(candidates, stem(s.Entrypoint)+ext)
		}
		candidates = slices.Insert(candidates, 0, s.Entrypoint)
	default:
		candidates = slices.DeleteFunc(strings.Fields(declared.start), func(word string) bool { return !isTypeScript(word) })
		if !forBuild {
			candidates = append(candidates, s.usualEntry(l))
		}
	}
	for _, name := range candidates {
		name = norm.NFC.String(path.Clean(name))
		if _, packed := members[name]; !packed {
			continue
		}
		if isTypeScript(name) {
			return name
		}
		break
	}
	return ""
}

// declaresModules reports whether node reads the tree's .js files as ES modules.
func declaresModules(tree fs.FS) (bool, error) {
	data, err := readText(tree, "package.json", node)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var file struct{ Type string }
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		return false, fmt.Errorf("package.json: %w", err)
	}
	return file.Type == "module", nil
}
