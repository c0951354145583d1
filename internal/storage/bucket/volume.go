package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
)

// partialSuffix ends the name under which fileblob writes a file, until it renames it.
const partialSuffix = ".tmp"

func openVolume(dir string) (*Bucket, error) {
	blobs, err := fileblob.OpenBucket(dir, &fileblob.Options{
		CreateDir:   true,
		DirFileMode: 0o770,
		// A rename is atomic only within one file system, and only for one file.
		NoTempDir: true,
		Metadata:  fileblob.MetadataDontWrite,
	})
	if err != nil {
		return nil, fmt.Errorf("open folder %q: %w", dir, err)
	}
	return &Bucket{blobs: blobs, dir: dir}, nil
}

// putFile adds what fileblob leaves out: the file reaches the disk before it gets
// its name, and the name before the call returns.
func (b *Bucket) putFile(ctx context.Context, key string, body io.Reader) error {
	ctx, discard := context.WithCancel(ctx)
	defer discard()
	var file *os.File
	w, err := b.blobs.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: contentType,
		BeforeWrite: func(as func(any) bool) error {
			if !as(&file) {
				return errors.New("fileblob does not expose its file")
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	if _, err = io.Copy(w, body); err == nil {
		// The time is part of a file's version, and the kernel's clock for files is coarse. Not every volume lets it be set.
		_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
		err = file.Sync()
	}
	if err != nil {
		discard()
		_ = w.Close() // removes the partial file, and reports only the cancellation
		return err
	}
	if err := w.Close(); err != nil {
		_ = os.Remove(file.Name()) // fileblob leaves it when closing it fails
		return err
	}
	// Any folder on the way may be new too.
	for folder := key; folder != "."; {
		folder = path.Dir(folder)
		if err := syncFolder(filepath.Join(b.dir, folder)); err != nil {
			return err
		}
	}
	return nil
}

func syncFolder(name string) error {
	folder, err := os.Open(name)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// Sweep removes the partial files that a crash has left below a folder. No write
// may be under way there. On S3, a partial upload is no object.
func (b *Bucket) Sweep(folder string) error {
	if !b.IsVolume() {
		return nil
	}
	root := filepath.Join(b.dir, folder)
	if err := os.MkdirAll(root, 0o770); err != nil {
		return err
	}
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(name, partialSuffix) {
			return os.Remove(name)
		}
		return err
	})
}

// HasFolder reports whether a volume is seen to have a folder, be it empty.
func (b *Bucket) HasFolder(folder string) bool {
	info, err := os.Stat(filepath.Join(b.dir, folder))
	return err == nil && info.IsDir()
}

// IsFull reports whether a write failed for lack of room.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}
