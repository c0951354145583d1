package bucket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob" // registers s3://
)

const (
	// partBytes is the smallest part that S3 takes. An upload holds three in memory.
	partBytes = 5 << 20
	// abortTimeout is for discarding the parts of an upload whose context has ended.
	abortTimeout = 30 * time.Second
)

// putObject swaps s3blob's uploader for one with two settings that it does not
// offer. Its own buffers 16 MiB at first, and leaves a cancelled upload's parts behind.
func (b *Bucket) putObject(ctx context.Context, key string, body io.Reader, edit func(*transfermanager.UploadObjectInput)) error {
	return b.blobs.Upload(ctx, key, body, &blob.WriterOptions{
		ContentType: contentType,
		BeforeWrite: func(as func(any) bool) error {
			var client *s3.Client
			var uploader *transfermanager.Client
			var request *transfermanager.UploadObjectInput
			if !b.blobs.As(&client) || !as(&uploader) || !as(&request) {
				return errors.New("s3blob does not expose its uploader")
			}
			edit(request)
			*uploader = *transfermanager.New(withChecksumSetting(client), func(o *transfermanager.Options) {
				o.PartSizeBytes, o.MultipartUploadThreshold = partBytes, partBytes
				o.Concurrency, o.FailTimeout = 1, abortTimeout
			})
			return nil
		},
	})
}

// ErrChanged is the error of [Bucket.Replace] when another writer came first.
var ErrChanged = errors.New("the object has changed")

// Replace stores body in S3 if key still has that version, or for an empty version, nothing.
func (b *Bucket) Replace(ctx context.Context, key, version string, body []byte) error {
	err := b.putObject(ctx, key, bytes.NewReader(body), func(request *transfermanager.UploadObjectInput) {
		if version == "" {
			request.IfNoneMatch = new("*")
		} else {
			request.IfMatch = &version
		}
	})
	var answer interface{ HTTPStatusCode() int }
	if errors.As(err, &answer) {
		switch answer.HTTPStatusCode() {
		case http.StatusPreconditionFailed, http.StatusConflict:
			return fmt.Errorf("%w: %w", ErrChanged, err)
		case http.StatusNotImplemented:
			// On a server without conditions, a rare race is better than storing nothing.
			return b.Put(ctx, key, bytes.NewReader(body))
		}
	}
	return err
}
