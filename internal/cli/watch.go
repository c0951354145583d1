package deploy

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/cluster"
)

// quiet lets an editor finish saving, which takes it several writes.
const quiet = 150 * time.Millisecond

// Watch deploys now and on each save, until ctx ends, and reports each outcome.
// A save that changes the code ends the wait for the code before it.
func Watch(ctx context.Context, c *cluster.Cluster, opts Options, report func(url string, err error)) error {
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
		if err := watchFolders(watcher, opts); err != nil && last == "" {
			return err
		}
		if current := fingerprint(opts); current != last {
			stop()
			last = current
			attempt, end := context.WithCancel(ctx)
			cancel = end
			running.Go(func() {
				if url, err := Run(attempt, c, opts); attempt.Err() == nil {
					report(url, err)
				}
			})
		}
		if !awaitSave(ctx, watcher) {
			return nil
		}
	}
}

// watchFolders watches a file through its folder, because editors save by replacing it.
func watchFolders(watcher *fsnotify.Watcher, opts Options) error {
	info, err := os.Stat(opts.Path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		target, err := filepath.EvalSymlinks(opts.Path)
		if err != nil {
			return err
		}
		return watcher.Add(filepath.Dir(target))
	}
	if err := watcher.Add(opts.Path); err != nil {
		return fmt.Errorf("watch %s: %w", opts.Path, err)
	}
	// What is wrong with the files is the deploy's to report.
	source, err := bundle.Open(opts.Path, opts.Options)
	if err != nil {
		return nil
	}
	defer source.Close()
	var failed error
	_ = source.Walk(true, func(name string, info fs.FileInfo) error {
		if info.IsDir() {
			failed = watcher.Add(filepath.Join(opts.Path, filepath.FromSlash(name)))
		}
		return failed
	})
	return failed
}

// fingerprint changes when the files would deploy differently, or fail differently.
func fingerprint(opts Options) string {
	source, err := bundle.Open(opts.Path, opts.Options)
	if err != nil {
		return err.Error()
	}
	defer source.Close()
	packed, err := source.Pack(true)
	if err != nil {
		return err.Error()
	}
	vendored, _ := source.Vendored()
	return fmt.Sprint(digestOf(packed.Data), vendored)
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
