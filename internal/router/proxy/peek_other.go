//go:build !unix

package proxy

// quiet cannot tell here, so no connection is used twice.
func quiet(uintptr) bool { return false }
