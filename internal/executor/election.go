package executor

import (
	"bytes"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"lodge.dev/lodge/internal/protocol/lease"
)

// A standby takes over within about a second of a leader that stops, and
// within lease.LeaderTerm and a second of one that dies.
const (
	renewDeadline = 10 * time.Second
	retryPeriod   = 400 * time.Millisecond
)

// elect turns on leader election. Routers find the leader by its identity, which starts with its mesh address.
func (e *executor) elect(ctx context.Context, options *manager.Options, clientset kubernetes.Interface) {
	options.LeaderElection = true
	options.LeaderElectionID = lease.LeaderLease
	options.LeaderElectionReleaseOnCancel = true
	options.LeaseDuration = new(lease.LeaderTerm)
	options.RenewDeadline = new(renewDeadline)
	options.RetryPeriod = new(retryPeriod)
	options.LeaderElectionResourceLockInterface = watchedSinceNow(ctx, &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: e.Namespace, Name: lease.LeaderLease},
		Client:     clientset.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: string(lease.NewLeader(e.advertised(e.Mesh)))},
	})
}

// earlyLock lets a dead leader's term run out while the caches load. The
// election starts after that, and would count a whole term from its own first look.
type earlyLock struct {
	resourcelock.Interface
	first  []byte
	seenAt time.Time
}

func watchedSinceNow(ctx context.Context, lock resourcelock.Interface) resourcelock.Interface {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, first, err := lock.Get(ctx)
	if err != nil {
		return lock
	}
	return earlyLock{lock, first, time.Now()}
}

// Get shows a Lease as released if it has not been renewed for its whole term.
func (l earlyLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	waited := time.Since(l.seenAt) // before the request, whose answer may be old when it comes
	record, raw, err := l.Interface.Get(ctx)
	if err == nil && bytes.Equal(raw, l.first) && waited > time.Duration(record.LeaseDurationSeconds)*time.Second {
		record.HolderIdentity = ""
	}
	return record, raw, err
}
