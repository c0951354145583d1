package fleet

import (
	"context"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	// ExitGrace is how long the processes of a pod without calls have to exit.
	ExitGrace = 5 * time.Second
	// SuspendGrace is the same for a suspended tenant's.
	SuspendGrace = time.Second
	// labelDelay keeps the API server from competing with a pod's first call.
	labelDelay = 25 * time.Millisecond
	// holdPause is how soon a deletion that waits for the pod's log is tried again.
	holdPause    = 20 * time.Millisecond
	writeTimeout = 15 * time.Second
)

// write deletes or labels a pod, whichever its record asks for.
func (f *Fleet) write(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	f.mu.Lock()
	r := f.pods[key.Namespace][key.Name]
	if r == nil {
		f.mu.Unlock()
		return 0, nil
	}
	pod, grace, labelled := r.Pod, r.grace, r.labelled
	f.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	switch {
	case pod.Target.UID == "":
		return labelDelay, nil // its creation is still under way
	case grace != nil && *grace > 0 && f.config.HoldsLog(key):
		return holdPause, nil
	case grace != nil:
		return 0, f.deletePod(ctx, pod, *grace)
	case !labelled && pod.Confirmed && !pod.Leaving:
		if err := f.labelPod(ctx, pod); err != nil {
			return 0, client.IgnoreNotFound(err)
		}
		f.mu.Lock()
		r.labelled = true
		f.mu.Unlock()
	}
	return 0, nil
}

func (f *Fleet) deletePod(ctx context.Context, pod Pod, grace int64) error {
	err := f.config.API.Delete(ctx, object(pod), client.GracePeriodSeconds(grace), client.Preconditions{UID: new(types.UID(pod.Target.UID))})
	if !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return err
	}
	// A pod that came and went during a break in the watch gets no event.
	f.mu.Lock()
	if r := f.find(pod); r != nil {
		f.remove(r)
	}
	f.mu.Unlock()
	f.config.Changed(pod)
	return nil
}

// labelPod shows a pool pod's function to Fission's CLI and to the next executor.
func (f *Fleet) labelPod(ctx context.Context, pod Pod) error {
	labels := map[string]string{
		fissionv1.LabelManaged:           "false",
		fissionv1.LabelFunctionName:      pod.Assignment.Function,
		fissionv1.LabelFunctionNamespace: pod.Tenant(),
		fissionv1.LabelFunctionUID:       pod.Assignment.FunctionUID,
	}
	if pod.Shared() {
		labels[lodgev1.LabelTenantUID] = pod.Assignment.TenantUID
	}
	if pod.Assignment.Version != "" {
		labels[fissionv1.LabelFunctionVersion] = pod.Assignment.Version
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{
		"uid":         pod.Target.UID,
		"labels":      labels,
		"annotations": map[string]string{annotationRevision: pod.Assignment.Revision},
	}})
	if err != nil {
		return err
	}
	return f.config.API.Patch(ctx, object(pod), client.RawPatch(types.MergePatchType, patch))
}

func object(pod Pod) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Key.Namespace, Name: pod.Key.Name}}
}
