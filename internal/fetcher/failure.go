package fetcher

import (
	"context"
	"errors"
	"net/http"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
)

// These repeat constants of api/lodge/v1, which would bring Kubernetes' types with it.
const (
	reasonSecretNotFound    = "SecretNotFound"
	reasonConfigMapNotFound = "ConfigMapNotFound"
	reasonDownloadFailed    = "DownloadFailed"
	reasonChecksumMismatch  = "ChecksumMismatch"
	reasonBadArchive        = "BadArchive"
	reasonLoadFailed        = "LoadFailed"
	reasonBuildFailed       = "BuildFailed"
	reasonUploadFailed      = "UploadFailed"
)

// A request that may succeed later is made attempts times, with pauses that
// start at firstPause and triple. Longer outages are the executor's to retry.
const (
	attempts   = 4
	firstPause = 100 * time.Millisecond

	retryAfterSeconds = 2
)

// lasting is a failure that waiting will not mend.
func lasting(reason, format string, args ...any) error {
	return problem.New(http.StatusInternalServerError, reason, format, args...)
}

// passing is a failure after which another try may succeed.
func transient(reason, format string, args ...any) error {
	failure := problem.New(http.StatusServiceUnavailable, reason, format, args...)
	failure.RetryAfter = retryAfterSeconds
	return failure
}

// failureOf returns err's problem. Any other error is the node's, such as a full disk.
func failureOf(err error, reason string) *problem.Problem {
	return problem.As(errors.Join(err, transient(reason, "%v", err)))
}

// retry calls try again while it fails with a passing problem.
func retry(ctx context.Context, try func() error) error {
	pause := firstPause
	for attempt := 1; ; attempt++ {
		err := try()
		if failure := problem.As(err); failure == nil || !failure.Transient() || attempt == attempts || !sleep.For(ctx, pause) {
			return err
		}
		pause *= 3
	}
}
