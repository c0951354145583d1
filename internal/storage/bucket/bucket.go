// Package bucket is a volume or an S3 bucket whose writes are whole or absent,
// and durable once they return.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

const contentType = "application/octet-stream"

// Bucket is safe for concurrent use.
type Bucket struct {
	blobs *blob.Bucket
	// dir is empty for S3.
	dir string
}

// Open opens file:///folder, or s3://bucket with the parameters of gocloud.dev/blob/s3blob.
func Open(ctx context.Context, address string) (*Bucket, error) {
	u, err := url.Parse(address)
	switch {
	case err == nil && u.Scheme == "file" && u.Host == "" && u.Path != "" && u.RawQuery == "":
		return openVolume(u.Path)
	case err == nil && u.Scheme == "s3":
		blobs, err := blob.OpenBucket(ctx, address)
		if err != nil {
			return nil, err
		}
		return &Bucket{blobs: blobs}, nil
	default:
		return nil, fmt.Errorf("bucket %q is neither file:///folder nor s3://bucket", address)
	}
}

// IsVolume tells a folder from S3.
func (b *Bucket) IsVolume() bool { return b.dir != "" }

// Folder is a volume's path.
func (b *Bucket) Folder() string { return b.dir }

// Close releases the bucket.
func (b *Bucket) Close() error { return b.blobs.Close() }

// Put stores all of body under key. If body or the write fails, key keeps what it had.
func (b *Bucket) Put(ctx context.Context, key string, body io.Reader) error {
	if b.IsVolume() {
		return b.putFile(ctx, key, body)
	}
	return b.putObject(ctx, key, body, func(*transfermanager.UploadObjectInput) {})
}

// Get opens an object.
func (b *Bucket) Get(ctx context.Context, key string) (*blob.Reader, error) {
	return b.blobs.NewReader(ctx, key, nil)
}

// Exists reports whether there is an object under key. An error means that this is not known.
func (b *Bucket) Exists(ctx context.Context, key string) (bool, error) {
	return b.blobs.Exists(ctx, key)
}

// Delete removes an object.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	return b.blobs.Delete(ctx, key)
}

// IsNotFound reports whether err means that an object does not exist. On a volume, none does below a file.
func IsNotFound(err error) bool {
	return gcerrors.Code(err) == gcerrors.NotFound || errors.Is(err, syscall.ENOTDIR)
}

// Below yields every object whose key starts with prefix. An error ends the sequence.
func (b *Bucket) Below(ctx context.Context, prefix string) iter.Seq2[*blob.ListObject, error] {
	return b.list(ctx, &blob.ListOptions{Prefix: prefix})
}

// Children is [Bucket.Below] with one entry for each folder in place of its content.
func (b *Bucket) Children(ctx context.Context, prefix string) iter.Seq2[*blob.ListObject, error] {
	return b.list(ctx, &blob.ListOptions{Prefix: prefix, Delimiter: "/"})
}

func (b *Bucket) list(ctx context.Context, options *blob.ListOptions) iter.Seq2[*blob.ListObject, error] {
	return func(yield func(*blob.ListObject, error) bool) {
		for objects := b.blobs.List(options); ; {
			object, err := b.next(ctx, objects)
			if errors.Is(err, io.EOF) || !yield(object, err) || err != nil {
				return
			}
		}
	}
}

// next reads a page again if a file went between the reading of its folder and of its size.
func (b *Bucket) next(ctx context.Context, objects *blob.ListIterator) (*blob.ListObject, error) {
	const attempts = 10
	for attempt := 1; ; attempt++ {
		object, err := objects.Next(ctx)
		if !b.IsVolume() || !IsNotFound(err) || attempt == attempts {
			return object, err
		}
	}
}
