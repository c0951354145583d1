package fleet

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// observe takes in one event of the pod watch.
func (f *Fleet) observe(before, after *corev1.Pod) {
	var changed []Pod
	key := client.ObjectKeyFromObject(cmp.Or(after, before))

	f.mu.Lock()
	r := f.pods[key.Namespace][key.Name]
	// After a break in the watch, a namesake arrives as an update.
	namesake := r != nil && after != nil && r.Target.UID != "" && r.Target.UID != string(after.UID)
	deleted := r != nil && after == nil
	if deleted || namesake {
		f.remove(r)
		changed, r = append(changed, r.Pod), nil
	}
	if after != nil {
		var was Pod
		if r == nil {
			r = f.recognise(key, after)
		} else {
			was = r.Pod
		}
		if f.update(r, after); r.Pod != was {
			changed = append(changed, r.Pod)
		}
	}
	f.mu.Unlock()

	for _, pod := range changed {
		f.config.Changed(pod)
	}
}

// recognise adds a pod that this executor did not create. Labels alone earn it
// nothing: without a seal it has no token, so it is counted but never used.
func (f *Fleet) recognise(key client.ObjectKey, pod *corev1.Pod) *record {
	r := f.add(Pod{Key: key, Role: pod.Labels[lodgev1.LabelRole]})
	assignment := fetcherapi.Assignment{
		Function:    pod.Labels[fissionv1.LabelFunctionName],
		FunctionUID: pod.Labels[fissionv1.LabelFunctionUID],
		Revision:    pod.Annotations[annotationRevision],
	}
	switch seal := pod.Annotations[annotationSeal]; {
	case r.Pooled() && seal == f.config.Keys.poolSeal(key):
		r.Target.Token = f.config.Keys.poolToken(key)
		r.Environment, r.Template = pod.Labels[fissionv1.LabelEnvironmentName], pod.Annotations[annotationTemplate]
		r.MadeFor, r.Adopted = types.UID(pod.Annotations[annotationMadeFor]), true
		if key.Namespace == lodgev1.SharedNamespace(f.config.Directory.Rules.Home) {
			r.Commons = commonsOf(pod)
			tenant, uid := f.config.Directory.Rules.TenantOfPod(pod)
			assignment.Tenant, assignment.TenantUID = tenant, string(uid)
		}
		if assignment.FunctionUID != "" {
			f.assign(r, assignment)
			r.labelled, r.Confirmed, r.Served = true, true, true
		}
	case r.Pooled():
		f.delete(r, ExitGrace)
	case r.Role == lodgev1.RoleDeployment && seal == f.config.Keys.deploymentSeal(key.Namespace, assignment):
		r.Target.Token = f.config.Keys.deploymentToken(assignment)
		r.Assignment, r.labelled = assignment, true
		r.Adopted = !f.synced
	}
	return r
}

// update copies what the API server says of a pod into its record.
func (f *Fleet) update(r *record, pod *corev1.Pod) {
	r.Target.UID, r.scheduled = string(pod.UID), pod.Spec.NodeName != ""
	r.Node = pod.Spec.NodeName
	r.Terms, r.Size = pod.Annotations[podspec.AnnotationTerms], podspec.SizeOf(&pod.Spec)
	now := time.Now()
	if pod.DeletionTimestamp != nil {
		r.leave(now)
		r.Overdue = overdue(pod)
		f.hasten(r)
	} else if r.Leaving && ended(pod) {
		f.delete(r, ExitGrace) // a node that drains a pod by itself leaves the object behind
	}
	f.accrue(r, now)
	r.Running = running(pod)
	r.meter.active, r.meter.memory = active(pod), memory(pod)
	switch {
	case r.Role == lodgev1.RoleBuild, r.Role == lodgev1.RoleConnector:
		r.stall.possible = podspec.Creating(pod)
		if !r.stall.possible {
			r.Fault = nil // from here on the pod's status tells its controller all
		}
	case r.Target.Token != "" && r.see(pod, now):
		f.probe(r)
	}
	f.act(r)
}

func ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// overdue follows the rule by which a ResourceQuota stops counting a pod that is being deleted.
func overdue(pod *corev1.Pod) time.Time {
	return pod.DeletionTimestamp.Add(time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second)
}

func running(pod *corev1.Pod) bool {
	for _, container := range pod.Status.ContainerStatuses {
		if container.State.Running == nil {
			return false
		}
	}
	return len(pod.Status.ContainerStatuses) > 0
}

func withheld(pod *corev1.Pod) bool {
	ready := map[string]bool{}
	for _, container := range pod.Status.ContainerStatuses {
		ready[container.Name] = container.Ready
	}
	for _, container := range pod.Spec.Containers {
		if container.Name != fetcherapi.ContainerName && container.ReadinessProbe != nil && !ready[container.Name] {
			return true
		}
	}
	return false
}

func summarise(pod *corev1.Pod) string {
	var summary strings.Builder
	for _, container := range pod.Status.ContainerStatuses {
		fmt.Fprint(&summary, container.RestartCount, container.Ready, container.State.Running != nil, ";")
	}
	return summary.String()
}
