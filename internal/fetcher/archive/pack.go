package archive

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/base/symlink"
)

const (
	// entryBytes is the size of an entry in a zip's list, without its name.
	entryBytes = 46
	// indexSlack covers what a reader takes in around the list.
	indexSlack = 128 << 10
)

// Pack zips the contents of the folder name in dir. The same files give the same bytes.
//
// A link to something that is packed stays a link, because a program in node_modules/.bin
// finds its modules from where it really is. A link to the rest of dir is stored as what it
// points to. One that dangles, loops or leaves dir is left out and returned in skipped,
// like anything else that is neither a file nor a folder.
func Pack(ctx context.Context, w io.Writer, dir *os.Root, name string, limits Limits) (skipped []string, err error) {
	p := &packer{ctx: ctx, zip: zip.NewWriter(w), dir: dir, budget: budget{limits: limits}, buffer: newBuffer()}
	folder, err := Resolve(dir, name)
	if err != nil {
		return nil, err
	}
	if err := p.folder(folder, "", nil); err != nil {
		if errors.Is(err, fs.ErrPermission) {
			return nil, refuse("%v; make the result readable by every user", err)
		}
		return nil, err
	}
	return p.skipped, p.zip.Close()
}

// Resolve returns the path in dir to which name leads. Unlike an [os.Root] it
// follows absolute links, as long as they end in dir.
func Resolve(dir *os.Root, name string) (string, error) {
	base, err := filepath.EvalSymlinks(dir.Name())
	if err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(base, name))
	if err != nil {
		return "", err
	}
	local, err := filepath.Rel(base, target)
	if err != nil || !filepath.IsLocal(local) {
		return "", refuse("%q links to something outside the build's folder", name)
	}
	return filepath.ToSlash(local), nil
}

type packer struct {
	ctx     context.Context
	zip     *zip.Writer
	dir     *os.Root
	budget  budget
	buffer  []byte
	skipped []string
	// indexBytes is what the list of entries will cost [Unpack].
	indexBytes int
}

// folder stores the children of source under name. Open lists the folders that led here.
func (p *packer) folder(source, name string, open []place) error {
	children, err := fs.ReadDir(p.dir.FS(), source)
	if err != nil {
		return err
	}
	open = append(open, place{source, name})
	for _, child := range children {
		if err := p.child(path.Join(source, child.Name()), path.Join(name, child.Name()), child, open); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) child(source, name string, entry fs.DirEntry, open []place) error {
	if _, err := localPath(name); err != nil {
		return err
	}
	if entry.Type() == fs.ModeSymlink {
		target, err := Resolve(p.dir, source)
		if err != nil || target == "." || slices.ContainsFunc(open, func(folder place) bool { return strings.HasPrefix(folder.source+"/", target+"/") }) {
			return p.skip(name)
		}
		if packed, ok := packedAs(target, open); ok {
			return p.link(name, symlink.Target(name, packed))
		}
		source = target
	}
	info, err := p.dir.Stat(source)
	if err != nil {
		return err
	}
	switch {
	case info.IsDir():
		if _, err := p.create(name+"/", info.Mode(), 0); err != nil {
			return err
		}
		return p.folder(source, name, open)
	case info.Mode().IsRegular():
		return p.file(source, name, info)
	default:
		return p.skip(name)
	}
}

func (p *packer) skip(name string) error {
	p.skipped = append(p.skipped, name)
	return p.budget.spend(0)
}

func (p *packer) link(name, target string) error {
	out, err := p.create(name, fs.ModeSymlink|fs.ModePerm, 0)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, target)
	return err
}

func (p *packer) file(source, name string, info fs.FileInfo) error {
	in, err := p.dir.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := p.create(name, info.Mode(), info.Size())
	if err != nil {
		return err
	}
	return copyBuffer(out, &watchedReader{ctx: p.ctx, r: io.LimitReader(in, info.Size())}, p.buffer)
}

func (p *packer) create(name string, mode fs.FileMode, size int64) (io.Writer, error) {
	if err := p.budget.spend(uint64(size)); err != nil {
		return nil, err
	}
	if p.indexBytes += entryBytes + len(name) + entryCost; p.indexBytes > maxIndexBytes-indexSlack {
		return nil, refuse("the list of files is too long: the limit is %d MiB", maxIndexBytes>>20)
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode & (fs.ModeType | fs.ModePerm))
	return p.zip.CreateHeader(header)
}
