package collector

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// followed is a pod whose output is kept.
type followed struct {
	key     client.ObjectKey
	view    atomic.Pointer[view]
	streams []*stream
	// heldSince is when the pod was first about to be deleted, which closes doomed.
	heldSince atomic.Pointer[time.Time]
	doomed    chan struct{}
	// present ends when the pod has gone.
	present context.Context
	leave   context.CancelFunc
}

// view is the latest that is known of a pod.
type view struct {
	pod *corev1.Pod
	subject
}

// follow starts a stream for each of a pod's containers.
func (c *Collector) follow(pod *corev1.Pod, s subject, resumed bool) *followed {
	f := &followed{key: client.ObjectKeyFromObject(pod), doomed: make(chan struct{})}
	f.present, f.leave = context.WithCancel(c.life)
	f.update(pod, s)
	for _, container := range containersOf(pod, s.kind) {
		st := &stream{
			Collector: c, pod: f, container: container, name: string(pod.UID) + "/" + container,
			resumed: resumed, changed: make(chan struct{}, 1),
		}
		f.streams = append(f.streams, st)
		c.tasks.Go(st.follow)
	}
	return f
}

func (f *followed) update(pod *corev1.Pod, s subject) {
	f.view.Store(&view{pod, s})
	if pod.DeletionTimestamp != nil {
		f.doom(time.Now())
	}
	for _, st := range f.streams {
		select {
		case st.changed <- struct{}{}:
		default:
		}
	}
}

func (f *followed) doom(now time.Time) {
	if f.heldSince.CompareAndSwap(nil, &now) {
		close(f.doomed)
	}
}

func (f *followed) holds(now time.Time) bool {
	f.doom(now)
	return now.Sub(*f.heldSince.Load()) < maxHold && slices.ContainsFunc(f.streams, (*stream).exposed)
}

// pause waits for d, or until the pod has gone. If hurry is closed first, that ends it too.
func (f *followed) pause(d time.Duration, hurry <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-hurry:
	case <-f.present.Done():
	}
}
