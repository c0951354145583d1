package bundle

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// UsualName returns what a function of one file is called in a language, or "" for one that Lodge does not know.
func UsualName(name string) string {
	switch l, known := languageNamed(name); {
	case !known:
		return ""
	case l.RunsOn != "":
		return "main" + l.Compiled[0]
	default:
		return l.Mains[0] + l.Scripts[0]
	}
}

// keepEntrypoint puts [Options.Earlier] in place of the entry point that was worked out, and reports whether it has.
func (s *Source) keepEntrypoint() bool {
	earlier := s.options.Earlier
	settled := s.options.Entrypoint != "" || s.options.Command != ""
	if settled || earlier == "" || earlier == s.Entrypoint || !s.holds(earlier) {
		return false
	}
	s.Entrypoint, s.main, s.alias = earlier, "", ""
	if s.Language == binary {
		s.main, s.mainIsProgram = earlier, true
	}
	return true
}

// holds reports whether the code has the file that an entry point names or, if it is one file, the function.
func (s *Source) holds(entrypoint string) bool {
	l, known := languageNamed(s.Language)
	module, function := stem(entrypoint), strings.TrimPrefix(path.Ext(entrypoint), ".")
	if s.Language == python {
		// It is module.function, module:app, or a function of main.
		cut := strings.LastIndexAny(entrypoint, ".:")
		module, function = cmp.Or(entrypoint[:max(cut, 0)], "main"), strings.TrimSuffix(entrypoint[cut+1:], "()")
	}
	names := func(script []byte) bool {
		found, _ := regexp.Match(`\b`+regexp.QuoteMeta(function)+`\b`, script) // the pattern is quoted
		return found
	}
	switch {
	case !known:
		// Only its own runtime could tell.
		return true
	case s.Language != node && s.Language != python:
		return s.tree != nil && s.isFile(entrypoint)
	case s.tree == nil:
		isDefault := function == "" || s.Language == python && function == "main"
		return names(s.file) && !isDefault && !l.owns(entrypoint)
	case s.Language == python && function == entrypoint:
		// A bare word may as well be left from another language.
		script, _ := readFile(s.tree, "main.py") // without the file, nothing is named
		return names(script)
	case s.Language == python:
		module = strings.ReplaceAll(module, ".", "/")
		return s.isFile(module+".py") || s.isFile(module+"/__init__.py")
	default:
		return s.isFile(entrypoint) || slices.ContainsFunc(slices.Concat(l.Scripts, l.Compiled), func(ext string) bool {
			return s.isFile(path.Clean(module + ext))
		})
	}
}
