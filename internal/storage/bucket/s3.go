package bucket

import (
	"context"
	"errors"
	"io"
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
func (b *Bucket) putObject(ctx context.Context, key string, body io.Reader) error {
	return b.blobs.Upload(ctx, key, body, &blob.WriterOptions{
		ContentType: contentType,
		BeforeWrite: func(as func(any) bool) error {
			var client *s3.Client
			var uploader *transfermanager.Client
			if !b.blobs.As(&client) || !as(&uploader) {
				return errors.New("s3blob does not expose its uploader")
			}
			*uploader = *transfermanager.New(client, func(o *transfermanager.Options) {
				o.PartSizeBytes, o.MultipartUploadThreshold = partBytes, partBytes
				o.Concurrency, o.FailTimeout = 1, abortTimeout
			})
			return nil
		},
	})
}
