package executor

import (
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
func (e *executor) elect(options *manager.Options, clientset kubernetes.Interface) {
	options.LeaderElection = true
	options.LeaderElectionID = lease.LeaderLease
	options.LeaderElectionReleaseOnCancel = true
	options.LeaseDuration = new(lease.LeaderTerm)
	options.RenewDeadline = new(renewDeadline)
	options.RetryPeriod = new(retryPeriod)
	options.LeaderElectionResourceLockInterface = &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: e.Namespace, Name: lease.LeaderLease},
		Client:     clientset.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: string(lease.NewLeader(e.advertised(e.Mesh)))},
	}
}
