package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

const (
	maxCompileErrors = 5
	// esmPrelude lets an ES module call require, as TypeScript's own runners do.
	esmPrelude = `import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);`
)

var errGlob = errors.New("it puts a relative path together inside import() or require(); put the path in a variable, and import that")

// compiler translates TypeScript file by file, and checks no types. It answers
// every import itself, so that esbuild reads nothing of this machine.
type compiler struct {
	// files are sorted, and read returns one as plain text.
	files  []string
	read   func(name string) ([]byte, error)
	config tsconfig
	// isModule is package.json's "type": "module". Without it, .ts becomes CommonJS, or .mjs if forcesModules.
	isModule, forcesModules bool
	// alone is set for a file that is deployed without its folder.
	alone bool
}

// script is the result for one file.
type script struct {
	name    string
	code    []byte
	imports []string
	// needsModule is set if CommonJS cannot express it.
	needsModule bool
	err         error
}

// compileAll returns the scripts by their sources' names. A fault in a file that entry does not import is only a warning.
func (c compiler) compileAll(entry string) (scripts map[string]script, warnings []string, err error) {
	scripts = map[string]script{}
	for queue := []string{entry}; len(queue) > 0; queue = queue[1:] {
		if _, done := scripts[queue[0]]; done {
			continue
		}
		s := c.compile(queue[0])
		if s.needsModule && !c.forcesModules {
			c.forcesModules = true
			return c.compileAll(entry)
		}
		if s.err != nil {
			return nil, nil, s.err
		}
		scripts[queue[0]] = s
		queue = append(queue, s.imports...)
	}
	for _, name := range c.files {
		if _, done := scripts[name]; done || !isTypeScript(name) {
			continue
		}
		if s := c.compile(name); s.err == nil {
			scripts[name] = s
		} else if len(warnings) < maxCompileErrors {
			warnings = append(warnings, fmt.Sprintf("not compiled: %v", s.err))
		}
	}
	return scripts, warnings, nil
}

// output returns the name and format of a file's JavaScript.
func (c compiler) output(name string) (string, esbuild.Format) {
	switch ext := extension(name); {
	case ext == ".cts":
		return stem(name) + ".cjs", esbuild.FormatCommonJS
	case ext == ".mts", c.forcesModules && !c.isModule:
		return stem(name) + ".mjs", esbuild.FormatESModule
	case c.isModule:
		return stem(name) + ".js", esbuild.FormatESModule
	}
	return stem(name) + ".js", esbuild.FormatCommonJS
}

func (c compiler) compile(name string) (s script) {
	source, err := c.read(name)
	if err != nil {
		return script{err: fmt.Errorf("%s: %w", name, err)}
	}
	// esbuild would open the file that such a comment names. Only the last one counts.
	if bytes.Contains(source, []byte("sourceMappingURL")) {
		source = slices.Concat(source, []byte("\n//# sourceMappingURL=none:\n"))
	}
	options := esbuild.BuildOptions{
		Stdin:       &esbuild.StdinOptions{Contents: string(source), Sourcefile: path.Base(name), Loader: esbuild.LoaderTS},
		Bundle:      true,
		TreeShaking: esbuild.TreeShakingFalse,
		Platform:    esbuild.PlatformNode,
		Engines:     []esbuild.Engine{{Name: esbuild.EngineNode, Version: "20.11"}},
		TsconfigRaw: c.config.raw(),
		// Stack traces then name the line of the TypeScript.
		Sourcemap:      esbuild.SourceMapInline,
		SourcesContent: esbuild.SourcesContentExclude,
		Plugins:        []esbuild.Plugin{c.imports(name, &s.imports)},
	}
	if extension(name) == ".tsx" {
		options.Stdin.Loader = esbuild.LoaderTSX
	}
	if s.name, options.Format = c.output(name); options.Format == esbuild.FormatESModule {
		options.Banner = map[string]string{"js": esmPrelude}
		options.Define = map[string]string{"__dirname": "import.meta.dirname", "__filename": "import.meta.filename"}
	}

	result := esbuild.Build(options)
	if slices.ContainsFunc(slices.Concat(result.Errors, result.Warnings), aboutGlob) {
		return script{err: fmt.Errorf("%s: %w", name, errGlob)}
	}
	s.needsModule = slices.ContainsFunc(slices.Concat(result.Errors, result.Warnings), func(m esbuild.Message) bool {
		return m.ID == "empty-import-meta" || strings.HasPrefix(m.Text, "Top-level await")
	})
	for _, m := range result.Errors[:min(len(result.Errors), maxCompileErrors)] {
		place := name
		if m.Location != nil {
			if imported, ok := strings.CutPrefix(m.Location.File, "json:"); ok {
				place = imported
			}
			place = fmt.Sprintf("%s:%d:%d", place, m.Location.Line, m.Location.Column+1)
		}
		s.err = errors.Join(s.err, fmt.Errorf("%s: %s", place, m.Text))
	}
	if s.err == nil {
		s.code = result.OutputFiles[0].Contents
	}
	slices.Sort(s.imports)
	return s
}

// imports spells a file's imports as node needs them, and notes those that are TypeScript. JSON is copied in.
func (c compiler) imports(importer string, found *[]string) esbuild.Plugin {
	var mu sync.Mutex
	resolve := func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
		isRelative := strings.HasPrefix(args.Path, ".")
		places := c.config.aliases(args.Path)
		if isRelative {
			places = []string{path.Join(path.Dir(importer), args.Path)}
		}
		file := c.find(places)
		isMissing := file == "" && isRelative && args.Kind == esbuild.ResolveJSImportStatement
		switch {
		case isMissing && c.alone:
			return esbuild.OnResolveResult{}, fmt.Errorf("%q is another file; deploy the folder that has both", args.Path)
		case isMissing:
			return esbuild.OnResolveResult{}, fmt.Errorf("there is no file for %q, or it is ignored", args.Path)
		case file == "":
			return esbuild.OnResolveResult{Path: args.Path, External: true}, nil
		case extension(file) == ".json":
			return esbuild.OnResolveResult{Path: file, Namespace: "json"}, nil
		case isTypeScript(file):
			mu.Lock()
			defer mu.Unlock()
			*found = append(*found, file)
			file, _ = c.output(file)
		}
		relative, err := filepath.Rel(path.Dir(importer), file)
		return esbuild.OnResolveResult{Path: "./" + filepath.ToSlash(relative), External: true}, err
	}
	load := func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
		data, err := c.read(args.Path)
		return esbuild.OnLoadResult{Contents: new(string(data)), Loader: esbuild.LoaderJSON}, err
	}
	return esbuild.Plugin{Name: "lodge", Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: ".*"}, resolve)
		build.OnLoad(esbuild.OnLoadOptions{Filter: ".*", Namespace: "json"}, load)
		build.OnLoad(esbuild.OnLoadOptions{Filter: ".*", Namespace: "file"}, func(esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			return esbuild.OnLoadResult{}, errGlob
		})
	}}
}

// aboutGlob finds the traces of an import such as `./${name}.js`, which esbuild looks up on this machine without asking a plugin.
func aboutGlob(m esbuild.Message) bool {
	return m.ID == "empty-glob" || m.Text == errGlob.Error() || strings.HasPrefix(m.Text, "Could not resolve ")
}

// find returns the first file that one of places names, as TypeScript reads an import: "./db.js" may be db.ts.
func (c compiler) find(places []string) string {
	for _, place := range places {
		var names []string
		if before, ok := strings.CutSuffix(place, "js"); ok {
			names = []string{before + "ts", before + "tsx"}
		}
		names = append(names, place)
		for _, base := range []string{place, path.Join(place, "index")} {
			names = append(names, base+".ts", base+".tsx", base+".js", base+".json")
		}
		for _, name := range names {
			if _, ok := slices.BinarySearch(c.files, name); ok {
				return name
			}
		}
	}
	return ""
}
