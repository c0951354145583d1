package deploy

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/routing"
)

var (
	// foreignVariable is a whole segment as Express or Flask would write a variable.
	foreignVariable = regexp.MustCompile(`^(?::(\w+)|<(?:(\w+):)?(\w+)>)$`)
	// foreignSyntax is what is left of other routers' notations, outside braces.
	foreignSyntax = regexp.MustCompile(`/:|[<>*]|\[.*\]`)
	braces        = regexp.MustCompile(`\{.*\}`)
)

// Route says how the function is reached.
type Route struct {
	// Path is a path or a template; ending in "/*", it takes every path below. A variable is {id}, :id or <id>.
	// A lone Route without one stands for each route that the function has, or for /NAME.
	Path    string
	Methods []string
	// ResetMethods returns a route that is given no Methods to the usual ones. Otherwise it keeps its own.
	ResetMethods bool
	Host         string
	// CORS without any origin turns it off. Where a route has CORS, only the origins change, unless the request is exact.
	CORS *fissionv1.CORS
	// Mode is async or sync. Empty lets each caller choose.
	Mode *string
}

// asksNothing reports whether the route is no reason to give a private function one.
func (r Route) asksNothing() bool {
	cors, _ := given(r.CORS, false)
	mode, _ := given(r.Mode, false)
	return r.Path == "" && r.Host == "" && mode != string(fissionv1.InvokeAsync) && len(r.Methods)+len(cors.AllowOrigins) == 0
}

func usualMethods() []string {
	return []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
}

func normalMethod(method string) string { return strings.ToUpper(strings.TrimSpace(method)) }

func checkMethod(method string) error {
	if known := append(usualMethods(), "CONNECT", "TRACE"); !slices.Contains(known, normalMethod(method)) {
		return fmt.Errorf("the method %q is not one of %s", method, strings.Join(known, ", "))
	}
	return nil
}

// Check refuses a route that cannot work in any cluster.
func (r Route) Check() error {
	if err := checkMode(r.Mode); err != nil {
		return err
	}
	for _, method := range r.Methods {
		if err := checkMethod(method); err != nil {
			return fmt.Errorf("the route's spec.methods: %w", err)
		}
	}
	if r.Host != "" && len(validation.IsDNS1123Subdomain(r.Host)) > 0 {
		return fmt.Errorf("the host %q must be a lower-case DNS name, without a scheme or a port", r.Host)
	}
	if strings.Contains(r.Path, "://") {
		return fmt.Errorf("the route %q must be a path, without a scheme or a host", r.Path)
	}
	if foreignSyntax.MatchString(braces.ReplaceAllString(strings.TrimSuffix(r.template(), "/*"), "x")) {
		return fmt.Errorf("the route %q would be taken letter for letter: write a variable as {id} or {id:[0-9]+}, and all below a path as /* at its end", r.Path)
	}
	trigger := r.Trigger("any")
	if err := routing.Check(trigger); err != nil {
		return fmt.Errorf("route %q: %w", Path(trigger), err)
	}
	return nil
}

// Trigger returns a nameless trigger that takes the route's requests to a function.
func (r Route) Trigger(function string) *fissionv1.HTTPTrigger {
	trigger := &fissionv1.HTTPTrigger{Spec: fissionv1.HTTPTriggerSpec{FunctionReference: byName(function)}}
	r.fill(&trigger.Spec, true)
	return trigger
}

// template returns the path in Lodge's own notation.
func (r Route) template() string {
	if r.Path == "" {
		return ""
	}
	converters := map[string]string{"": "", "string": "", "str": "", "int": ":[0-9]+", "path": ":.+"}
	segments := strings.Split(strings.TrimPrefix(r.Path, "/"), "/")
	for i, segment := range segments {
		if found := foreignVariable.FindStringSubmatch(segment); found != nil {
			if expression, known := converters[found[2]]; known {
				segments[i] = "{" + found[1] + found[3] + expression + "}"
			}
		}
	}
	return "/" + strings.Join(segments, "/")
}

func (r Route) fill(spec *fissionv1.HTTPTriggerSpec, exact bool) {
	if path := r.template(); path != "" || exact {
		path = cmp.Or(path, "/"+spec.FunctionReference.Name)
		spec.RelativeURL, spec.Prefix = path, ""
		if prefix, ok := strings.CutSuffix(path, "/*"); ok {
			spec.RelativeURL, spec.Prefix = "", cmp.Or(prefix, "/")
		}
	}
	switch {
	case len(r.Methods) > 0:
		spec.Method, spec.Methods = "", nil
		for _, method := range r.Methods {
			spec.Methods = append(spec.Methods, normalMethod(method))
		}
	case exact || r.ResetMethods:
		spec.Method, spec.Methods = "", usualMethods()
	}
	if r.Host != "" || exact {
		spec.Host = r.Host
	}
	fillMode(&spec.InvocationMode, r.Mode, exact)
	switch cors, ok := given(r.CORS, exact); {
	case len(cors.AllowOrigins) > 0 && spec.CORS != nil && !exact:
		spec.CORS.AllowOrigins = slices.Clone(cors.AllowOrigins)
	case len(cors.AllowOrigins) > 0:
		spec.CORS = cors.DeepCopy()
	case ok:
		spec.CORS = nil
	}
}

func byName(function string) fissionv1.FunctionReference {
	return fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: function}
}

// Targets returns the functions that a route names, also with a weight of 0.
func Targets(route *fissionv1.HTTPTrigger) []string { return routing.FunctionsOf(route) }

// Path returns a route's path as a [Route] spells it.
func Path(route *fissionv1.HTTPTrigger) string {
	if prefix := route.Spec.Prefix; prefix != "" {
		return strings.TrimSuffix(prefix, "/") + "/*"
	}
	return route.Spec.RelativeURL
}

// Address returns a route's URL. It is the path alone where the operator has not said how the router is reached.
func Address(base string, route *fissionv1.HTTPTrigger) string {
	path := routing.PathOf(route)
	if !strings.Contains(path, "{") {
		path = (&url.URL{Path: path}).EscapedPath()
	}
	if u, err := url.Parse(cmp.Or(base, "http:")); err == nil && route.Spec.Host != "" {
		u.Host = route.Spec.Host + strings.TrimPrefix(u.Host, u.Hostname())
		base = u.String()
	}
	return strings.TrimRight(base, "/") + path
}
