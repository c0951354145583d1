package executor

import (
	"crypto/rand"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// A standby takes over within about a second of a leader that stops, and
// within leaseDuration and a second of one that dies.
const (
	leaseDuration = 12 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 400 * time.Millisecond
)

// elect turns on leader election. Routers find the leader by its identity, which starts with its mesh address.
func (e *executor) elect(options *manager.Options, clientset kubernetes.Interface) {
	options.LeaderElection = true
	options.LeaderElectionID = component
	options.LeaderElectionReleaseOnCancel = true
	options.LeaseDuration = new(leaseDuration)
	options.RenewDeadline = new(renewDeadline)
	options.RetryPeriod = new(retryPeriod)
	options.LeaderElectionResourceLockInterface = &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: e.Namespace, Name: component},
		Client:     clientset.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: e.advertised(e.Mesh) + "_" + rand.Text()},
	}
}
