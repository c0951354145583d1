package bundle

import (
	"archive/zip"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"lodge.dev/lodge/internal/base/symlink"
)

// maxTargetBytes is the longest path that Linux takes.
const maxTargetBytes = 4096

// keptLink returns the target of a link that is packed as a link. Those are the links in node_modules,
// since Node finds a program's modules from where its file really is, so that a copy would not run.
func (s *Source) keptLink(name string, kind fs.FileMode) (target string, kept bool) {
	if kind != fs.ModeSymlink || !slices.Contains(strings.Split(path.Dir(name), "/"), nodeModules) {
		return "", false
	}
	resolved, err := symlink.Resolve(name, func(name string) (string, bool) {
		target, err := fs.ReadLink(s.tree, name)
		return target, err == nil
	})
	if err != nil {
		return "", false
	}
	// What is left out can be reached only as a copy.
	for part, folder := resolved, false; part != "."; part, folder = path.Dir(part), true {
		if s.ignore.match(part, folder) {
			return "", false
		}
	}
	return norm.NFC.String(symlink.Target(name, resolved)), true
}

func (s *Source) content(m member) ([]byte, error) {
	if m.made != nil {
		return m.made, nil
	}
	if m.target != "" {
		return []byte(m.target), nil
	}
	return readFile(s.tree, m.name)
}

func (m member) mode() fs.FileMode {
	switch {
	case m.target != "":
		return fs.ModeSymlink | fs.ModePerm
	case m.executable:
		return 0o755
	default:
		return 0o644
	}
}

// linkedZip follows a zip's links as a folder's are followed. It is an [fs.ReadLinkFS].
type linkedZip struct{ zip *zip.Reader }

func (z linkedZip) Open(name string) (fs.File, error) {
	resolved, err := symlink.Resolve(name, z.targetOf)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return z.zip.Open(resolved)
}

func (z linkedZip) Lstat(name string) (fs.FileInfo, error) { return fs.Stat(z.zip, name) }

func (z linkedZip) ReadLink(name string) (string, error) {
	if target, isLink := z.targetOf(name); isLink {
		return target, nil
	}
	return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
}

func (z linkedZip) targetOf(name string) (string, bool) {
	file, err := z.zip.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Mode().Type() != fs.ModeSymlink {
		return "", false
	}
	target, err := io.ReadAll(io.LimitReader(file, maxTargetBytes))
	return string(target), err == nil
}
