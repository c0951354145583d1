package executor

import (
	"cmp"
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/build"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/stock"
)

func (f *functions) addBuilds(ctx context.Context) error {
	return build.Setup(ctx, f.manager, build.Options{
		Directory: f.directory, Status: f.status, Metrics: f.metrics, Log: f.Log,
		Pods: f.deployments.Pods, CreatePod: f.createBuildPod, Key: f.key, StorageURL: f.StorageURL, Namespace: f.Namespace,
		Stock: stock.NewClient(f.StorageMesh, f.tls), SweepInterval: f.ArchiveSweep,
		Timeout: f.BuildTimeout, Max: f.MaxBuilds, Stall: f.stall, AwaitLog: f.awaitLog, Runtimes: f.Runtimes,
	})
}

func (f *functions) stall(pod *corev1.Pod) *problem.Problem {
	if pods := f.fleet.Load(); pods != nil {
		return pods.Stall(pod)
	}
	return nil
}

// createBuildPod counts a build among the tenant's pods. Where there is no room, an idle pod gives way, as it does for a call.
func (f *functions) createBuildPod(ctx context.Context, pkg string, pod *corev1.Pod, plan membership.Plan, wake func()) error {
	room := f.capacity.Load()
	if room == nil {
		return errors.New("the executor has not taken over the pods yet")
	}
	asker := lease.Function{Namespace: pod.Namespace, Name: pkg}
	bid := capacity.Bid{
		Bidder: capacity.Bidder{Tenant: pod.Namespace, Kind: lodgev1.RoleBuild, Name: pkg}, Wants: capacity.Wants{capacity.Soon: 1}, Wake: wake,
	}
	err := room.StartInTurn(ctx, bid, fleet.BuildPod(pod), plan)
	if obstacle := cmp.Or(problem.As(err), podspec.Refusal(err)); capacity.Short(obstacle) {
		room.Ask(capacity.Need{Asker: asker, Obstacle: obstacle})
		return obstacle
	}
	room.Done(asker)
	return err
}
