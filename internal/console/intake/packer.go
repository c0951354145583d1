package intake

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
)

const (
	// packerName is what a packer's process is started as.
	packerName = "lodge-packer"
	// uploadDescriptor is the first after standard error.
	uploadDescriptor = 3

	exitFailed = 1
	// exitCrashed is Go's, for a panic or a fatal error.
	exitCrashed = 2
	exitMemory  = 3

	packStack     = 64 << 20
	maxFaultBytes = 8 << 10
	maxWarnings   = 20
)

// This makes a packer of every program that has a console in it: lodge, lodge-dev and the tests.
func init() {
	if len(os.Args) == 1 && os.Args[0] == packerName {
		os.Exit(packerMain())
	}
}

func packerMain() int {
	debug.SetMaxStack(packStack)
	debug.SetMemoryLimit(packMemory / 4 * 3)
	// The first timer has the runtime open the descriptors that it needs, while it still can.
	go exitWhenTooLarge(time.Tick(5 * time.Millisecond))
	time.Sleep(time.Nanosecond)
	var job Job
	if json.NewDecoder(os.Stdin).Decode(&job) != nil || forbidOpening() != nil {
		return exitFailed
	}
	said, err := pack(os.NewFile(uploadDescriptor, job.Filename), job)
	if err != nil {
		said = report{Fault: clip(err.Error())}
		if advised, ok := errors.AsType[*advice.Error](err); ok {
			said.Advice = advised.Action
		}
	}
	if err := json.NewEncoder(os.Stderr).Encode(said); err != nil {
		return exitFailed
	}
	return 0
}

func exitWhenTooLarge(ticks <-chan time.Time) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range ticks {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > packMemory {
			os.Exit(exitMemory)
		}
	}
}

func clip(text string) string { return text[:min(len(text), maxFaultBytes)] }

func pack(upload *os.File, job Job) (report, error) {
	info, err := upload.Stat()
	if err != nil {
		return report{}, err
	}
	tree := lone{upload, named{info, job.Filename}}
	if strings.EqualFold(path.Ext(job.Filename), ".zip") {
		if err := checkNames(upload, info.Size()); err != nil {
			return report{}, err
		}
	}
	source, err := bundle.Open(bundle.Input{FS: tree, Path: job.Filename, Options: job.Options})
	if err != nil {
		return report{}, err
	}
	said := report{Facts: source.Facts()}
	packed, err := source.PackTo(os.Stdout, said.Facts.WantsBuild() && !job.NoBuilder)
	if err != nil {
		return report{}, err
	}
	for _, warning := range packed.Warnings[:min(len(packed.Warnings), maxWarnings)] {
		said.Warnings = append(said.Warnings, warning[:min(len(warning), maxFaultBytes/8)])
	}
	return said, nil
}

// checkNames refuses paths that lead out of a zip, which its reader would quietly take for others.
func checkNames(content io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return fmt.Errorf("it is damaged, or only a part of it was sent (curl needs -T or --data-binary): %w", err)
	}
	for _, file := range archive.File {
		if name := strings.ReplaceAll(file.Name, `\`, "/"); name != "/" && !filepath.IsLocal(name) {
			return fmt.Errorf("the path %.200q leads out of the zip", file.Name)
		}
	}
	return nil
}

// lone is a file system whose one folder has one file.
type lone struct {
	content io.ReaderAt
	info    fs.FileInfo
}

type named struct {
	fs.FileInfo
	name string
}

func (n named) Name() string { return n.name }

// Mode lets a command start the file.
func (n named) Mode() fs.FileMode { return 0o755 }

type opened struct {
	*io.SectionReader
	info fs.FileInfo
}

func (o opened) Stat() (fs.FileInfo, error) { return o.info, nil }

func (opened) Close() error { return nil }

func (l lone) Open(name string) (fs.File, error) {
	if name != l.info.Name() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return opened{io.NewSectionReader(l.content, 0, l.info.Size()), l.info}, nil
}
