package executor

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/build"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/stock"
)

func (f *functions) addBuilds(ctx context.Context) error {
	return build.Setup(ctx, f.manager, build.Options{
		Directory: f.directory, Status: f.status, Metrics: f.metrics, Log: f.Log,
		Pods: f.deployments.Pods, CreatePod: f.createBuildPod, Key: f.key, StorageURL: f.StorageURL, Namespace: f.Namespace,
		Stock: stock.NewClient(f.StorageMesh, f.tls), SweepInterval: f.ArchiveSweep,
		Timeout: f.BuildTimeout, Max: f.MaxBuilds, Stall: f.stall,
	})
}

func (f *functions) stall(pod *corev1.Pod) *problem.Problem {
	if pods := f.fleet.Load(); pods != nil {
		return pods.Stall(pod)
	}
	return nil
}

// createBuildPod counts a build among the tenant's pods. Where there is no room,
// a spare gives way for the build's next try; a warm pod does not.
func (f *functions) createBuildPod(ctx context.Context, pod *corev1.Pod, limit int) (room bool, err error) {
	pods := f.fleet.Load()
	if pods == nil {
		return true, errors.New("the executor has not taken over the pods yet")
	}
	err = pods.CreateBuild(ctx, pod, limit)
	full, refusal := errors.Is(err, fleet.ErrFull), podspec.Refusal(err)
	if full || (refusal != nil && refusal.Reason == lodgev1.ReasonQuotaExceeded) {
		f.pools.Load().Crowded(pod.Namespace)
		neighbours := pods.In(pod.Namespace)
		if i := slices.IndexFunc(neighbours, func(p fleet.Pod) bool { return p.Unassigned() && p.Phase == fleet.Spare }); i >= 0 {
			pods.Delete(neighbours[i], fleet.ExitGrace)
		}
	}
	if full {
		return false, nil
	}
	return true, err
}
