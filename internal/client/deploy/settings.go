package deploy

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// leastMemory is too little for any runtime. It catches 256 and 256m, which are bytes and thousandths of a byte.
const leastMemory = 8 << 20

// modestQuantity has no long number or exponent, which would take hours to parse or to compare.
var modestQuantity = regexp.MustCompile(`^\+?[0-9.]{1,24}([A-Za-z]{0,2}|[eE][-+]?[0-9]{1,2})$`)

func isMemory(text string) bool {
	if !modestQuantity.MatchString(text) {
		return false
	}
	amount, err := resource.ParseQuantity(text)
	return err == nil && amount.CmpInt64(leastMemory) >= 0
}

// Settings say how the function runs. A pointer to a zero value returns a setting to its default.
type Settings struct {
	// Environment names one that exists, in place of the install's for the language.
	Environment string
	// Secrets and ConfigMaps become files.
	Secrets, ConfigMaps []string

	// Variables are set to exactly these values, beside those that the function has.
	Variables map[string]string
	// SecretVariables are each set to one key of a Secret.
	SecretVariables map[string]SecretKey
	// WholeSecrets give a variable for each of their keys, beside those that the function has.
	WholeSecrets []string
	// Unset names variables, or whole Secrets, that the function is to lose.
	Unset []string

	// Memory is a quantity such as 512Mi. With it the function has pods of its own, and takes no spares.
	Memory *string
	// CallTimeout is in whole seconds.
	CallTimeout *time.Duration
	CallsPerPod *int
	Streaming   *bool
	// Command starts a program that listens on $PORT.
	Command *string

	Invocation Invocation
}

// Check refuses settings that cannot work in any cluster.
func (s Settings) Check() error {
	faults := []error{s.checkVariables(), s.Invocation.Check()}
	for _, name := range slices.Concat(s.Secrets, s.ConfigMaps) {
		faults = append(faults, checkReference(name))
	}
	if s.Environment != "" && len(validation.IsDNS1123Subdomain(s.Environment)) > 0 {
		faults = append(faults, fmt.Errorf("%q cannot be the name of an Environment", s.Environment))
	}
	if s.Memory != nil && *s.Memory != "" && !isMemory(*s.Memory) {
		faults = append(faults, fmt.Errorf("the memory %.64q must be 8Mi or more, written like 512Mi or 2Gi", *s.Memory))
	}
	if t := s.CallTimeout; t != nil {
		if *t < 0 || *t%time.Second != 0 || *t/time.Second > math.MaxInt32 {
			faults = append(faults, fmt.Errorf("the call timeout %v must be a positive number of whole seconds, like 30s or 5m", *t))
		}
	}
	if n := s.CallsPerPod; n != nil {
		if *n < 0 || *n > math.MaxInt32 {
			faults = append(faults, fmt.Errorf("the calls for each pod must be a positive number, not %d", *n))
		}
	}
	return errors.Join(faults...)
}

func checkReference(name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > validation.DNS1123LabelMaxLength {
		return fmt.Errorf("%q cannot be the name of a function's Secret or ConfigMap", name)
	}
	return nil
}

// given returns the value of a setting, and whether it is to be written.
func given[T any](setting *T, exact bool) (value T, ok bool) {
	if setting == nil {
		return value, exact
	}
	return *setting, true
}

func (s Settings) fill(fn *fissionv1.Function, exact bool) {
	spec := &fn.Spec
	if s.Secrets != nil || exact {
		spec.Secrets = fileSources(fn.Namespace, s.Secrets, spec.Secrets)
	}
	if s.ConfigMaps != nil || exact {
		spec.ConfigMaps = fileSources(fn.Namespace, s.ConfigMaps, spec.ConfigMaps)
	}
	s.fillVariables(spec, exact)
	s.Invocation.fill(spec, exact)
	if memory, ok := given(s.Memory, exact); ok {
		fillMemory(fn, memory)
	}
	if timeout, ok := given(s.CallTimeout, exact); ok {
		spec.FunctionTimeout = int(timeout / time.Second)
	}
	if calls, ok := given(s.CallsPerPod, exact); ok {
		spec.RequestsPerPod = calls
	}
	switch streaming, ok := given(s.Streaming, exact); {
	case ok && !streaming:
		spec.Streaming = nil
	case streaming && spec.Streaming == nil:
		spec.Streaming = &fissionv1.Streaming{}
	}
	if command, ok := given(s.Command, exact); ok {
		annotate(fn, lodgev1.AnnotationCommand, command)
	}
}

// fileSources keeps the mountPath of those that stay.
func fileSources(namespace string, names []string, old []fissionv1.Reference) []fissionv1.Reference {
	var refs []fissionv1.Reference
	for _, name := range names {
		ref := fissionv1.Reference{Namespace: namespace, Name: name}
		if i := slices.IndexFunc(old, func(r fissionv1.Reference) bool { return r.Name == name }); i >= 0 {
			ref.MountPath = old[i].MountPath
		}
		refs = append(refs, ref)
	}
	return refs
}

func fillMemory(fn *fissionv1.Function, memory string) {
	resources := &fn.Spec.Resources
	if memory == "" {
		_, had := resources.Limits[corev1.ResourceMemory]
		delete(resources.Limits, corev1.ResourceMemory)
		delete(resources.Requests, corev1.ResourceMemory)
		if had && len(resources.Limits)+len(resources.Requests) == 0 && fn.Spec.PodSpec == nil {
			annotate(fn, lodgev1.AnnotationOwnPod, "")
		}
		return
	}
	for _, list := range []*corev1.ResourceList{&resources.Limits, &resources.Requests} {
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[corev1.ResourceMemory] = resource.MustParse(memory)
	}
	if fn.Spec.Executor() == fissionv1.ExecutorPool {
		annotate(fn, lodgev1.AnnotationOwnPod, "true")
	}
}

// annotate sets an annotation, and removes it for an empty value.
func annotate(obj metav1.Object, key, value string) {
	if value == "" {
		delete(obj.GetAnnotations(), key)
		return
	}
	obj.SetAnnotations(labels.Merge(obj.GetAnnotations(), labels.Set{key: value}))
}
