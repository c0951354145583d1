// Package state owns lodge-dev's folder: its lock, its layout and its version.
package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// version is raised when a lodge-dev can no longer open what an earlier one stored as it is.
const version = "1"

// Dir is a folder that this process alone is using.
type Dir struct {
	path string
	lock *os.File
}

// Open creates or reopens a folder, and locks it for as long as the process keeps the Dir.
func Open(path string) (*Dir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Dir{path: path}
	if err := d.checkVersion(); err != nil {
		return nil, err
	}
	if d.lock, err = os.OpenFile(d.State("lock"), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	if err := d.takeLock(); err != nil {
		_ = d.lock.Close()
		return nil, err
	}
	// Or Node would go on upwards, and run the runtime and every function as the type of the user's own project.
	return d, os.WriteFile(d.State("package.json"), []byte("{}\n"), 0o600)
}

// checkVersion also refuses a state folder that is someone else's, since parts of it get deleted.
func (d *Dir) checkVersion() error {
	stored, err := os.ReadFile(d.State("version"))
	if errors.Is(err, fs.ErrNotExist) {
		if entries, _ := os.ReadDir(d.State()); len(entries) > 0 {
			return fmt.Errorf("%s was not made by lodge-dev: choose another --dir", d.State())
		}
		if err := os.MkdirAll(d.State(), 0o700); err != nil {
			return fmt.Errorf("create the folder %s: %w", d.path, err)
		}
		return os.WriteFile(d.State("version"), []byte(version+"\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("open the folder %s: %w", d.path, err)
	}
	if got := strings.TrimSpace(string(stored)); got != version {
		return fmt.Errorf("%s holds state of version %q, and this lodge-dev reads version %s: use the lodge-dev that wrote it, or another --dir", d.path, got, version)
	}
	return nil
}

func (d *Dir) takeLock() error {
	err := syscall.Flock(int(d.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		holder, _ := os.ReadFile(d.lock.Name())
		return fmt.Errorf("the folder %s is in use by another lodge-dev (process %s): stop that one, or choose another --dir", d.path, holder)
	}
	if err != nil {
		return fmt.Errorf("lock %s: %w", d.lock.Name(), err)
	}
	if err := d.lock.Truncate(0); err != nil {
		return err
	}
	_, err = fmt.Fprint(d.lock, os.Getpid())
	return err
}

// File returns the path of a file that is meant for the user.
func (d *Dir) File(name string) string { return filepath.Join(d.path, name) }

// State returns a path in the versioned part of the folder.
func (d *Dir) State(names ...string) string {
	return filepath.Join(append([]string{d.path, "state"}, names...)...)
}

// Write replaces a file that is meant for the user, in one step.
func (d *Dir) Write(name string, content []byte) error {
	draft := d.State(name + ".new")
	if err := os.WriteFile(draft, content, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, d.File(name))
}
