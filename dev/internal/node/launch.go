package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"lodge.dev/lodge/dev/internal/image"
	"lodge.dev/lodge/dev/internal/process"
	"lodge.dev/lodge/internal/model/runtimes"
)

// launch is all that it takes to start a process in a container.
type launch struct {
	processes *process.Supervisor
	argv      []string
	env       variables
	dir       string
}

// prepare returns the container's launch, or the reason for which it must wait.
func (c *container) prepare(ctx context.Context) (*launch, string, error) {
	img, err := c.pod.node.Images.Resolve(ctx, c.spec.Image, len(c.spec.Command) > 0)
	if err != nil {
		return nil, reasonImage, err
	}
	env, err := c.variables(ctx, img)
	if err != nil {
		return nil, reasonConfig, err
	}
	if err := c.mount(); err != nil {
		return nil, reasonConfig, err
	}
	argv := c.commandLine(img, env)
	if len(argv) == 0 {
		return nil, reasonConfig, errors.New("no command specified")
	}
	dir := c.inRoot(c.spec.WorkingDir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, reasonConfig, err
	}
	return &launch{processes: c.pod.node.Processes, argv: argv, env: env, dir: dir}, "", nil
}

// findsRoot tells whether the container runs its image's own program, which
// follows LODGE_ROOT by itself. Any other program has its paths mapped for it.
func (c *container) findsRoot() bool {
	return len(c.spec.Command) == 0 || filepath.Base(c.spec.Command[0]) == runtimes.ImageName(c.spec.Image)
}

func (c *container) commandLine(img image.Image, env variables) []string {
	argv := slices.Concat(c.spec.Command, c.spec.Args)
	for i := range argv {
		argv[i] = env.expand(argv[i])
	}
	if c.findsRoot() {
		return slices.Concat(img.Entrypoint, argv[min(1, len(c.spec.Command)):])
	}
	return c.mapPaths(argv)
}

func (c *container) mapPaths(argv []string) []string {
	mapped := make([]string, len(argv))
	for i, arg := range argv {
		mapped[i] = c.mapPath(arg)
		if flag, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(flag, "-") {
			mapped[i] = flag + "=" + c.mapPath(value)
		}
	}
	return mapped
}

// mapPath moves a path that lies in one of the container's volumes into its root.
func (c *container) mapPath(path string) string {
	if strings.HasPrefix(path, c.root) {
		return path
	}
	for _, mount := range c.spec.VolumeMounts {
		if strings.HasPrefix(path+"/", filepath.Join("/", mount.MountPath)+"/") {
			return c.root + path
		}
	}
	return path
}

// inRoot returns where a path of the container lies on the host.
func (c *container) inRoot(path string) string {
	return filepath.Join(c.root, filepath.Join("/", path))
}

func (l *launch) start(argv []string, output io.Writer) (*process.Process, error) {
	if len(argv) == 0 {
		return nil, errors.New("no command specified")
	}
	program := argv[0]
	if !strings.Contains(program, "/") {
		found := image.Find(program, l.env["PATH"])
		if len(found) == 0 {
			return nil, fmt.Errorf("exec: %q: executable file not found in $PATH", program)
		}
		program = found[0]
	}
	// Python finds its library, or its virtual environment, from its first argument.
	args := slices.Concat([]string{program}, argv[1:])
	return l.processes.Start(&exec.Cmd{Path: program, Args: args, Env: l.env.list(), Dir: l.dir}, output)
}
