package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/netprobe"
)

const (
	linkNetwork = "network"
	// probeTimeout has room for two pods to be scheduled and to pull their image.
	probeTimeout = 2*time.Minute + netprobe.Patience
)

// network tries whether NetworkPolicies are enforced. The doctor is run often, and by scripts, so it starts pods only when asked.
func (e *exam) network(ctx context.Context) {
	about := subject{link: linkNetwork}
	if !e.ProbeNetwork {
		e.add(about, Skipped, "", "whether NetworkPolicies are enforced is not tried, since that starts two pods; add --probe-network")
		return
	}
	if err := e.mayProbe(ctx); err != nil {
		e.add(about, Skipped, "", "NetworkPolicies were not tried: %v", err)
		return
	}
	probe := networkProbe{executor: e.executor, id: rand.String(8)}
	result, err := e.runProbe(ctx, probe)
	switch {
	case err != nil:
		e.add(about, Skipped, "", "NetworkPolicies were not tried, since the probe did not run: %v", err)
	case !result.Control:
		e.add(about, Skipped, "", "the probe tells nothing, since its pods did not reach each other on the port that its policies allow")
	case result.Enforced():
		e.ok(about, "NetworkPolicies are enforced: a pod reached the port that they allow, and neither of those that they close")
	default:
		e.add(about, Fault, ReasonPoliciesNotEnforced, "for %s a pod went on connecting against the rules on %s", netprobe.Patience, ignoredRules(result))
	}
	if err := e.removeProbes(ctx, probe.id); err != nil {
		e.add(about, Warning, ReasonProbeLeft, "%v", err)
	}
}

func ignoredRules(result netprobe.Result) string {
	var ignored []string
	if result.Ingress {
		ignored = append(ignored, "ingress")
	}
	if result.Egress {
		ignored = append(ignored, "egress")
	}
	return strings.Join(ignored, " and ")
}

// mayProbe asks for every right beforehand, so that nothing is created that could not be removed.
func (e *exam) mayProbe(ctx context.Context) error {
	for _, kind := range [][2]string{{corev1.GroupName, "pods"}, {networkingv1.GroupName, "networkpolicies"}} {
		for _, verb := range []string{"create", "get", "list", "delete"} {
			review := &authorizationv1.SelfSubjectAccessReview{}
			review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{Namespace: e.LodgeNamespace, Verb: verb, Group: kind[0], Resource: kind[1]}
			if err := e.client.Create(ctx, review); err != nil {
				return err
			}
			if !review.Status.Allowed {
				return fmt.Errorf("you may not %s %s in namespace %s", verb, kind[1], e.LodgeNamespace)
			}
		}
	}
	if e.executor == nil {
		return errors.New("the probe runs the image of the executor's Deployment, which is not known")
	}
	return nil
}

func (e *exam) runProbe(ctx context.Context, probe networkProbe) (result netprobe.Result, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	for _, policy := range probe.policies() {
		if err := e.client.Create(ctx, policy); err != nil {
			return result, err
		}
	}
	listener := probe.pod(endListener)
	err = e.runPod(ctx, listener, func() bool { return listener.Status.Phase == corev1.PodRunning && listener.Status.PodIP != "" })
	if err != nil {
		return result, err
	}
	dialer := probe.pod(endDialer, listener.Status.PodIP)
	if err := e.runPod(ctx, dialer, func() bool { return dialer.Status.Phase == corev1.PodSucceeded }); err != nil {
		return result, err
	}
	for _, container := range dialer.Status.ContainerStatuses {
		if exit := container.State.Terminated; container.Name == endDialer && exit != nil && json.Unmarshal([]byte(exit.Message), &result) == nil {
			return result, nil
		}
	}
	return result, fmt.Errorf("pod %s ended without a result", dialer.Name)
}

// runPod creates a pod, and reads it again until done is true or it has failed.
func (e *exam) runPod(ctx context.Context, pod *corev1.Pod, done func() bool) error {
	if err := e.client.Create(ctx, pod); err != nil {
		return err
	}
	return cluster.Await(ctx, func(ctx context.Context) error {
		var latest corev1.Pod
		if err := e.client.Get(ctx, client.ObjectKeyFromObject(pod), &latest); err != nil {
			return err
		}
		*pod = latest
		switch fault := podspec.Fault(pod); {
		case done():
			return nil
		case fault == nil || succeeding(pod):
			return cluster.Pending("pod %s is %s", pod.Name, pod.Status.Phase)
		case fault.Transient() && pod.Status.Phase != corev1.PodFailed:
			return cluster.Pending("pod %s: %s", pod.Name, fault.Detail)
		default:
			return fmt.Errorf("pod %s: %s", pod.Name, fault.Detail)
		}
	})
}

// succeeding is true between a container's clean exit and the pod's phase, which the kubelet reports later.
func succeeding(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return len(statuses) > 0 && statuses[0].State.Terminated != nil && statuses[0].State.Terminated.ExitCode == 0
}

// removeProbes deletes this run's objects, also after an interrupt, and those of any run that was killed.
func (e *exam) removeProbes(ctx context.Context, id string) (failed error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	for _, list := range []client.ObjectList{&corev1.PodList{}, &networkingv1.NetworkPolicyList{}} {
		failed = errors.Join(failed, e.client.List(ctx, list, client.InNamespace(e.LodgeNamespace), client.HasLabels{labelProbe}))
		_ = meta.EachListItem(list, func(item runtime.Object) error { // these are lists, and this returns no error
			obj, _ := item.(client.Object)
			abandoned := time.Since(obj.GetCreationTimestamp().Time) > overdue+probeTimeout
			if obj.GetLabels()[labelProbe] == id || abandoned {
				failed = errors.Join(failed, client.IgnoreNotFound(e.client.Delete(ctx, obj)))
			}
			return nil
		})
	}
	return failed
}
