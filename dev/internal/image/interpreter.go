package image

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	probeTimeout = time.Minute
	// retryAfter is how soon something that was missing is looked for again.
	retryAfter = 5 * time.Second
)

// interpreter finds a language's interpreter or compiler on the host.
type interpreter struct {
	name string
	// library and probe are the catalogue's.
	library string
	probe   string

	mu       sync.Mutex
	searched time.Time
	best     installation
}

type installation struct {
	executable string
	complete   bool
	env        []string
}

func (i *interpreter) image(ctx context.Context, server string, needLibrary bool) (Image, error) {
	found := i.find(ctx)
	switch {
	case found.executable == "":
		return Image{}, fmt.Errorf("%s is not installed: there is no working %[1]s on lodge-dev's PATH", i.name)
	case needLibrary && !found.complete:
		return Image{}, fmt.Errorf("%s is not installed for any %s on lodge-dev's PATH", i.library, i.name)
	}
	return Image{Entrypoint: []string{found.executable, server}, Path: []string{filepath.Dir(found.executable)}, Env: found.env}, nil
}

// find returns the first installation that has the library, or else the first that works.
func (i *interpreter) find(ctx context.Context) installation {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.best.complete || time.Since(i.searched) < retryAfter {
		return i.best
	}
	// The answer is shared, so one pod's end must not cut the search short.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer cancel()
	i.best = installation{}
	for _, candidate := range Find(i.name, os.Getenv("PATH")) {
		output, err := exec.CommandContext(ctx, "/bin/sh", "-c", i.probe, candidate).Output()
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		if err != nil || len(lines) < 2 {
			continue
		}
		found := installation{executable: lines[0], complete: lines[1] == "True", env: lines[2:]}
		if found.complete || i.best.executable == "" {
			i.best = found
		}
		if found.complete {
			break
		}
	}
	i.searched = time.Now()
	return i.best
}
