// Package bundle turns a user's file, folder or zip into a function's code.
//
// The same content gives the same bytes, whatever its timestamps, owners, line
// ends or byte order marks, which is how a deploy knows that nothing changed.
package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"lodge.dev/lodge/internal/base/text"
	"lodge.dev/lodge/internal/client/advice"
)

// What a bundle may hold before it is packed.
const (
	maxBytes = 512 << 20
	maxFiles = 50_000
	// maxDepth also ends a walk through links that form a loop.
	maxDepth = 32
)

// Input is a user's code, wherever it is kept.
type Input struct {
	// FS must follow no link to what the user may not ship.
	FS fs.FS
	// Path is a file, a folder or a zip in FS, and "." for all of it.
	Path string
	// Name is what the user calls it, if that is not the end of Path.
	Name string
	// Omit lists files of FS that are left out of a folder, whatever its ignore file says.
	Omit []string
	Options
}

// Options override what the files suggest.
type Options struct {
	Language string
	// Entrypoint is in the runtime's own notation.
	Entrypoint string
	// Earlier is the entry point that the function has. Without an Entrypoint it stays, if the code still has it.
	Earlier string
	// Command starts a program that listens on $PORT. Code that has one needs no entry point.
	Command string
	// Gitignore leaves out what .gitignore files list, as the line [IncludeGitignore] does.
	Gitignore bool
}

// Error is a fault of an [Input]'s files. It does not say where the input is, which its user knows best.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Source is code that has been looked at. Close it after use.
type Source struct {
	// Name is the file's or folder's as a DNS label, or empty if nothing is left of it.
	Name string
	// Language is empty if it is none that Lodge knows.
	Language   string
	Entrypoint string
	// Dependencies names the file that calls for a build, if there is one.
	Dependencies string

	options Options
	// path is the input's, and around what else is known of a folder's place.
	path   string
	around surroundings
	// A source is either one file's bytes or a tree.
	file []byte
	tree fs.FS
	// only is the tree's one file, if the rest of its folder is no part of the code.
	only string
	// mainIsProgram makes main executable, wherever it was saved.
	mainIsProgram bool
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
func Open(in Input) (*Source, error) {
	if _, known := languageNamed(in.Language); in.Language != "" && !known {
		return nil, advice.GiveKnownRuntime.Errorf("unknown runtime %q", in.Language)
	}
	info, err := fs.Stat(in.FS, in.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %q", in.Path)
	}
	if err != nil {
		return nil, &Error{err}
	}

	base := cmp.Or(in.Name, path.Base(in.Path))
	s := &Source{Name: Name(in), Language: in.Language, Entrypoint: in.Entrypoint, options: in.Options, path: in.Path, close: func() error { return nil }}
	switch {
	case info.IsDir():
		err = s.openFolder(in)
	case !info.Mode().IsRegular():
		err = errors.New("it is neither a file nor a folder")
	case extension(base) == ".zip":
		err = s.openZip(in, info.Size())
	case in.Command != "":
		// The command calls the file by its name, which only a tree keeps.
		s.only, in.Path = path.Base(in.Path), path.Dir(in.Path)
		err = s.openFolder(in)
	default:
		err = s.openFile(in, base, info.Size())
	}
	if err != nil {
		return nil, &Error{errors.Join(err, s.Close())}
	}
	return s, nil
}

// Close releases a zip.
func (s *Source) Close() error { return s.close() }

func (s *Source) openFile(in Input, name string, size int64) error {
	if size > maxBytes {
		return errTooLarge
	}
	data, err := readFile(in.FS, in.Path)
	if err != nil {
		return err
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return err
	}
	s.Language = cmp.Or(s.Language, languageOfFile(name, decoded))
	s.Language = cmp.Or(s.Language, firstLanguage(func(l language) bool { return l.compiles(name) }))
	// Only what an interpreter of Lodge's reads is tidied; the rest stays byte for byte.
	switch l, known := languageNamed(s.Language); {
	case l.RunsOn != "":
		s.Dependencies = name
	case known:
		if data, err = unixText(decoded, s.Language); err != nil {
			return err
		}
	case isProgram(decoded):
		s.Language = binary
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("the file is empty")
	}
	if s.Language == node && isTypeScript(name) {
		if data, err = compileFile(name, data); err != nil {
			return err
		}
	}
	// Node reads a bare word as a file's name, and a single file has none.
	if s.Language == node && s.Entrypoint != "" && !strings.Contains(s.Entrypoint, ".") {
		s.Entrypoint = "index." + s.Entrypoint
	}
	s.file = data
	s.keepEntrypoint()
	return nil
}

func (s *Source) openFolder(in Input) (err error) {
	if s.tree, err = fs.Sub(in.FS, in.Path); err != nil {
		return err
	}
	s.around = surroundings{in.FS, in.Path, in.Omit}
	return s.inspect()
}

func (s *Source) openZip(in Input, size int64) error {
	file, err := in.FS.Open(in.Path)
	if err != nil {
		return err
	}
	s.close = file.Close
	content, seekable := file.(io.ReaderAt)
	if !seekable {
		data, err := readFile(in.FS, in.Path)
		if err != nil {
			return err
		}
		content, size = bytes.NewReader(data), int64(len(data))
	}
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return err
	}
	// Windows PowerShell writes backslashes, which the reader takes for slashes in some places and not in others.
	for _, file := range archive.File {
		file.Name = strings.ReplaceAll(file.Name, `\`, "/")
	}
	s.tree = linkedZip{archive}
	// Desktops zip a folder with the folder around it.
	s.ignore = defaultRules()
	top, err := s.entries(".")
	if err == nil && len(top) == 1 && top[0].IsDir() {
		s.tree, err = fs.Sub(s.tree, top[0].Name())
	}
	if err != nil {
		return err
	}
	return s.inspect()
}

// Facts are all that a deploy needs to know of code, beside its bytes.
type Facts struct {
	Language, Entrypoint, Dependencies string
	// App is [Source.PlainlyAnApp].
	App bool
	// Vendored is nil where [Source.Vendored] cannot tell.
	Vendored *bool
}

// Facts returns what has been found out.
func (s *Source) Facts() Facts {
	facts := Facts{Language: s.Language, Entrypoint: s.Entrypoint, Dependencies: s.Dependencies, App: s.PlainlyAnApp()}
	if vendored, known := s.Vendored(); known {
		facts.Vendored = &vendored
	}
	return facts
}

// WantsBuild reports whether a builder has work to do. One for a language that Lodge does not know is there to compile it.
func (f Facts) WantsBuild() bool { return f.Dependencies != "" || f.Language == "" }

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
	var buffer bytes.Buffer
	code, err := s.PackTo(&buffer, forBuild)
	code.Data = buffer.Bytes()
	return code, err
}

// PackTo is [Source.Pack], but writes the data to out, and holds only one file at a time.
func (s *Source) PackTo(out io.Writer, forBuild bool) (Code, error) {
	if s.tree == nil {
		_, err := out.Write(s.file)
		return Code{Files: 1}, err
	}
	code, err := s.zip(out, forBuild)
	if err != nil {
		return Code{}, &Error{err}
	}
	return code, nil
}
