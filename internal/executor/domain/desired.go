package domain

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	routerService  = "router"
	routerPort     = int64(80)
	routerPortName = "http"
	// annotationDigest tells that something is no longer wanted, which a look at the wanted fields cannot.
	annotationDigest = "lodge.dev/digest"
)

type object = map[string]any

func (k Kind) resource() schema.GroupVersionResource {
	if k == HTTPRoute {
		return schema.GroupVersionResource{Group: "gateway.networking.k8s.io", Version: "v1", Resource: "httproutes"}
	}
	return schema.GroupVersionResource{Group: "networking.k8s.io", Version: "v1", Resource: "ingresses"}
}

// nameOf names a host's Ingress or HTTPRoute, its TLS Secret, and so its Certificate. It starts with
// "lodge-" and has no dot, so createingress lets no tenant name that Secret.
func nameOf(tenant, host string) string {
	sum := sha256.Sum256([]byte(tenant + "/" + host))
	readable := strings.Map(func(r rune) rune {
		if strings.ContainsRune("._:[]", r) {
			return '-'
		}
		return r
	}, host)
	return fmt.Sprintf("lodge-host-%.30s-%s", readable, hex.EncodeToString(sum[:10]))
}

// desired returns a host's Ingress or HTTPRoute. Of the tenant's, nothing but the host goes into it.
func (p Policy) desired(home, tenant, host string) *unstructured.Unstructured {
	name := nameOf(tenant, host)
	spec := p.ingressSpec(name, host)
	if p.Expose == HTTPRoute {
		spec = p.routeSpec(host)
	}
	annotations := object{}
	for key, value := range p.Annotations {
		annotations[key] = value
	}
	if p.needsCertificate() {
		annotations[lodgev1.AnnotationTLSSecret] = name
	}
	want := object{
		"apiVersion": p.Expose.resource().GroupVersion().String(), "kind": string(p.Expose), "spec": spec,
		"metadata": object{
			"namespace": home, "name": name, "annotations": annotations,
			"labels": object{lodgev1.LabelRole: lodgev1.RoleDomain, lodgev1.LabelTenant: tenant},
		},
	}
	text, _ := json.Marshal(want) // it came from JSON or from strings
	sum := sha256.Sum256(text)
	annotations[annotationDigest] = hex.EncodeToString(sum[:8])
	return &unstructured.Unstructured{Object: want}
}

func (p Policy) ingressSpec(secret, host string) object {
	backend := object{"service": object{"name": routerService, "port": object{"name": routerPortName}}}
	spec := object{"rules": []any{object{
		"host": host, "http": object{"paths": []any{object{"path": "/", "pathType": "Prefix", "backend": backend}}},
	}}}
	if p.Class != "" {
		spec["ingressClassName"] = p.Class
	}
	if p.needsCertificate() {
		spec["tls"] = []any{object{"hosts": []any{host}, "secretName": secret}}
	}
	return spec
}

func (p Policy) routeSpec(host string) object {
	var parents []any
	for _, parent := range p.ParentRefs {
		parents = append(parents, parent)
	}
	return object{
		"parentRefs": parents, "hostnames": []any{host},
		"rules": []any{object{"backendRefs": []any{object{"name": routerService, "port": routerPort}}}},
	}
}

// covers reports whether have says all that want does. It may have further fields, such as defaults, but no further items.
func covers(have, want any) bool {
	switch want := want.(type) {
	case object:
		fields, _ := have.(object)
		for key, value := range want {
			if !covers(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := have.([]any)
		return slices.EqualFunc(items, want, covers)
	default:
		// A number is an int64 from the API server, and a float64 from the operator.
		return fmt.Sprint(have) == fmt.Sprint(want)
	}
}
