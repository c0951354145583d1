package executor

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// heldLock is a Lease that another executor holds.
type heldLock struct {
	resourcelock.Interface
	renewals int
}

func (l *heldLock) Get(context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	return &resourcelock.LeaderElectionRecord{HolderIdentity: "other", LeaseDurationSeconds: 15}, fmt.Append(nil, l.renewals), nil
}

func TestATermRunsOutWhileCachesLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := &heldLock{}
		lock := watchedSinceNow(t.Context(), held)
		expect := func(when, want string) {
			t.Helper()
			if record, _, err := lock.Get(t.Context()); err != nil || record.HolderIdentity != want {
				t.Errorf("%s: %+v, %v; want the holder %q", when, record, err, want)
			}
		}
		time.Sleep(14 * time.Second)
		expect("within the term", "other")
		time.Sleep(2 * time.Second)
		expect("after it", "")
		held.renewals++
		expect("after a renewal", "other")
	})
}
