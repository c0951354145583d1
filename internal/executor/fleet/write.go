package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	// ExitGrace is how long the processes of a pod without calls have to exit.
	ExitGrace = 5 * time.Second
	// SuspendGrace is the same for a suspended tenant's.
	SuspendGrace = time.Second
	// labelDelay keeps the API server from competing with a pod's first call.
	labelDelay   = 25 * time.Millisecond
	writeTimeout = 15 * time.Second
)

// ErrFull means that the namespace has as many pods as it may.
var ErrFull = errors.New("no room for another pod")

// Create starts a pool pod, unless the namespace already has limit pods of any
// role. It takes template over; digest is what [Pod.Template] will be.
func (f *Fleet) Create(ctx context.Context, env *fissionv1.Environment, template *corev1.PodTemplateSpec, digest string, limit int) error {
	key := client.ObjectKey{Namespace: env.Namespace, Name: fmt.Sprintf("poolmgr-%.40s-%s", env.Name, rand.String(8))}
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = key.Namespace, key.Name
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: fissionv1.GroupVersion().String(), Kind: "Environment", Name: env.Name, UID: env.UID, Controller: new(true),
	}}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, annotationTemplate, digest)
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, annotationSeal, f.config.Keys.poolSeal(key))
	token := f.config.Keys.poolToken(key)
	podspec.SetToken(&pod.Spec, token)
	podspec.SetAnnounce(&pod.Spec, f.config.AnnounceURL)
	return f.create(ctx, pod, Pod{Key: key, Role: lodgev1.RolePool, Environment: env.Name, Template: digest, Target: fetcherapi.Pod{Token: token}}, limit)
}

// CreateBuild starts a build pod under the same limit as [Fleet.Create]. The fleet only counts it.
func (f *Fleet) CreateBuild(ctx context.Context, pod *corev1.Pod, limit int) error {
	return f.create(ctx, pod, Pod{Key: client.ObjectKeyFromObject(pod), Role: lodgev1.RoleBuild}, limit)
}

func (f *Fleet) create(ctx context.Context, pod *corev1.Pod, entry Pod, limit int) error {
	// The record comes first: it counts against the limit, and the watch may be quicker than the answer.
	f.mu.Lock()
	if err := f.roomFor(entry.Key, limit); err != nil {
		f.mu.Unlock()
		return err
	}
	r := f.add(entry)
	f.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	err := f.config.API.Create(ctx, pod)

	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.find(r.Pod) == nil, r.Target.UID != "":
	case err != nil:
		// If the pod was made all the same, the watch will bring it back.
		f.remove(r)
	default:
		if r.Target.UID = string(pod.UID); r.Pooled() {
			f.probe(r)
		}
	}
	return err
}

func (f *Fleet) roomFor(key client.ObjectKey, limit int) error {
	switch {
	case !f.synced:
		return errors.New("the existing pods have not been counted yet")
	case f.pods[key.Namespace][key.Name] != nil:
		return fmt.Errorf("an earlier pod %q has not gone yet", key.Name)
	case f.used(key.Namespace) >= limit:
		return ErrFull
	default:
		return nil
	}
}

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
	case grace != nil:
		return 0, f.deletePod(ctx, pod, *grace)
	case !labelled && !pod.Leaving:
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
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{
		"uid": pod.Target.UID,
		"labels": map[string]string{
			fissionv1.LabelManaged:           "false",
			fissionv1.LabelFunctionName:      pod.Assignment.Function,
			fissionv1.LabelFunctionNamespace: pod.Key.Namespace,
			fissionv1.LabelFunctionUID:       pod.Assignment.FunctionUID,
		},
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
