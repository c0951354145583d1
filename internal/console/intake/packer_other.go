//go:build !unix

package intake

import "errors"

func forbidOpening() error { return errors.ErrUnsupported }
