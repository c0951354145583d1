package fleet

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/model/podspec"
)

const (
	// The Events of a pod that its node has not set up are read after firstLook,
	// which spares a normal start, and then ever later up to lastLook.
	firstLook = 3 * time.Second
	lastLook  = 30 * time.Second
	// hiccupLimit is how long a cause that may pass is left to do so. Busy nodes warn of many.
	hiccupLimit = 8 * time.Second

	eventReaders = 4
	eventTimeout = 5 * time.Second
	maxEvents    = 100
)

// stall is what a record knows of a pod that stays in ContainerCreating.
type stall struct {
	// possible is true while the pod's status shows neither progress nor a fault.
	possible bool
	// watched is set once a goroutine reads the Events.
	watched bool
	fault   *problem.Problem
}

// Stall returns what a pod's Events say holds it up, or nil.
func (f *Fleet) Stall(pod *corev1.Pod) *problem.Problem {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.pods[pod.Namespace][pod.Name]; r != nil && r.Target.UID == string(pod.UID) && r.stalling() {
		return r.stall.fault
	}
	return nil
}

// seeStall takes in what the Events say of a pod that has been waiting for so long.
func (r *record) seeStall(fault *problem.Problem, waited time.Duration, now time.Time) {
	hiccup := fault != nil && fault.Transient() && waited < hiccupLimit
	if r.stalling() && !hiccup {
		r.stall.fault = podspec.Refine(r.stall.fault, fault)
		r.enter(r.Phase, r.stall.fault, now)
	}
}

func (r *record) stalling() bool { return r.stall.possible && !r.over() }

// watchStall reads a pod's Events until its node has set it up.
func (f *Fleet) watchStall(r *record) {
	began := time.Now()
	for pause := firstLook; sleep.For(f.life, pause); pause = min(2*pause, lastLook) {
		events, stalling := f.readEvents(r)
		if !stalling {
			return
		}
		fault, cleared := podspec.Stall(events)
		// Events expire, so finding none proves nothing.
		if fault != nil || cleared {
			f.change(r, func(now time.Time) { r.seeStall(fault, now.Sub(began), now) })
		}
		if cleared {
			return
		}
	}
}

// readEvents waits for its turn, and then asks the API server only if the pod is still stalling.
func (f *Fleet) readEvents(r *record) (events []corev1.Event, stalling bool) {
	f.eventTurns <- struct{}{}
	defer func() { <-f.eventTurns }()
	f.mu.Lock()
	pod, stalling := r.Pod, r.stalling()
	f.mu.Unlock()
	if !stalling {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(f.life, eventTimeout)
	defer cancel()
	list, err := f.config.Core.Events(pod.Key.Namespace).List(ctx, metav1.ListOptions{
		FieldSelector: fields.OneTermEqualSelector("involvedObject.uid", pod.Target.UID).String(), Limit: maxEvents,
	})
	if err != nil {
		f.config.Log.Info("cannot read why a pod does not start", "tenant", pod.Key.Namespace, "pod", pod.Key.Name, "error", err)
		return nil, true
	}
	return list.Items, true
}
