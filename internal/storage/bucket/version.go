package bucket

import (
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"gocloud.dev/blob"
)

// VersionOf returns what tells an object from another under its key. It is empty if the server does not say.
func (b *Bucket) VersionOf(object *blob.Reader) string {
	if b.IsVolume() {
		return fileVersion(object.Size(), object.ModTime())
	}
	var answer s3.GetObjectOutput
	object.As(&answer)
	return quoted(answer.ETag)
}

// ListedVersion is [Bucket.VersionOf] without opening the object.
func (b *Bucket) ListedVersion(object *blob.ListObject) string {
	if b.IsVolume() {
		return fileVersion(object.Size, object.ModTime)
	}
	var entry types.Object
	object.As(&entry)
	return quoted(entry.ETag)
}

func fileVersion(size int64, written time.Time) string {
	return fmt.Sprintf("%d.%d", size, written.UnixNano())
}

// quoted gives an ETag the quotes that some servers leave out of a listing.
func quoted(tag *string) string {
	if bare := strings.Trim(aws.ToString(tag), `"`); bare != "" {
		return `"` + bare + `"`
	}
	return ""
}
