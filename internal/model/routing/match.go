package routing

import (
	"net/http"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

// Request is what a match depends on.
type Request struct {
	Method string
	// Host is as the caller sent it.
	Host string
	Path Path
	// Random picks between weighted functions. It must be uniform.
	Random uint64
}

// Target is where a request goes. Beside a problem, it has as much as was found.
type Target struct {
	Tenant   *membership.Tenant
	Function *fissionv1.Function
	// Trigger is nil for a function that was called by name.
	Trigger *fissionv1.HTTPTrigger
	// Path is what the function gets on its request line. WholePath still has the route's own part.
	Path, WholePath Path
	Params          []Param
	// Allow lists the methods that the path takes, when the request's is not one of them.
	Allow []string
}

// Param is a template's variable as a header. Control characters in it stay percent-encoded.
type Param struct {
	Header, Value string
}

// Match finds the trigger and the function for a request with a clean path.
func (t *Table) Match(req Request) (Target, *problem.Problem) {
	host := NormalHost(req.Host)
	t.mu.RLock()
	defer t.mu.RUnlock()

	e := &effort{lock: &t.mu}
	tn, reserved := t.ownerOf(host)
	switch first, _ := req.Path.Cut(); {
	case !reserved && isRouters(first):
		return Target{}, NotFound()
	case !reserved:
		oldest, ok := t.shared.find(e, req.Method, host, req.Path.decoded, byAge)
		if oldest == nil {
			return miss(e, &t.shared, host, req.Path, ok)
		}
		if tn = t.tenants[oldest.route.Namespace]; tn == nil {
			return Target{}, NotFound()
		}
	case tn == nil:
		return Target{}, NotFound()
	case tn.Suspended:
		return Target{Tenant: tn.Tenant}, membership.Suspension(tn.Name)
	}
	c, ok := tn.index.find(e, req.Method, host, req.Path.decoded, bySpecificity)
	if c == nil {
		return miss(e, &tn.index, host, req.Path, ok)
	}

	r := c.route
	target := Target{Tenant: tn.Tenant, Trigger: r.HTTPTrigger, Path: r.forwarded(req.Path), WholePath: req.Path, Params: r.params(req.Path)}
	if p := tn.serves(r); p != nil {
		return target, p
	}
	target.Function = tn.functions.byName[r.pick(req.Random)]
	return target, target.guard()
}

// Resolve finds a function by its name, to be called on path.
func (t *Table) Resolve(namespace, name string, path Path) (Target, *problem.Problem) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	tn := t.tenants[namespace]
	if tn == nil {
		return Target{}, membership.NotATenant(namespace)
	}
	target := Target{Tenant: tn.Tenant, Function: tn.functions.byName[name], Path: path, WholePath: path}
	if tn.Suspended {
		return target, membership.Suspension(tn.Name)
	}
	if p := tn.runs(name); p != nil {
		return target, p
	}
	return target, target.guard()
}

// Owned reports whether a request's host is one that no two tenants share.
func (t *Table) Owned(host string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	_, reserved := t.ownerOf(NormalHost(host))
	return reserved
}

// NotFound is the problem of a request that no route takes.
func NotFound() *problem.Problem {
	return &problem.Problem{Status: http.StatusNotFound, Reason: lodgev1.ReasonRouteNotFound, Detail: "no trigger takes this host and path"}
}

// miss tells a wrong method from a wrong path.
func miss(e *effort, x *index, host string, path Path, affordable bool) (Target, *problem.Problem) {
	if !affordable {
		return Target{}, problem.New(http.StatusRequestURITooLong, lodgev1.ReasonInvalidPath, "the path is too long for the expressions that it would be tried on")
	}
	var target Target
	for _, method := range [...]string{
		http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch,
		http.MethodDelete, http.MethodConnect, http.MethodOptions, http.MethodTrace,
	} {
		if c, _ := x.find(e, method, host, path.decoded, byAge); c != nil {
			target.Allow = append(target.Allow, method)
		}
	}
	if target.Allow == nil {
		return target, NotFound()
	}
	return target, problem.New(http.StatusMethodNotAllowed, lodgev1.ReasonMethodNotAllowed, "the path takes %s", strings.Join(target.Allow, ", "))
}

// guard keeps callers from the paths on which a runtime loads code. A container function has no runtime.
func (t *Target) guard() *problem.Problem {
	if t.Path.IsControl() && t.Function.Spec.Executor() != fissionv1.ExecutorContainer {
		return problem.New(http.StatusNotFound, lodgev1.ReasonReservedPath, "/specialize and /v2/specialize belong to the runtime")
	}
	return nil
}

// serves returns what keeps a route that is in the index from being served.
func (tn *tenant) serves(r *route) *problem.Problem {
	if tn.Suspended {
		return membership.Suspension(tn.Name)
	}
	for _, b := range r.backends {
		if p := tn.runs(b.function); p != nil {
			return p
		}
	}
	return nil
}

func (tn *tenant) runs(name string) *problem.Problem {
	switch fn := tn.functions.byName[name]; {
	case fn == nil:
		return problem.New(http.StatusNotFound, lodgev1.ReasonFunctionNotFound, "function %q does not exist", name)
	case !tn.functions.within(fn, tn.Plan.Functions):
		return membership.OverLimit("functions", int64(tn.Plan.Functions))
	default:
		return nil
	}
}

func (r *route) forwarded(path Path) Path {
	if !r.template.isPrefix() {
		return Path{}
	}
	if !r.Spec.KeepPrefix {
		for range r.template.segments() {
			_, path = path.Cut()
		}
	}
	return path
}

func (r *route) params(path Path) []Param {
	if len(r.template.headers) == 0 {
		return nil
	}
	params := make([]Param, len(r.template.headers))
	for i, value := range r.template.values(path.decoded) {
		params[i] = Param{r.template.headers[i], escapeBytes(strings.ReplaceAll(value, encodedSlash, "/"), unfitForHeader)}
	}
	return params
}
