package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"lodge.dev/lodge/internal/client/bundle"
)

// quiet lets an editor finish saving, which takes it several writes.
const quiet = 150 * time.Millisecond

// onEachSave calls run now and on each save, until ctx ends.
// A save that changes the code ends the run for the code before it.
func onEachSave(ctx context.Context, path string, opts bundle.Options, run func(context.Context)) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch files: %w", err)
	}
	defer watcher.Close()

	var (
		running sync.WaitGroup
		cancel  context.CancelFunc = func() {}
		last    string
	)
	stop := func() { cancel(); running.Wait() }
	defer stop()
	for {
		// Folders are watched before they are read, so that no save falls between.
		if err := watchFolders(watcher, path, opts); err != nil && last == "" {
			return err
		}
		if current := fingerprint(path, opts); current != last {
			stop()
			last = current
			attempt, end := context.WithCancel(ctx)
			cancel = end
			running.Go(func() { run(attempt) })
		}
		if !awaitSave(ctx, watcher) {
			return nil
		}
	}
}

// watchFolders watches a file through its folder, because editors save by replacing it.
func watchFolders(watcher *fsnotify.Watcher, path string, opts bundle.Options) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
		return watcher.Add(filepath.Dir(target))
	}
	if err := watcher.Add(path); err != nil {
		return fmt.Errorf("watch %s: %w", path, err)
	}
	// What is wrong with the files is the deploy's to report.
	var failed error
	_ = inspect(path, opts, func(source *bundle.Source) error {
		return source.Walk(true, func(name string, info fs.FileInfo) error {
			if info.IsDir() {
				failed = watcher.Add(filepath.Join(path, filepath.FromSlash(name)))
			}
			return failed
		})
	})
	return failed
}

// fingerprint changes when the files would deploy differently, or fail differently.
func fingerprint(path string, opts bundle.Options) (sum string) {
	err := inspect(path, opts, func(source *bundle.Source) error {
		packed, err := source.Pack(true)
		vendored, _ := source.Vendored()
		sum = fmt.Sprint(sha256.Sum256(packed.Data), vendored)
		return err
	})
	if err != nil {
		return err.Error()
	}
	return sum
}

func inspect(path string, opts bundle.Options, look func(*bundle.Source) error) error {
	return withSource(path, opts, func(in bundle.Input) error {
		source, err := bundle.Open(in)
		if err != nil {
			return err
		}
		defer source.Close()
		return look(source)
	})
}

// awaitSave returns once something has changed and gone quiet, and false if ctx ends first.
func awaitSave(ctx context.Context, watcher *fsnotify.Watcher) bool {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return false
		case <-settled:
			return true
		case <-watcher.Events:
		case <-watcher.Errors: // events were lost, so anything may have changed
		}
		// A file that is written all the time, such as a log, must not put a deploy off for ever.
		if settled == nil {
			settled = time.After(quiet)
		}
	}
}
