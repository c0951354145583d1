package node

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	firstRetry = 20 * time.Millisecond
	lastRetry  = 2 * time.Second
)

// pod runs one Pod from binding to final deletion.
type pod struct {
	node *Node
	// obj is the Pod as first seen, for all that cannot change.
	obj    *corev1.Pod
	latest atomic.Pointer[corev1.Pod]
	dir    string
	ports  portMap

	// Each of these contexts ends no later than the one before it.
	present context.Context // until the Pod is gone from the API, or the node stops
	alive   context.Context // until the grace period is over
	wanted  context.Context // until the containers are asked to stop

	drop, kill, stop context.CancelFunc

	deleted     chan struct{}
	markDeleted func()
	dirty       chan struct{}

	mu          sync.Mutex // guards what follows, and the containers' state
	inits, apps []*container
	started     metav1.Time
	initialized bool
	finished    bool
	expired     bool
}

func newPod(ctx context.Context, n *Node, obj *corev1.Pod) *pod {
	p := &pod{
		node: n, obj: obj, dir: filepath.Join(n.Dir, string(obj.UID)), ports: portMap{},
		deleted: make(chan struct{}), dirty: make(chan struct{}, 1), started: metav1.Now().Rfc3339Copy(),
	}
	p.latest.Store(obj)
	p.markDeleted = sync.OnceFunc(func() { close(p.deleted) })
	p.present, p.drop = context.WithCancel(ctx)
	p.alive, p.kill = context.WithCancel(p.present)
	p.wanted, p.stop = context.WithCancel(p.alive)
	if obj.Status.StartTime != nil {
		p.started = *obj.Status.StartTime
	}
	for i := range obj.Spec.InitContainers {
		p.inits = append(p.inits, newContainer(p, &obj.Spec.InitContainers[i], true, obj.Status.InitContainerStatuses))
	}
	for i := range obj.Spec.Containers {
		p.apps = append(p.apps, newContainer(p, &obj.Spec.Containers[i], false, obj.Status.ContainerStatuses))
	}
	if obj.DeletionTimestamp != nil {
		p.stop()
	}
	return p
}

// update takes in a newer version of the Pod. It does not block.
func (p *pod) update(obj *corev1.Pod) {
	p.latest.Store(obj)
	if obj.DeletionTimestamp != nil {
		p.markDeleted()
		p.terminate(obj.DeletionGracePeriodSeconds)
	}
}

// terminate asks the containers to stop. Of several grace periods, the one that ends first counts.
func (p *pod) terminate(graceSeconds *int64) {
	p.stop()
	timer := time.AfterFunc(seconds(graceSeconds), p.kill)
	context.AfterFunc(p.alive, func() { timer.Stop() })
}

func (p *pod) run(node context.Context) {
	defer func() {
		if err := removeAll(p.dir); err != nil && node.Err() == nil {
			p.node.Log.Warn("a pod's folder remains", "error", err)
		}
	}()
	if !terminal(p.obj) && p.node.retry(p.wanted, "bind a pod", func() error { return p.admit(p.present) }) {
		var reporter sync.WaitGroup
		reporter.Go(p.report)
		p.runContainers()
		p.change(func() { p.finished = true })
		reporter.Wait()
	}
	p.ports.release()

	select {
	case <-p.present.Done():
	case <-p.deleted:
		p.node.retry(p.present, "delete a pod", func() error {
			options := metav1.NewDeleteOptions(0)
			options.Preconditions = metav1.NewUIDPreconditions(string(p.obj.UID))
			return p.node.client.CoreV1().Pods(p.obj.Namespace).Delete(p.present, p.obj.Name, *options)
		})
	}
}

// runContainers returns once no container runs or ever will again.
func (p *pod) runContainers() {
	// Sidecars are stopped last, whether the others are stopped or finish.
	sidecarsWanted, stopSidecars := context.WithCancel(p.alive)
	var background sync.WaitGroup
	defer func() {
		p.terminate(p.obj.Spec.TerminationGracePeriodSeconds)
		stopSidecars()
		background.Wait()
	}()

	if limit := p.obj.Spec.ActiveDeadlineSeconds; limit != nil {
		deadline := time.AfterFunc(time.Until(p.started.Add(seconds(limit))), func() {
			p.change(func() { p.expired = true })
			p.terminate(p.obj.Spec.TerminationGracePeriodSeconds)
		})
		defer deadline.Stop()
	}
	if !p.awaitVolumes() {
		return
	}
	background.Go(p.refreshVolumes)

	for _, c := range p.inits {
		if !c.sidecar() {
			if !c.run(p.wanted) {
				return
			}
			continue
		}
		background.Go(func() { c.run(sidecarsWanted) })
		select {
		case <-c.up:
		case <-p.wanted.Done():
			return
		}
	}
	p.change(func() { p.initialized = true })

	var apps sync.WaitGroup
	for _, c := range p.apps {
		apps.Go(func() { c.run(p.wanted) })
	}
	apps.Wait()
}

// change alters the pod's state under its lock, and has it reported.
func (p *pod) change(alter func()) {
	p.mu.Lock()
	alter()
	p.mu.Unlock()
	select {
	case p.dirty <- struct{}{}:
	default:
	}
}

// retry repeats a write to the API until it succeeds, its object is gone, or ctx ends.
func (n *Node) retry(ctx context.Context, what string, write func() error) bool {
	for delay := firstRetry; ctx.Err() == nil; delay = min(2*delay, lastRetry) {
		err := write()
		if err == nil || apierrors.IsNotFound(err) {
			return err == nil
		}
		if sleep(ctx, delay) {
			n.Log.Warn("cannot "+what+"; retrying", "error", err)
		}
	}
	return false
}

// sleep returns false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// seconds is capped well short of where a Duration overflows.
func seconds(n *int64) time.Duration {
	if n == nil {
		return 0
	}
	return time.Duration(min(*n, 1<<32)) * time.Second
}

func terminal(obj *corev1.Pod) bool {
	return obj.Status.Phase == corev1.PodSucceeded || obj.Status.Phase == corev1.PodFailed
}
