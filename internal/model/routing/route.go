package routing

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing/cors"
)

// The first segments of the router's own paths, which the shared host gives to no trigger.
const (
	SegmentFunctions = "fission-function"
	SegmentHealth    = "router-healthz"
	SegmentVersion   = "_version"
)

// route is a trigger, parsed. Only its claims change, under the table's lock.
type route struct {
	*fissionv1.HTTPTrigger
	// invalid is set in place of the fields below.
	invalid  *problem.Problem
	template *template
	methods  []string
	backends []backend
	cors     *cors.Policy
	// badCORS refuses the route's requests. It keeps them, or a wider route that asks for no key could get them.
	badCORS *problem.Problem
	// own and shared have a claim for each method while the route is in that index.
	own, shared []*claim
}

// backend is a function with the sum of the weights up to and including its own.
type backend struct {
	Reference
	upTo int
}

// PathOf returns the prefix or template that is in effect.
func PathOf(trigger *fissionv1.HTTPTrigger) string {
	return cmp.Or(trigger.Spec.Prefix, trigger.Spec.RelativeURL)
}

// FunctionsOf returns the names of the functions that a trigger needs, sorted.
func FunctionsOf(trigger *fissionv1.HTTPTrigger) []string {
	ref := trigger.Spec.FunctionReference
	if ref.Type == fissionv1.FunctionReferenceWeights {
		return slices.Sorted(maps.Keys(ref.FunctionWeights))
	}
	return []string{ref.Name}
}

func newRoute(trigger *fissionv1.HTTPTrigger) *route {
	invalid := func(format string, args ...any) *route {
		return &route{HTTPTrigger: trigger, invalid: problem.New(http.StatusNotFound, lodgev1.ReasonInvalidRoute, format, args...)}
	}
	spec := &trigger.Spec
	parsed, err := parseTemplate(PathOf(trigger), spec.Prefix != "")
	if err != nil {
		return invalid("the path is not valid: %v", err)
	}
	r := &route{HTTPTrigger: trigger, template: parsed}

	r.methods = slices.DeleteFunc(append([]string{spec.Method}, spec.Methods...), func(method string) bool { return method == "" })
	slices.Sort(r.methods)
	if r.methods = slices.Compact(r.methods); len(r.methods) == 0 {
		return invalid("spec.methods is empty, so no request matches")
	}

	total := 0
	for _, name := range FunctionsOf(trigger) {
		ref, weight := ReferenceOf(spec.FunctionReference), 1
		if spec.FunctionReference.Type == fissionv1.FunctionReferenceWeights {
			ref, weight = Reference{Function: name}, max(spec.FunctionReference.FunctionWeights[name], 0)
		}
		total += weight
		r.backends = append(r.backends, backend{Reference: ref, upTo: total})
	}
	if total <= 0 {
		return invalid("spec.functionref.functionweights has no weight above 0")
	}
	if spec.CORS != nil {
		if r.cors, err = cors.New(spec.CORS, r.methods); err != nil {
			r.badCORS = refusal(lodgev1.ReasonInvalidCorsConfig, "spec.corsConfig: %v", err)
		}
	}
	return r
}

// pick maps a uniformly random number to a function, in proportion to the weights.
func (r *route) pick(random uint64) Reference {
	point := int(random % uint64(r.backends[len(r.backends)-1].upTo))
	return r.backends[slices.IndexFunc(r.backends, func(b backend) bool { return point < b.upTo })].Reference
}

// hint points out a path that is taken literally, though another router's syntax was probably meant.
func (r *route) hint() string {
	segments, _ := splitTemplate(PathOf(r.HTTPTrigger)) // it has parsed before
	for _, pieces := range segments {
		for i, p := range pieces {
			name := strings.Trim(p.text[strings.LastIndexByte(p.text, ':')+1:], "<>")
			colon := i == 0 && strings.HasPrefix(p.text, ":")
			angled := strings.HasPrefix(p.text, "<") && strings.HasSuffix(p.text, ">")
			variable := colon || angled
			switch {
			case p.name != "":
			case strings.Contains(p.text, "*"):
				return fmt.Sprintf("%q matches only itself; for one segment write {id}, and for all below a path use prefix", p.text)
			case variable && name != "":
				return fmt.Sprintf("%q matches only itself; for a variable write {%s}", p.text, name)
			}
		}
	}
	return ""
}

// unshared says why the shared host does not serve a route of this form, if it does not.
func (r *route) unshared(installed bool) string {
	if r.template.rank[0] != kindLiteral {
		if installed {
			return ""
		}
		return "a route that starts with a wildcard is shared only for the namespaces named at install"
	}
	if isRouters(r.template.head[0].text) {
		return "the path is the router's own on the shared host"
	}
	return ""
}

// isRouters reports whether the shared host keeps a first segment for the router itself.
func isRouters(segment string) bool {
	return segment == SegmentFunctions || segment == SegmentHealth || segment == SegmentVersion
}
