package ingress

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

// Fission's labels on an Ingress, and its backend.
const (
	labelTrigger   = "triggerName"
	labelNamespace = "triggerNamespace"
	labelFunction  = "functionName"

	routerService = "router"
	routerPort    = 80
)

// Ingress controllers paste paths and annotations into their own configuration,
// which all tenants share, so neither may hold anything that is syntax there.
var (
	plainPath  = regexp.MustCompile(`^/[\w./~-]*$`)
	plainValue = regexp.MustCompile(`^[\w .,:/@=*+-]{0,1000}$`)
)

// Policy is what the operator has decided about tenants' Ingresses.
type Policy struct {
	// Class is empty for the cluster's default.
	Class string
	// Annotations are the keys that tenants may set.
	Annotations []string
}

// nameOf cannot collide, since neither part can contain a dot.
func nameOf(namespace, trigger string) string { return "trigger." + namespace + "." + trigger }

// desired returns a trigger's Ingress. The tenant has hosts to itself.
func desired(trigger *fissionv1.HTTPTrigger, tenant membership.Tenant, hosts []string, opts Options) (*networkingv1ac.IngressApplyConfiguration, *problem.Problem) {
	config := trigger.Spec.IngressConfig
	host, path := trigger.Spec.Host, routing.PathOf(trigger)
	if config.Host != "" && config.Path != "" {
		path = config.Path
		if config.Host != "*" {
			host = config.Host
		}
	}
	host, p := hostFor(host, hosts, tenant.Installed && opts.SharedHost)
	path, pathType, pathProblem := pathFor(path, trigger)
	if p = cmp.Or(p, pathProblem, opts.Policy.checkAnnotations(config.Annotations), checkTLS(config.TLS, tenant)); p != nil {
		return nil, p
	}

	rule := networkingv1ac.IngressRule().WithHTTP(networkingv1ac.HTTPIngressRuleValue().WithPaths(
		networkingv1ac.HTTPIngressPath().WithPath(path).WithPathType(pathType).WithBackend(networkingv1ac.IngressBackend().WithService(
			networkingv1ac.IngressServiceBackend().WithName(routerService).WithPort(networkingv1ac.ServiceBackendPort().WithNumber(routerPort))))))
	if host != "" {
		rule.WithHost(host)
	}
	spec := networkingv1ac.IngressSpec().WithRules(rule)
	if opts.Policy.Class != "" {
		spec.WithIngressClassName(opts.Policy.Class)
	}
	if config.TLS != "" {
		tls := networkingv1ac.IngressTLS().WithSecretName(config.TLS)
		if host != "" {
			tls.WithHosts(host)
		}
		spec.WithTLS(tls)
	}
	return networkingv1ac.Ingress(nameOf(trigger.Namespace, trigger.Name), opts.Namespace).
		WithLabels(map[string]string{
			lodgev1.LabelRole: lodgev1.RoleIngress,
			labelNamespace:    trigger.Namespace,
			labelTrigger:      trigger.Name,
			labelFunction:     trigger.Spec.FunctionReference.Name,
		}).
		WithAnnotations(config.Annotations).
		WithSpec(spec), nil
}

// hostFor returns the host of the rule, which is empty for any. A rule for any host
// takes its path from every other site behind the ingress controller.
func hostFor(asked string, own []string, mayTakeAny bool) (string, *problem.Problem) {
	switch asked = routing.NormalHost(asked); {
	case slices.Contains(own, asked), asked == "" && mayTakeAny:
		return asked, nil
	case asked == "" && len(own) > 0:
		return own[0], nil
	case asked == "":
		return "", problem.New(http.StatusForbidden, lodgev1.ReasonHostNotAllowed,
			"the tenant has no host of its own; the operator gives one in annotation %s", lodgev1.AnnotationHosts)
	default:
		return "", problem.New(http.StatusForbidden, lodgev1.ReasonHostNotAllowed,
			"host %q is not one of the tenant's own %q; the operator gives them in annotation %s", asked, own, lodgev1.AnnotationHosts)
	}
}

// pathFor widens a template to the segments before its first variable. The router does the rest.
func pathFor(asked string, trigger *fissionv1.HTTPTrigger) (string, networkingv1.PathType, *problem.Problem) {
	path, pathType := asked, networkingv1.PathTypeImplementationSpecific
	if literal, _, isTemplate := strings.Cut(asked, "{"); isTemplate {
		path, pathType = literal[:strings.LastIndexByte(literal, '/')+1], networkingv1.PathTypePrefix
	} else if asked == trigger.Spec.Prefix {
		pathType = networkingv1.PathTypePrefix
	}
	if !plainPath.MatchString(path) || strings.Contains(path, "..") {
		return "", "", notAllowed("path %q must start with a slash, and have only letters, digits and / . _ ~ -", asked)
	}
	return path, pathType, nil
}

// checkAnnotations refuses rather than drops: the one that is left out might be what guards the route.
func (p Policy) checkAnnotations(annotations map[string]string) *problem.Problem {
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if !slices.Contains(p.Annotations, key) {
			return notAllowed("annotation %q is not among those that the operator allows: %q", key, p.Annotations)
		}
		if !plainValue.MatchString(annotations[key]) {
			return notAllowed("annotation %q may have only letters, digits, spaces and . , : / @ = * + _ -, and 1000 at most", key)
		}
	}
	return nil
}

// checkTLS keeps a tenant to its own Secrets in Lodge's namespace, which a certificate controller may even write.
func checkTLS(secret string, tenant membership.Tenant) *problem.Problem {
	own := strings.HasPrefix(secret, tenant.Name+".")
	openToInstalled := tenant.Installed && !strings.HasPrefix(secret, "lodge-")
	if secret == "" || own || openToInstalled {
		return nil
	}
	return notAllowed("the name of TLS Secret %q must start with %q", secret, tenant.Name+".")
}

func notAllowed(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusForbidden, lodgev1.ReasonIngressNotAllowed, format, args...)
}
