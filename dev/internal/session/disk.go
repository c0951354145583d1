package session

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"lodge.dev/lodge/internal/base/sleep"
)

const (
	// scantBytes is below the 64 MB that etcd takes at a time.
	scantBytes   = 32 << 20
	diskInterval = time.Second
)

// diskTrouble says that the folder's disk is as good as full, or is empty.
func (s *session) diskTrouble() string {
	var disk syscall.Statfs_t
	if syscall.Statfs(s.dir.State(), &disk) != nil {
		return ""
	}
	free := disk.Bavail * uint64(disk.Bsize)
	if free >= scantBytes {
		return ""
	}
	return fmt.Sprintf("the disk of %s is full (%d MiB free): free some space, or choose another --dir", s.dir.File(""), free>>20)
}

// watchDisk warns on the terminal each time that the disk fills, since the log is on it too.
func (s *session) watchDisk(ctx context.Context) {
	for warned := false; sleep.For(ctx, diskInterval); {
		trouble := s.diskTrouble()
		if trouble != "" && !warned {
			fmt.Fprintln(os.Stderr, "warning:", trouble)
		}
		warned = trouble != ""
	}
}

// explain adds where to look for the cause of the session's end.
func (s *session) explain(err error) error {
	if trouble := s.diskTrouble(); trouble != "" {
		return fmt.Errorf("%w; %s", err, trouble)
	}
	return fmt.Errorf("%w (the log is %s)", err, s.dir.File(logFile))
}

// abort ends the process without stopping its parts, which would wait for a control plane that is gone. The watchdog ends the pods.
func (s *session) abort(err error) {
	fmt.Fprintln(os.Stderr, "error:", s.explain(err))
	os.Exit(1)
}
