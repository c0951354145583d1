//go:build unix

package intake

import "syscall"

// forbidOpening leaves the process with the descriptors that it has, for good: no file, folder or socket can be opened.
func forbidOpening() error { return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{}) }
