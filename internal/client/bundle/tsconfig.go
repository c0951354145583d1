package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxExtends also ends a chain of tsconfig files that forms a loop.
const maxExtends = 8

// tsconfig is what a tsconfig.json and the files that it extends say.
type tsconfig struct {
	options map[string]json.RawMessage
	// baseURL and pathsFolder are relative to the tree. baseURL is empty if it is not set.
	baseURL, pathsFolder string
	paths                map[string][]string
	files                int
}

// read adds a file's settings, if the tree has it. One that a dependency would bring is not there yet.
func (c *tsconfig) read(tree fs.FS, name string, depth int) error {
	data, err := readText(tree, name, node)
	if errors.Is(err, fs.ErrNotExist) || !fs.ValidPath(name) {
		return nil
	}
	if c.files++; depth > maxExtends || c.files > maxExtends*maxExtends {
		err = errors.New("it extends itself, or too many others")
	}
	var file struct {
		Extends         any
		CompilerOptions map[string]json.RawMessage
	}
	var lookup struct {
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}
	if err == nil {
		data, err = hujson.Standardize(append(data, '\n'))
	}
	if err == nil {
		err = errors.Join(json.Unmarshal(data, &file), json.Unmarshal(data, &lookup))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}

	parents, isList := file.Extends.([]any)
	if !isList {
		parents = []any{file.Extends}
	}
	for _, parent := range parents {
		if parent, _ := parent.(string); strings.HasPrefix(parent, ".") {
			if err := c.read(tree, path.Join(path.Dir(name), strings.TrimSuffix(parent, ".json")+".json"), depth+1); err != nil {
				return err
			}
		}
	}
	maps.Copy(c.options, file.CompilerOptions)
	if base := lookup.CompilerOptions.BaseURL; base != "" {
		c.baseURL = path.Join(path.Dir(name), base)
	}
	if paths := lookup.CompilerOptions.Paths; paths != nil {
		c.paths, c.pathsFolder = paths, path.Dir(name)
	}
	return nil
}

// aliases returns the places in the tree that an import such as "@/db" may stand for, best first.
func (c *tsconfig) aliases(specifier string) []string {
	folder := cmp.Or(c.baseURL, c.pathsFolder)
	var places []string
	// In reverse, a longer prefix comes before a shorter one.
	for _, pattern := range slices.Backward(slices.Sorted(maps.Keys(c.paths))) {
		prefix, suffix, isOpen := strings.Cut(pattern, "*")
		rest, hasPrefix := strings.CutPrefix(specifier, prefix)
		rest, hasSuffix := strings.CutSuffix(rest, suffix)
		fits := isOpen || rest == ""
		if !hasPrefix || !hasSuffix || !fits {
			continue
		}
		for _, target := range c.paths[pattern] {
			places = append(places, path.Join(folder, strings.Replace(target, "*", rest, 1)))
		}
	}
	if c.baseURL != "" {
		places = append(places, path.Join(c.baseURL, specifier))
	}
	return places
}

// raw returns the settings for esbuild, which is to look nothing up on this machine.
func (c *tsconfig) raw() string {
	options := maps.Clone(c.options)
	delete(options, "baseUrl")
	delete(options, "paths")
	data, _ := json.Marshal(map[string]any{"compilerOptions": options}) // they were read as JSON
	return string(data)
}
