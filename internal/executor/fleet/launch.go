package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// Launch is a pod that is about to be created. Package capacity decides whether it is.
type Launch struct {
	// Pod is what the fleet will know of it at first.
	Pod Pod

	object *corev1.Pod
	record *record
}

// PoolPod prepares a spare. It takes template over; digest is what [Pod.Template] will be.
func (f *Fleet) PoolPod(env *fissionv1.Environment, template *corev1.PodTemplateSpec, digest string) *Launch {
	key := client.ObjectKey{Namespace: env.Namespace, Name: fmt.Sprintf("poolmgr-%.40s-%s", env.Name, rand.String(8))}
	owner := metav1.OwnerReference{APIVersion: fissionv1.GroupVersion().String(), Kind: "Environment", Name: env.Name, UID: env.UID}
	launch := f.spare(key, owner, template, digest)
	launch.Pod.Environment = env.Name
	return launch
}

func (f *Fleet) spare(key client.ObjectKey, controller metav1.OwnerReference, template *corev1.PodTemplateSpec, digest string) *Launch {
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name, controller.Controller = key.Namespace, key.Name, new(true)
	pod.OwnerReferences = []metav1.OwnerReference{controller}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, annotationTemplate, digest)
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, annotationSeal, f.config.Keys.poolSeal(key))
	token := f.config.Keys.poolToken(key)
	podspec.SetToken(&pod.Spec, token)
	podspec.SetAnnounce(&pod.Spec, f.config.AnnounceURL)
	return &Launch{object: pod, Pod: Pod{Key: key, Role: lodgev1.RolePool, Template: digest, Target: fetcherapi.Pod{Token: token}}}
}

// For keeps a spare for one function.
func (l *Launch) For(function types.UID) *Launch {
	l.Pod.MadeFor = function
	metav1.SetMetaDataAnnotation(&l.object.ObjectMeta, annotationMadeFor, string(function))
	return l
}

// BuildPod prepares a build's pod, which the fleet only counts.
func BuildPod(pod *corev1.Pod) *Launch {
	return &Launch{object: pod, Pod: Pod{Key: client.ObjectKeyFromObject(pod), Role: lodgev1.RoleBuild}}
}

// ConnectorPod prepares a tenant's connector, which the fleet only counts.
func ConnectorPod(pod *corev1.Pod) *Launch {
	return &Launch{object: pod, Pod: Pod{Key: client.ObjectKeyFromObject(pod), Role: lodgev1.RoleConnector}}
}

// Measure gives the pod the size that it will have in a tenant of that plan, so that it counts before it exists.
func (l *Launch) Measure(plan membership.Plan) {
	if l.object != nil {
		l.Pod.Size = podspec.SizeUnder(&l.object.Spec, plan)
	}
}

// Plain reports whether this is a pool pod with nothing of its tenant's that runs or is attached before it can answer.
func (l *Launch) Plain() bool {
	spec := &l.object.Spec
	attaches := slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil || v.Ephemeral != nil || v.CSI != nil
	})
	hooks := slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return c.Lifecycle != nil && c.Lifecycle.PostStart != nil })
	return l.Pod.Pooled() && len(spec.InitContainers) == 0 && !attaches && !hooks
}

// Enter adds a pod to the fleet before it exists, so that it counts against the
// limit at once, and because the watch may be quicker than the API server's answer.
func (f *Fleet) Enter(launch *Launch) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch key := launch.Pod.Key; {
	case !f.synced:
		return errors.New("the existing pods have not been counted yet")
	case f.pods[key.Namespace][key.Name] != nil:
		return fmt.Errorf("an earlier pod %q has not gone yet", key.Name)
	}
	launch.record = f.add(launch.Pod)
	return nil
}

// Create creates a pod that has been entered.
func (f *Fleet) Create(ctx context.Context, launch *Launch) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	err := f.config.API.Create(ctx, launch.object)

	f.mu.Lock()
	defer f.mu.Unlock()
	switch r := launch.record; {
	case f.find(r.Pod) == nil, r.Target.UID != "":
	case err != nil:
		// If the pod was made all the same, the watch will bring it back.
		f.remove(r)
	default:
		if r.Target.UID = string(launch.object.UID); r.Pooled() {
			f.probe(r)
		}
	}
	return err
}

// Abandon deletes a [Pod.Lost] pod without waiting for its node.
func (f *Fleet) Abandon(pod Pod) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.find(pod)
	if r == nil {
		return
	}
	if r.grace == nil || *r.grace > 0 {
		r.grace = nil
		f.delete(r, 0)
	}
}
