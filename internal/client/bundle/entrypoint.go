package bundle

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"lodge.dev/lodge/internal/client/advice"
)

// findEntrypoint looks for a handler first and then for an app, so that an app's signs never move a handler's entry point.
func (s *Source) findEntrypoint(l language, declared manifest, files []string) error {
	scripts := l.scripts(files)
	s.main = cmp.Or(s.resolve(declared.main), l.conventional(scripts))
	if s.main == "" && len(scripts) == 1 && !declared.isTooling(scripts[0]) {
		s.main = scripts[0]
	}
	if s.main == "" {
		// An app may be started by one of its devDependencies.
		if declared.hasTools && declared.start != "" {
			s.Dependencies = l.Manifests[0]
		}
		// What a build makes is not there yet, or is stale. The runtime finds it.
		if declared.build != "" {
			return nil
		}
		s.main = s.findApp(l, declared, files)
	}
	if s.main == "" && len(scripts) == 1 {
		s.main = scripts[0]
	}
	switch builtProgram := l.Name == binary && s.Dependencies != "" && len(scripts) == 0; {
	case s.main != "":
		s.nameEntrypoint(l)
	case declared.start == "" && !builtProgram:
		return advice.GiveEntrypoint.Errorf("no file is plainly its entry point (it has %d %s scripts); name one %s%s",
			len(scripts), l.Name, l.Mains[0], l.Scripts[0])
	}
	return nil
}

// isTooling reports whether a script is there for the developer's tools, and not to be served.
func (m manifest) isTooling(script string) bool {
	return strings.HasPrefix(script, ".") || strings.HasSuffix(stem(script), ".config") ||
		slices.Contains([]string{"manage.py", "setup.py", "conftest.py", "gunicorn.conf.py"}, script) ||
		slices.ContainsFunc(strings.Fields(m.build), func(word string) bool { return path.Clean(word) == script })
}

func (s *Source) findApp(l language, declared manifest, files []string) string {
	if l.Name == binary {
		programs := s.programs(files)
		s.mainIsProgram = true
		return cmp.Or(l.conventional(programs), only(programs))
	}
	// The last, since what comes before it may be preloaded or a migration.
	for _, word := range slices.Backward(strings.Fields(declared.start)) {
		file := s.resolve(strings.Trim(word, `"'`))
		if l.owns(file) || l.compiles(file) {
			return file
		}
	}
	sources := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !l.compiles(name) || declared.isTooling(name) })
	return cmp.Or(s.usualEntry(l), only(sources))
}

func only(files []string) string {
	if len(files) == 1 {
		return files[0]
	}
	return ""
}

// usualEntry returns the first file at a place where the language's apps have their entry point.
func (s *Source) usualEntry(l language) string {
	for _, pattern := range l.Entries {
		matches, _ := fs.Glob(s.tree, pattern) // the catalogue's patterns are valid
		for _, name := range matches {
			isCode := l.owns(name) || l.compiles(name)
			// A second dot marks a test or a declaration, as in index.d.ts.
			if isCode && !strings.Contains(stem(name), ".") && s.isFile(name) && !s.ignore.match(name, false) {
				return name
			}
		}
	}
	return ""
}

// nameEntrypoint writes the main file in the runtime's notation.
func (s *Source) nameEntrypoint(l language) {
	main := norm.NFC.String(s.main)
	if l.Name == binary {
		s.Entrypoint = main
		return
	}
	// Runtimes read what follows a dot as the name of a function, so a file with one gets a second name.
	folder, file := path.Split(stem(main))
	module := folder + strings.ReplaceAll(file, ".", "_")
	if module != stem(main) {
		s.alias = module + extension(main)
	}
	switch {
	case l.Name == python:
		s.Entrypoint = strings.ReplaceAll(strings.TrimSuffix(module, "/__init__"), "/", ".") + ".main"
	case !strings.Contains(folder, "."):
		s.Entrypoint = module
	}
	// In a folder with a dot it can only come from package.json, which Node's runtimes read by themselves.
}

// resolve finds a file as Node does. `npm init` names a main that may not exist.
func (s *Source) resolve(declared string) string {
	if declared == "" {
		return ""
	}
	for _, suffix := range []string{"", ".js", "/index.js"} {
		if name := path.Clean(declared + suffix); s.isFile(name) {
			return name
		}
	}
	return ""
}

func (s *Source) isFile(name string) bool {
	info, err := fs.Stat(s.tree, name)
	return err == nil && info.Mode().IsRegular()
}
