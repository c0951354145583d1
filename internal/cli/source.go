package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"lodge.dev/lodge/internal/client/bundle"
)

// withSource lends use the file, folder or zip at a path, and puts the path before any fault of its files.
func withSource(path string, opts bundle.Options, use func(bundle.Input) error) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no file or folder %q", path)
	}
	if err != nil {
		return err
	}
	// The path itself may be a link, since the user has named it.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	in := bundle.Input{FS: os.DirFS(filepath.Dir(target)), Path: filepath.Base(target), Name: filepath.Base(absolute), Options: opts}
	if info.IsDir() {
		// A root follows no link out of the folder, so nothing else on the machine is shipped by mistake.
		root, err := os.OpenRoot(path)
		if err != nil {
			return err
		}
		defer root.Close()
		in.FS, in.Path = root.FS(), "."
	}
	err = use(in)
	if fault := new(bundle.Error); errors.As(err, &fault) {
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}

// inside returns those of the files that lie in a folder, by their paths in it.
func inside(folder string, files []string) (names []string) {
	root, err := filepath.Abs(folder)
	if err != nil {
		return nil
	}
	for _, file := range files {
		absolute, err := filepath.Abs(file)
		if err != nil {
			continue
		}
		if name, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(name) {
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}
