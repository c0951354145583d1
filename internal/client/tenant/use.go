package tenant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Use is how much a tenant uses, by the name of the limit. It lacks what is not known.
type Use map[string]int64

// Meter reads a part of a tenant's use.
type Meter func(context.Context) (Use, error)

// Measure reads all meters at once. It returns what those that work have read, and why the others do not.
func Measure(ctx context.Context, meters ...Meter) (Use, []error) {
	var (
		mu      sync.Mutex
		reading sync.WaitGroup
		all     = Use{}
		errs    []error
	)
	for _, meter := range meters {
		reading.Go(func() {
			part, err := meter(ctx)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				errs = append(errs, err)
			} else {
				maps.Copy(all, part)
			}
		})
	}
	reading.Wait()
	return all, errs
}

// Meters returns those for all that the API server knows.
func (c Client) Meters() []Meter {
	return []Meter{
		c.count(Functions, "FunctionList"), c.count(Routes, "HTTPTriggerList"), c.count(Timers, "TimeTriggerList"),
		c.count(Watches, "KubernetesWatchTriggerList"), c.count(QueueTriggers, "MessageQueueTriggerList"),
		c.canaries, c.pods, c.quota,
	}
}

func (c Client) count(limit, kind string) Meter {
	return func(ctx context.Context) (Use, error) {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: fissionv1.GroupVersion().String(), Kind: kind}}
		err := c.list(ctx, list)
		return Use{limit: int64(len(list.Items))}, err
	}
}

func (c Client) canaries(ctx context.Context) (Use, error) {
	var canaries fissionv1.CanaryConfigList
	err := c.list(ctx, &canaries)
	use := Use{Canaries: 0}
	for i := range canaries.Items {
		if !canaries.Items[i].Ended() {
			use[Canaries]++
		}
	}
	return use, err
}

// pods includes the shared ones, which are in another namespace and show only in their Functions.
func (c Client) pods(ctx context.Context) (Use, error) {
	var (
		pods      corev1.PodList
		functions fissionv1.FunctionList
	)
	if err := errors.Join(c.list(ctx, &pods, client.HasLabels{lodgev1.LabelRole}), c.list(ctx, &functions)); err != nil {
		return nil, err
	}
	use := Use{Pods: int64(len(pods.Items)), Spares: 0, ConcurrentBuilds: 0}
	for i := range functions.Items {
		use[Pods] += int64(functions.Items[i].Status.SharedPods)
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		ended := pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		switch role := pod.Labels[lodgev1.LabelRole]; {
		case ended:
		case role == lodgev1.RoleBuild:
			use[ConcurrentBuilds]++
		case role == lodgev1.RolePool && pod.Labels[fissionv1.LabelFunctionUID] == "":
			use[Spares]++
		}
	}
	return use, nil
}

// quota reads what Kubernetes has counted against the plan's resources.
func (c Client) quota(ctx context.Context) (Use, error) {
	var quotas corev1.ResourceQuotaList
	err := c.list(ctx, &quotas, client.MatchingLabels{lodgev1.LabelRole: lodgev1.RoleTenant})
	use := Use{}
	for i := range quotas.Items {
		for name, used := range quotas.Items[i].Status.Used {
			use[prefixTotal+string(name)] = amount(name, used)
		}
	}
	return use, err
}

func (c Client) list(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if err := c.Cluster.List(ctx, list, append(options, client.InNamespace(c.Name))...); err != nil {
		return fmt.Errorf("count what tenant %q uses: %w", c.Name, err)
	}
	return nil
}
