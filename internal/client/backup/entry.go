package backup

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/protocol/usage"
)

// The folders of a stream, and those of each tenant in it.
const (
	plansFolder    = "plans/"
	operatorFolder = "operator/"
	usageFolder    = "usage/"
	tenantsFolder  = "tenants/"

	tenantFile     = "tenant.json"
	objectsFolder  = "objects/"
	archivesFolder = "archives/"
	rowsFolder     = "rows/"
)

// savedTenant is a Namespace, with the record of its domains from the Tenant's status.
type savedTenant struct {
	Namespace corev1.Namespace `json:"namespace"`
	Hosts     []string         `json:"hosts,omitempty"`
	Domains   []lodgev1.Domain `json:"domains,omitempty"`
}

// savedArchive has a body that lasts until the next entry is read.
type savedArchive struct {
	id   string
	size int64
	body io.Reader
}

// entry is one of a stream's. Of its pointers, one is set.
type entry struct {
	// tenant is whose folder it is in, if anyone's.
	tenant string

	plan, object *unstructured.Unstructured
	member       *savedTenant
	archive      *savedArchive
	rows         *transfer.Page
	record       *usage.Record
}

func planKind() schema.GroupVersionKind { return lodgev1.GroupVersion().WithKind("TenantPlan") }

// kinds are all that a backup has of a namespace, each after those that it refers to.
func kinds() []schema.GroupVersionKind {
	all := []schema.GroupVersionKind{corev1.SchemeGroupVersion.WithKind("Secret"), corev1.SchemeGroupVersion.WithKind("ConfigMap")}
	for _, kind := range kube.TenantKinds() {
		all = append(all, kind.GroupVersionKind)
	}
	return all
}

// isClusters reports whether an object is one that each cluster makes for itself. Restoring a token's Secret would mint a credential.
func isClusters(obj *unstructured.Unstructured) bool {
	switch secretType, _, _ := unstructured.NestedString(obj.Object, "type"); obj.GetKind() {
	case "Secret":
		return secretType == string(corev1.SecretTypeServiceAccountToken) || secretType == string(corev1.SecretTypeBootstrapToken) ||
			obj.GetAnnotations()["openshift.io/internal-registry-auth-token.service-account"] != ""
	case "ConfigMap":
		return obj.GetName() == "kube-root-ca.crt" || obj.GetName() == "openshift-service-ca.crt"
	default:
		return false
	}
}

// decode refuses an entry that is not what its place in the stream stands for.
func decode(name string, size int64, body io.Reader) (e entry, err error) {
	place := name
	if below, ok := strings.CutPrefix(name, tenantsFolder); ok {
		if e.tenant, place, _ = strings.Cut(below, "/"); len(validation.IsDNS1123Label(e.tenant)) > 0 {
			return e, errors.New("its folder is not named as a tenant is")
		}
	}
	in := func(folder string) bool { return strings.HasPrefix(place, folder) }
	switch ofTenant := e.tenant != ""; {
	case ofTenant && place == tenantFile:
		e.member = &savedTenant{}
		err = loadObject(size, body, e.member)
		isTenant := e.member.Namespace.Name == e.tenant && e.member.Namespace.UID != ""
		if err == nil && !isTenant {
			err = fmt.Errorf("it is not the Namespace %q", e.tenant)
		}
	case ofTenant && in(objectsFolder):
		e.object = &unstructured.Unstructured{}
		if err = loadObject(size, body, e.object); err == nil {
			err = checkObject(e.object, e.tenant)
		}
	case ofTenant && in(archivesFolder):
		e.archive = &savedArchive{size: size, body: body}
		e.archive.id, err = url.PathUnescape(strings.TrimPrefix(place, archivesFolder))
	case ofTenant && in(rowsFolder), !ofTenant && in(operatorFolder+rowsFolder):
		e.rows = &transfer.Page{}
		err = loadRows(size, body, e.rows)
	case !ofTenant && in(plansFolder):
		e.plan = &unstructured.Unstructured{}
		if err = loadObject(size, body, e.plan); err == nil && e.plan.GroupVersionKind() != planKind() {
			err = errors.New("it is not a TenantPlan")
		}
	case !ofTenant && in(usageFolder):
		e.record = &usage.Record{}
		err = loadRows(size, body, e.record)
	default:
		err = errors.New("a backup has no such entry")
	}
	return e, err
}

func checkObject(obj *unstructured.Unstructured, tenant string) error {
	switch {
	case !slices.Contains(kinds(), obj.GroupVersionKind()):
		return fmt.Errorf("a backup has no objects of kind %.100q in %.100q", obj.GetKind(), obj.GetAPIVersion())
	case obj.GetNamespace() != tenant:
		return fmt.Errorf("it is in namespace %.100q, not %q", obj.GetNamespace(), tenant)
	case obj.GetName() == "":
		return errors.New("it has no name")
	case isClusters(obj):
		return errors.New("it is a token or a certificate that only the cluster may make")
	default:
		return nil
	}
}
