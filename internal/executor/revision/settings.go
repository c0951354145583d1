package revision

import (
	"context"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/model/runtimes"
)

// settings are what a revision is told beside its code.
type settings struct {
	// native runtimes take variables with the code. All others get them from the pod's spec.
	native    bool
	variables references.Variables
	command   string
	// publicURL and callURL are outside the id, so that a new address replaces no warm pod.
	publicURL, callURL string
}

// configure gives rev its settings, and says which parts of its spec have no effect.
func (r *Resolver) configure(ctx context.Context, rev *Revision, installed map[string]lodgev1.RuntimeImages) (err error) {
	fn, env := rev.Function, rev.Environment
	// The request that loads version 1 has no body.
	rev.native = env != nil && env.Spec.Version >= 2 && runtimes.Native(env, installed)
	rev.command = strings.TrimSpace(fn.Annotations[lodgev1.AnnotationCommand])
	switch {
	case rev.command == "", rev.native:
	case env == nil:
		return broken(lodgev1.ReasonInvalidConfiguration, "a container function takes its command from spec.podspec, not from %s", lodgev1.AnnotationCommand)
	default:
		return broken(lodgev1.ReasonInvalidConfiguration,
			"%s needs one of Lodge's own runtimes, and Environment %q has the image %s", lodgev1.AnnotationCommand, env.Name, env.Spec.Runtime.Image)
	}
	if rev.variables, err = r.configs.variablesOf(ctx, r.reader(), fn); err != nil {
		return err
	}
	if tenant, ok := r.Tenants.Get(fn.Namespace, fn.Namespace); ok {
		rev.publicURL = tenant.Status.URL
	}
	rev.callURL = r.InternalURL + "/" + routing.SegmentFunctions + "/" + fn.Namespace

	ignored := podspec.Ignored(fn)
	if skipped := rev.variables.Skipped; len(skipped) > 0 {
		ignored = append(ignored, "spec.envFrom leaves out keys: "+strings.Join(skipped, ", "))
	}
	rev.Ignored = strings.Join(ignored, "; ")
	return nil
}

// OwnPods reports whether a poolmgr revision has pods made for it, in place of the Environment's spares.
func (r *Revision) OwnPods() bool {
	return r.Former || podspec.AsksOwnPod(r.Function) || r.needsVariablesInPod()
}

func (r *Revision) needsVariablesInPod() bool {
	return r.Pooled() && !r.native && len(r.variables.Values) > 0
}

// Extended is [fetcherapi.Order.Extended] of the revision's orders.
func (r *Revision) Extended() bool { return r.order().Extended() }

// Furnish puts into the spec of a pod that is made for this revision what no order will bring.
func (r *Revision) Furnish(spec *corev1.PodSpec) {
	if !r.native {
		podspec.SetVariables(spec, r.variables.InPod, r.facts())
	}
}

// facts are what every function is told of itself.
func (r *Revision) facts() map[string]string {
	facts := map[string]string{
		"LODGE_TENANT":     r.Function.Namespace,
		"LODGE_FUNCTION":   r.Function.Name,
		"LODGE_VERSION":    r.Version,
		"LODGE_PUBLIC_URL": r.publicURL,
		"LODGE_CALL_URL":   r.callURL,
	}
	maps.DeleteFunc(facts, func(_, value string) bool { return value == "" })
	return facts
}

// settingParts returns what an id covers of the settings. It is empty for a function that has none.
func (r *Revision) settingParts() (parts []any) {
	if len(r.variables.Values) > 0 {
		parts = append(parts, "variables", r.variables.Values, r.native)
	}
	if r.command != "" {
		parts = append(parts, "command", r.command)
	}
	if secrets, configMaps := folders(r.Function, r.Function.Spec.Secrets), folders(r.Function, r.Function.Spec.ConfigMaps); secrets != nil || configMaps != nil {
		parts = append(parts, "folders", secrets, configMaps)
	}
	return parts
}

// folders is nil if all of refs are in their usual place.
func folders(fn *fissionv1.Function, refs []fissionv1.Reference) (folders []string) {
	if references.HasMountPath(refs) {
		for _, ref := range refs {
			folders = append(folders, references.Folder(fn, ref))
		}
	}
	return folders
}
