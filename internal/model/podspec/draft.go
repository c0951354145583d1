package podspec

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/model/membership"
)

// renamedMain is the name of a tenant's main container that would have one of Lodge's.
const renamedMain = "runtime"

// draft is a pod between its base and its final check.
type draft struct {
	// field is where the tenant wrote the overlays, for errors.
	field string
	spec  corev1.PodSpec
	// mainNames are those by which overlays mean the runtime, builder or server.
	mainNames []string
	// own holds Lodge's containers as they were before any overlay.
	own map[string]*corev1.Container
}

func newDraft(field string, main corev1.Container, own ...corev1.Container) *draft {
	d := &draft{field: field, mainNames: []string{"", main.Name}, own: map[string]*corev1.Container{}}
	for i := range own {
		d.own[own[i].Name] = own[i].DeepCopy()
	}
	d.spec = corev1.PodSpec{
		Containers:                   append([]corev1.Container{main}, own...),
		ServiceAccountName:           ServiceAccount,
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
	}
	return d
}

// main returns the tenant's chief container. It is first, which makes it kubectl's default.
func (d *draft) main() *corev1.Container { return &d.spec.Containers[0] }

// overlay merges a container over the main one, and then a pod spec over the whole.
func (d *draft) overlay(container *corev1.Container, pod *corev1.PodSpec) {
	if container != nil {
		merge(d.main(), container.DeepCopy())
		d.mainNames = append(d.mainNames, container.Name)
	}
	if pod != nil {
		pod = pod.DeepCopy()
		for i := range pod.Containers {
			d.overlayContainer(&pod.Containers[i])
		}
		pod.Containers = nil
		merge(&d.spec, pod)
	}
	if d.own[d.main().Name] != nil {
		d.main().Name = renamedMain
	}
}

func (d *draft) overlayContainer(over *corev1.Container) {
	i := 0
	if !slices.Contains(d.mainNames, over.Name) {
		i = slices.IndexFunc(d.spec.Containers, func(c corev1.Container) bool { return c.Name == over.Name })
	}
	if i < 0 {
		d.spec.Containers = append(d.spec.Containers, *over)
		return
	}
	over.Name = ""
	merge(&d.spec.Containers[i], over)
}

// merge applies Fission's rules: lists append, maps gain keys, and whatever else
// is set replaces. It shares memory with over.
func merge[T any](base, over *T) {
	mergeValue(reflect.ValueOf(base).Elem(), reflect.ValueOf(over).Elem())
}

func mergeValue(base, over reflect.Value) {
	switch {
	case isEmpty(over):
	case over.Kind() == reflect.Struct:
		for i := range over.NumField() {
			mergeValue(base.Field(i), over.Field(i))
		}
	case over.Kind() == reflect.Slice:
		base.Set(reflect.AppendSlice(base, over))
	case over.Kind() == reflect.Map && !base.IsNil():
		for key, value := range over.Seq2() {
			base.SetMapIndex(key, value)
		}
	default:
		base.Set(over)
	}
}

// finish checks what the tenant asked for, and then adds what the plan imposes.
func (d *draft) finish(plan membership.Plan, labels map[string]string, owners ...metav1.Object) (*corev1.PodTemplateSpec, error) {
	if err := cmp.Or(d.check(plan), d.checkSize(plan)); err != nil {
		return nil, err
	}
	spec := &d.spec
	for _, container := range containers(spec) {
		container.TerminationMessagePolicy = cmp.Or(container.TerminationMessagePolicy, corev1.TerminationMessageFallbackToLogsOnError)
		dropZeros(&container.Resources)
		if d.own[container.Name] != nil {
			clampResources(&container.Resources, plan.Spec.Resources.Max)
		} else {
			harden(container, spec.SecurityContext, restricted(plan))
		}
	}
	// Fission's CLI sends a pull secret without a name, and a grace period of 0, for "none given".
	spec.ImagePullSecrets = slices.DeleteFunc(spec.ImagePullSecrets, func(ref corev1.LocalObjectReference) bool { return ref.Name == "" })
	if grace := spec.TerminationGracePeriodSeconds; grace == nil || *grace == 0 {
		spec.TerminationGracePeriodSeconds = new(int64(defaultGraceSeconds))
	}
	// Or code could hold up its tenant's offboarding for as long as it liked.
	spec.TerminationGracePeriodSeconds = new(min(*spec.TerminationGracePeriodSeconds, maxGraceSeconds))
	boundEmptyDirs(spec.Volumes)
	place(spec, plan)
	template := &corev1.PodTemplateSpec{ObjectMeta: metadata(labels, owners), Spec: *spec}
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, AnnotationTerms, Terms(plan))
	return template, nil
}

// place puts the pod where the plan says, over the tenant's own wishes.
func place(spec *corev1.PodSpec, plan membership.Plan) {
	imposed := plan.Spec.DeepCopy()
	if imposed.RuntimeClassName != "" {
		spec.RuntimeClassName = &imposed.RuntimeClassName
	}
	if spec.NodeSelector == nil {
		spec.NodeSelector = imposed.NodeSelector
	}
	maps.Copy(spec.NodeSelector, imposed.NodeSelector)
	spec.Tolerations = append(spec.Tolerations, imposed.Tolerations...)
}

// containers returns a pod's containers, init containers first.
func containers(spec *corev1.PodSpec) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}
