package bundle

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

var errTooLarge = fmt.Errorf("the code is more than %d MiB or %d files; leave some out with %s", maxBytes>>20, maxFiles, IgnoreFile)

// entries lists a folder of the tree without what is ignored.
func (s *Source) entries(folder string) ([]fs.DirEntry, error) {
	if s.only != "" {
		info, err := fs.Stat(s.tree, s.only)
		return []fs.DirEntry{fs.FileInfoToDirEntry(info)}, err
	}
	if err := s.ignore.git.enter(s.tree, folder); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(s.tree, folder)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		// A pattern for a folder also takes a link to one.
		return s.ignore.match(path.Join(folder, entry.Name()), entry.IsDir() || entry.Type() == fs.ModeSymlink)
	}), err
}

// Walk visits each folder and file of a tree that would be packed. It follows the links that are not kept as such.
func (s *Source) Walk(forBuild bool, visit func(name string, info fs.FileInfo) error) error {
	if s.tree == nil {
		return nil
	}
	var count, size int64
	var walk func(folder string, depth int) error
	walk = func(folder string, depth int) error {
		if depth > maxDepth {
			return fmt.Errorf("%s is more than %d folders deep; do its links form a loop?", folder, maxDepth)
		}
		entries, err := s.entries(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if forBuild && name == nodeModules {
				continue
			}
			info, err := fs.Stat(s.tree, name)
			if err != nil {
				return fmt.Errorf("%w; a link must be relative and stay inside the folder, or be listed in %s", err, IgnoreFile)
			}
			if _, kept := s.keptLink(name, entry.Type()); kept {
				if info, err = entry.Info(); err != nil {
					return err
				}
			} else if !info.IsDir() && !info.Mode().IsRegular() {
				return fmt.Errorf("%s is neither a file nor a folder; list it in %s", name, IgnoreFile)
			}
			if count, size = count+1, size+info.Size(); count > maxFiles || size > maxBytes {
				return errTooLarge
			}
			if err := visit(name, info); err != nil {
				return err
			}
			if info.IsDir() {
				if err := walk(name, depth+1); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return walk(".", 0)
}

// member is a file as the user has it.
type member struct {
	name       string
	executable bool
	// target is set for a link.
	target string
	// made is the content of a file that packing adds.
	made []byte
}

// members returns the files by the names that they get in the zip.
func (s *Source) members(forBuild bool) (map[string]member, error) {
	members := map[string]member{}
	err := s.Walk(forBuild, func(name string, info fs.FileInfo) error {
		if info.IsDir() {
			return nil
		}
		// macOS spells accents apart from their letters; code does not.
		packed := norm.NFC.String(name)
		if _, taken := members[packed]; taken {
			return fmt.Errorf("two files are named %q", packed)
		}
		target, _ := s.keptLink(name, info.Mode().Type())
		isProgram := s.mainIsProgram && name == s.main
		members[packed] = member{name, info.Mode()&0o100 != 0 || extension(name) == ".sh" || isProgram, target, nil}
		return nil
	})
	if main, ok := members[norm.NFC.String(s.main)]; ok && s.alias != "" {
		if _, taken := members[s.alias]; taken {
			return nil, fmt.Errorf("the entry point %s has a dot in its name, which runtimes cannot take; rename it", s.main)
		}
		members[s.alias] = main
	}
	// Runtimes look for lower-case extensions, while the code may spell out the name as it is: so both are there.
	for _, name := range slices.Sorted(maps.Keys(members)) {
		lower := stem(name) + extension(name)
		if _, taken := members[lower]; !taken && s.isScript(name) && s.Language != binary {
			members[lower] = members[name]
		}
	}
	return members, err
}

// isScript reports whether a file is the user's own text, which a runtime or a builder reads.
func (s *Source) isScript(name string) bool {
	l, known := languageNamed(s.Language)
	// What a compiler reads stays byte for byte.
	if !known || l.RunsOn != "" {
		return false
	}
	read := l.owns(name) || name == l.Manifests[0] || extension(name) == ".sh"
	return read && !strings.HasPrefix(name, nodeModules+"/")
}

func (s *Source) zip(out io.Writer, forBuild bool) (Code, error) {
	members, err := s.members(forBuild)
	if err != nil {
		return Code{}, err
	}
	if _, packed := members[norm.NFC.String(s.main)]; s.main != "" && !packed {
		return Code{}, fmt.Errorf("the entry point %s is left out by %s", s.main, IgnoreFile)
	}
	uncompiled, err := s.addJavaScript(members, forBuild)
	if err != nil {
		return Code{}, err
	}

	writer, code := zip.NewWriter(out), Code{Files: len(members)}
	names := slices.Sorted(maps.Keys(members))
	code.Warnings = append(s.ignore.gitignored(names), uncompiled...)
	for _, name := range names {
		m := members[name]
		data, err := s.content(m)
		if err != nil {
			return Code{}, err
		}
		if s.isScript(m.name) {
			switch script, err := plainText(data, languageOfFile(m.name, nil)); {
			case err == nil:
				data = script
			case m.name == s.main:
				return Code{}, fmt.Errorf("%s: %w", m.name, err)
			default:
				code.Warnings = append(code.Warnings, fmt.Sprintf("%s: %v", m.name, err))
			}
		}
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(m.mode())
		entry, err := writer.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(data)
		}
		if err != nil {
			return Code{}, fmt.Errorf("pack %s: %w", m.name, err)
		}
	}
	return code, writer.Close()
}

func readFile(tree fs.FS, name string) ([]byte, error) {
	file, err := tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var buffer bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() > 0 && info.Size() <= maxBytes {
		buffer.Grow(int(info.Size()) + bytes.MinRead)
	}
	// The file may have grown since it was measured.
	_, err = buffer.ReadFrom(io.LimitReader(file, maxBytes+1))
	data := buffer.Bytes()
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return data, nil
}
