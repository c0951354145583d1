package archive

import (
	"context"
	"errors"
	"io"
	"os"
)

// Contents describes what a zip unpacked to.
type Contents struct {
	// Files does not count folders and links.
	Files int
	// Wrapper is the one folder that holds every file, if there is one. It is not
	// stripped, but it explains why a runtime finds no entry point.
	Wrapper string
}

// Unpack extracts a zip into the empty folder dir. A fault of the zip is an
// [*Error]; all but damaged data is found before anything is written.
func Unpack(ctx context.Context, r io.ReaderAt, size int64, dir *os.Root, limits Limits) (Contents, error) {
	x, err := readIndex(r, size, limits)
	if err != nil {
		return Contents{}, err
	}
	links, err := x.links(ctx)
	if err != nil {
		return Contents{}, err
	}
	for _, folder := range x.folders {
		if err := Mkdir(dir, folder); err != nil {
			return Contents{}, err
		}
	}
	buffer := newBuffer()
	for _, f := range x.files {
		if _, replaced := x.targets[f.path]; replaced {
			continue
		}
		if err := extract(ctx, f, dir, buffer); err != nil {
			return Contents{}, err
		}
	}
	// Links come last, so nothing is written through one, even where the file system ignores case.
	for _, l := range links {
		if err := dir.Symlink(l.target, l.path); err != nil {
			return Contents{}, err
		}
	}
	return Contents{Files: len(x.files), Wrapper: x.wrapper()}, nil
}

// Mkdir makes a folder that any user can write to, whatever the umask.
func Mkdir(dir *os.Root, name string) error {
	if err := dir.Mkdir(name, ModeExecutable); err != nil {
		return err
	}
	return dir.Chmod(name, ModeExecutable)
}

func extract(ctx context.Context, f file, dir *os.Root, buffer []byte) error {
	in, err := f.entry.Open()
	if err != nil {
		return refuse("entry %q is corrupt: %v", f.path, err)
	}
	defer in.Close()
	out, err := dir.Create(f.path)
	if err != nil {
		return err
	}
	source := &watchedReader{ctx: ctx, r: in}
	err = errors.Join(copyBuffer(out, source, buffer), out.Chmod(modeOf(f.entry)), out.Close())
	if source.err != nil {
		return refuse("entry %q is corrupt: %v", f.path, source.err)
	}
	return err
}
