// Package bundle turns a user's file, folder or zip into a function's code.
//
// The same content gives the same bytes, whatever its timestamps, owners, line
// ends or byte order marks, which is how a deploy knows that nothing changed.
package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// What a bundle may hold before it is packed.
const (
	maxBytes = 512 << 20
	maxFiles = 50_000
	// maxDepth also ends a walk through links that form a loop.
	maxDepth = 32
)

// Options override what the files suggest.
type Options struct {
	Language string
	// Entrypoint is in the runtime's own notation.
	Entrypoint string
}

// Source is code on disk that has been looked at. Close it after use.
type Source struct {
	// Name is the file's or folder's as a DNS label, or empty if nothing is left of it.
	Name string
	// Language is empty if it is none that Lodge knows.
	Language   string
	Entrypoint string
	// Dependencies names the file that calls for a build, if there is one.
	Dependencies string

	// A source is either one file's bytes or a tree.
	file []byte
	tree fs.FS
	// main is the tree's file that the entry point is in, if that is known.
	main string
	// alias is a second name for main, if its own will not do.
	alias  string
	ignore rules
	close  func() error
}

// Code is a packed source.
type Code struct {
	// Data is one file as it is, or a zip.
	Data  []byte
	Files int
	// Warnings name files that may not do what their author meant.
	Warnings []string
}

// Open looks at a file, a folder or a zip.
func Open(path string, opts Options) (*Source, error) {
	if _, known := languageNamed(opts.Language); opts.Language != "" && !known {
		return nil, fmt.Errorf("unknown runtime %q; give node, python or binary, or name an Environment with --env", opts.Language)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %q", path)
	}
	if err != nil {
		return nil, err
	}

	base := filepath.Base(absolute)
	s := &Source{Name: Label(stem(base)), Language: opts.Language, Entrypoint: opts.Entrypoint, close: func() error { return nil }}
	switch {
	case info.IsDir():
		s.Name = Label(base)
		err = s.openFolder(path)
	case !info.Mode().IsRegular():
		err = errors.New("it is neither a file nor a folder")
	case extension(base) == ".zip":
		err = s.openZip(path)
	default:
		err = s.openFile(path, info.Size())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, nil
}

// Close releases the folder or zip.
func (s *Source) Close() error { return s.close() }

func (s *Source) openFile(path string, size int64) error {
	if size > maxBytes {
		return errTooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if s.Language == "" {
		s.Language = languageOfFile(path, data)
	}
	if s.Language != "" {
		if data, err = plainText(data, s.Language); err != nil {
			return err
		}
	}
	if len(strings.TrimSpace(string(data))) == 0 {
		return errors.New("the file is empty")
	}
	// Node reads a bare word as a file's name, and a single file has none.
	if s.Language == node && s.Entrypoint != "" && !strings.Contains(s.Entrypoint, ".") {
		s.Entrypoint = "index." + s.Entrypoint
	}
	s.file = data
	return nil
}

func (s *Source) openFolder(path string) error {
	// A root follows no link out of the folder, so nothing else on the machine is shipped by mistake.
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	s.tree, s.close = root.FS(), root.Close
	return s.inspect()
}

func (s *Source) openZip(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	s.tree, s.close = archive, archive.Close
	// Desktops zip a folder with the folder around it.
	s.ignore = defaultRules()
	top, err := s.entries(".")
	if err == nil && len(top) == 1 && top[0].IsDir() {
		s.tree, err = fs.Sub(archive, top[0].Name())
	}
	if err != nil {
		return err
	}
	return s.inspect()
}

// Vendored reports whether a tree brings its dependencies along, where that can be told.
func (s *Source) Vendored() (vendored, known bool) {
	if s.Language != node || s.tree == nil {
		return false, false
	}
	_, err := fs.Stat(s.tree, nodeModules)
	return err == nil && !s.ignore.match(nodeModules, true), true
}

// Pack returns the code. If it is to be built, what the build installs is left out.
func (s *Source) Pack(forBuild bool) (Code, error) {
	if s.tree == nil {
		return Code{Data: s.file, Files: 1}, nil
	}
	return s.zip(forBuild)
}
