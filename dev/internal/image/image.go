// Package image maps container images to the programs of this host that stand in for them.
package image

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/model/runtimes"
)

// The programs that lodge-dev contains. It must run each when called by that name.
const (
	Fetcher   = "lodge-fetcher"
	BinaryEnv = "binary-env"
	// Connector stands in for the image of Lodge's servers, of which tenants' pods run nothing else.
	Connector = "lodge-connector"
)

// servers is the name of that image.
const servers = "lodge"

// Image is what a container of some image runs with.
type Image struct {
	// Entrypoint is empty for a builder, whose containers bring a command.
	Entrypoint []string
	// Path lists the folders that come before the host's PATH.
	Path []string
	// Env holds NAME=value pairs.
	Env []string
}

// Catalog knows the built-in images. It is safe for concurrent use.
type Catalog struct {
	dir string
	// tools are by language.
	tools map[string]*interpreter
}

// NewCatalog unpacks the runtimes' sources into dir, which it owns.
func NewCatalog(dir string, sources fs.FS) (*Catalog, error) {
	c := &Catalog{dir: dir, tools: map[string]*interpreter{}}
	for _, runtime := range runtimes.All() {
		if runtime.Tool != "" {
			c.tools[runtime.Name] = &interpreter{name: runtime.Tool, library: runtime.Library, probe: runtime.Probe}
		}
	}
	if err := c.unpack(sources); err != nil {
		return nil, fmt.Errorf("unpack the built-in images into %s: %w", dir, err)
	}
	return c, nil
}

func (c *Catalog) unpack(sources fs.FS) error {
	if err := os.RemoveAll(c.dir); err != nil {
		return err
	}
	if err := os.CopyFS(c.dir, sources); err != nil {
		return err
	}
	scripts, err := fs.Glob(sources, "*/build")
	if err != nil {
		return err
	}
	for _, script := range scripts {
		if err := os.Chmod(filepath.Join(c.dir, script), 0o755); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.bin(), 0o755); err != nil {
		return err
	}
	for _, name := range []string{Fetcher, BinaryEnv, Connector} {
		// The small program starts many times faster than this one.
		program := filepath.Join(filepath.Dir(self), name)
		if !executable(program) {
			program = self
		}
		if err := os.Symlink(program, filepath.Join(c.bin(), name)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) bin() string { return filepath.Join(c.dir, "bin") }

// Resolve returns the stand-in for an image, or says why there is none. A
// container that brings its own command does not need what only the image's
// entrypoint would.
func (c *Catalog) Resolve(ctx context.Context, reference string, ownCommand bool) (Image, error) {
	own := func(name string) Image {
		return Image{Entrypoint: []string{filepath.Join(c.bin(), name)}, Path: []string{c.bin()}}
	}
	runtime, builder, known := runtimes.OfImage(reference)
	switch {
	case runtimes.ImageName(reference) == Fetcher:
		return own(Fetcher), nil
	case runtimes.ImageName(reference) == servers:
		return own(Connector), nil
	case !known:
		return Image{}, fmt.Errorf("lodge-dev cannot run the image %q: it has no container runtime, and stands in only for "+
			"images named %s or %s", reference, strings.Join(names(), ", "), Fetcher)
	case runtime.Tool == "" && !builder:
		return own(BinaryEnv), nil
	}

	var image Image
	folder := filepath.Join(c.dir, runtime.Name)
	if tool := c.tools[runtime.Name]; tool != nil {
		var err error
		if image, err = tool.image(ctx, filepath.Join(folder, runtime.Server), !ownCommand); err != nil {
			return Image{}, fmt.Errorf("lodge-dev cannot run the image %q: %w", reference, err)
		}
	}
	image.Env = slices.Concat(image.Env, runtime.Env)
	if builder {
		image.Entrypoint = nil
		image.Path = append([]string{folder}, image.Path...)
	}
	return image, nil
}

func names() []string {
	var names []string
	for _, runtime := range runtimes.All() {
		names = append(names, runtime.Image(), runtime.Builder())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Find returns every executable called name in a list of folders such as PATH, in order.
func Find(name, folders string) []string {
	var found []string
	for _, folder := range filepath.SplitList(folders) {
		if file := filepath.Join(folder, name); filepath.IsAbs(file) && executable(file) {
			found = append(found, file)
		}
	}
	return found
}

func executable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
