package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/model/rights"
)

// life tells one run of a pod's containers from the next.
type life struct {
	uid      types.UID
	restarts int32
}

// controlPlane returns Lodge's running pods by name. It goes by their accounts, which no chart value renames.
func (r *run) controlPlane(ctx context.Context) (map[string]life, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	var pods corev1.PodList
	if err := r.cluster.List(ctx, &pods, client.InNamespace(r.LodgeNamespace)); err != nil {
		return nil, fmt.Errorf("list the control plane's pods: %w", err)
	}
	servers := []rights.Component{rights.Executor, rights.Router, rights.Storage, rights.Console}
	lives := map[string]life{}
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp != nil || !slices.Contains(servers, rights.Component(pod.Spec.ServiceAccountName)) {
			continue
		}
		l := life{uid: pod.UID}
		for _, container := range pod.Status.ContainerStatuses {
			l.restarts += container.RestartCount
		}
		lives[pod.Name] = l
	}
	return lives, nil
}

func (r *run) checkRestarts(ctx context.Context, before map[string]life) error {
	if len(before) == 0 {
		r.Report(NoRestarts{Namespace: r.LodgeNamespace})
		return nil
	}
	after, err := r.controlPlane(ctx)
	if err == nil {
		err = restarts(before, after)
	}
	if err != nil {
		return r.fail("No control-plane pod restarts", err)
	}
	r.Report(NoRestarts{Namespace: r.LodgeNamespace, Pods: len(before)})
	return nil
}

// restarts lets new pods pass: scaling out is no restart.
func restarts(before, after map[string]life) error {
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(before)) {
		switch was, is := before[name], after[name]; {
		case is.uid != was.uid:
			faults = append(faults, fmt.Errorf("pod %s was deleted", name))
		case is.restarts != was.restarts:
			faults = append(faults, fmt.Errorf("pod %s restarted", name))
		}
	}
	return errors.Join(faults...)
}
