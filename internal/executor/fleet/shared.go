package fleet

import (
	"cmp"
	"crypto/hmac"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// The annotations that keep a pod's [Commons].
const (
	annotationPlan        = "lodge.dev/shared-plan"
	annotationImage       = "lodge.dev/shared-image"
	annotationSharedTerms = "lodge.dev/shared-terms"
)

// Commons says which shared pool a pod came from. It is zero for a pod in its tenant's own namespace.
type Commons struct {
	Plan, Image string
	// Terms are the podspec.SharedTerms that it was made under.
	Terms string
}

func commonsOf(pod *corev1.Pod) Commons {
	return Commons{Plan: pod.Annotations[annotationPlan], Image: pod.Annotations[annotationImage], Terms: pod.Annotations[annotationSharedTerms]}
}

// Shared reports whether the pod is in the namespace of shared spares.
func (p *Pod) Shared() bool { return p.Commons != Commons{} }

// Tenant returns the namespace that the pod counts in: its own, or that of the tenant who has taken it.
func (p *Pod) Tenant() string { return cmp.Or(p.Assignment.Tenant, p.Key.Namespace) }

// SharedPod prepares a spare of a shared pool. Its controller is its Namespace, so that drains take it for a managed pod.
func (f *Fleet) SharedPod(namespace *corev1.Namespace, commons Commons, template *corev1.PodTemplateSpec, digest string) *Launch {
	key := client.ObjectKey{Namespace: namespace.Name, Name: fmt.Sprintf("shared-%s-%s", digest[:6], rand.String(10))}
	launch := f.spare(key, metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: namespace.UID}, template, digest)
	launch.Pod.Commons = commons
	for name, value := range map[string]string{annotationPlan: commons.Plan, annotationImage: commons.Image, annotationSharedTerms: commons.Terms} {
		metav1.SetMetaDataAnnotation(&launch.object.ObjectMeta, name, value)
	}
	return launch
}

// loanSeal shows that an executor has given this pod to this tenant's function.
func (k Keys) loanSeal(pod client.ObjectKey, a fetcherapi.Assignment) string {
	return k.Token("loan", pod.Namespace, pod.Name, a.Tenant, a.TenantUID, a.Function, a.FunctionUID)
}

// vouch refuses a fetcher's word on a tenant unless an executor has sealed it, since the fetcher shares its pod with a tenant's code.
func (k Keys) vouch(pod Pod, got answer) answer {
	a := got.status.Assignment
	sealed := hmac.Equal([]byte(a.Seal), []byte(k.loanSeal(pod.Key, a)))
	switch {
	case got.err != nil:
	case !pod.Shared() && a.Tenant == "":
	case pod.Shared() && sealed:
	case pod.Shared() && a == fetcherapi.Assignment{} && !pod.Confirmed:
	default:
		return answer{err: fetcherapi.ErrWrongPod}
	}
	return got
}

// assign gives a record its function, and counts it from now on in that function's tenant.
func (f *Fleet) assign(r *record, a fetcherapi.Assignment) {
	if r.Assignment.Tenant == a.Tenant && r.Assignment.TenantUID == a.TenantUID {
		r.Assignment = a
		return
	}
	f.accrue(r, time.Now())
	f.held.remove(r.Tenant(), r.Key)
	r.Assignment, r.meter.tenant = a, types.UID(a.TenantUID)
	f.held.put(r.Tenant(), r.Key, r)
}

// confirm takes the fetcher's word on whose pod this is, which settles it for good: an earlier executor's order may have come first.
func (f *Fleet) confirm(r *record, a fetcherapi.Assignment) {
	if r.Pooled() && a.FunctionUID != "" && !r.over() {
		f.assign(r, a)
		r.Confirmed = true
	}
}

// showTenant labels a pod that is still loading, because routers know a caller by its labels, and code may call as it loads.
func (f *Fleet) showTenant(r *record, a fetcherapi.Assignment) {
	f.change(r, func(time.Time) {
		if f.confirm(r, a); r.Confirmed && !r.labelled {
			f.writes.Add(r.Key)
		}
	})
}
