// Package archive unpacks zips as people make them, and packs what a build leaves.
//
// Both directions stream, stay within stated limits, and touch nothing outside
// the folder that they are given.
package archive

import (
	"bytes"
	"context"
	"fmt"
	"io"
)

// The limits of an archive.
const (
	// MaxBytes is the most that an archive's files add up to, and also its own greatest size.
	MaxBytes = 2 << 30
	// MaxFiles counts files and folders.
	MaxFiles = 100_000

	maxPathBytes = 1024
	maxNameBytes = 255
)

// Whoever runs the code is not the user who unpacked it, and may have to write
// there: a build installs its dependencies among the sources.
const (
	// ModeExecutable is also the mode of folders.
	ModeExecutable = 0o777
	modePlain      = 0o666
)

// Limits bound what an archive holds.
type Limits struct {
	Bytes int64
	Files int
}

// DefaultLimits returns the limits that apply to every Package.
func DefaultLimits() Limits { return Limits{Bytes: MaxBytes, Files: MaxFiles} }

// Error is a fault of the content itself, which no retry cures.
type Error struct{ text string }

func (e *Error) Error() string { return e.text }

func refuse(format string, args ...any) error {
	return &Error{fmt.Sprintf(format, args...)}
}

// IsZip tells a zip, even a damaged one, from a plain file.
func IsZip(r io.ReaderAt) bool {
	magic := make([]byte, 4)
	n, _ := r.ReadAt(magic, 0)
	return bytes.Equal(magic[:n], []byte("PK\x03\x04")) || bytes.Equal(magic[:n], []byte("PK\x05\x06"))
}

// budget is what is left of some limits.
type budget struct {
	limits Limits
	bytes  uint64
	files  int
}

// spend accounts for one file or folder.
func (b *budget) spend(size uint64) error {
	if b.files++; b.files > b.limits.Files {
		return refuse("there are more than %d files and folders, which is the limit", b.limits.Files)
	}
	if size > uint64(b.limits.Bytes)-b.bytes {
		return refuse("the files add up to more than %d bytes, which is the limit", b.limits.Bytes)
	}
	b.bytes += size
	return nil
}

// watchedReader stops with its context, and remembers that an error was the reader's.
type watchedReader struct {
	ctx context.Context
	r   io.Reader
	err error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.Read(p)
	if err != io.EOF {
		w.err = err
	}
	return n, err
}

// copyBuffer copies through buffer even to a file, which would allocate its own each time.
func copyBuffer(w io.Writer, r io.Reader, buffer []byte) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{w}, r, buffer)
	return err
}

func newBuffer() []byte { return make([]byte, 32<<10) }
