package routing

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/model/routing/cors"
)

// Request is what a match depends on.
type Request struct {
	Method string
	// Host is as the caller sent it.
	Host string
	Path Path
	// Random picks between weighted functions or versions. It must be uniform.
	Random uint64
}

// Target is where a request goes. Beside a problem, it has as much as was found.
type Target struct {
	Tenant *membership.Tenant
	// Function stands for a version if the call is pinned to one.
	Function *fissionv1.Function
	// Settings are those of the code that serves, which a failed update of the Function leaves as they were.
	Settings *fissionv1.FunctionSpec
	// Trigger is nil for a function that was called by name.
	Trigger *fissionv1.HTTPTrigger
	// Path is what the function gets on its request line. WholePath still has the route's own part.
	Path, WholePath Path
	Params          []Param
	// Allow lists the methods that the path takes, when the request's is not one of them.
	Allow []string
	// CORS is nil if the route leaves that to its function.
	CORS *cors.Policy
}

// Version returns the name of the version that the call is pinned to, if any.
func (t *Target) Version() string {
	if version := releases.VersionOf(t.Function); version != nil {
		return version.Name
	}
	return ""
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
	at := t.locate(e, req.Method, host, req.Path)
	tn := at.tenant
	switch {
	case at.claim == nil && tn != nil && tn.Suspended:
		return Target{Tenant: tn.Tenant}, membership.Suspension(tn.Name)
	case at.claim == nil:
		return at.miss(e, host, req.Path)
	}

	r := at.claim.route
	target := Target{
		Tenant: tn.Tenant, Trigger: r.HTTPTrigger, CORS: r.cors,
		Path: r.forwarded(req.Path), WholePath: req.Path, Params: r.params(req.Path),
	}
	if p := tn.serves(r); p != nil {
		return target, p
	}
	p := tn.aim(&target, r.pick(req.Random), req.Random)
	return target, p
}

// place is how far the search for a route got.
type place struct {
	tenant *tenant
	claim  *claim
	// index is the last one that was searched, if any, and costly says that its expressions were given up on.
	index  *index
	costly bool
}

// locate finds the tenant, by its host or by the oldest shared route, and then its most specific route.
func (t *Table) locate(e *effort, method, host string, path Path) place {
	tn, reserved := t.ownerOf(host)
	if !reserved {
		if first, _ := path.Cut(); isRouters(first) {
			return place{}
		}
		oldest, ok := t.shared.find(e, method, host, path.decoded, byAge)
		if oldest == nil {
			return place{index: &t.shared, costly: !ok}
		}
		tn = t.tenants[oldest.route.Namespace]
	}
	if tn == nil {
		return place{}
	}
	c, ok := tn.index.find(e, method, host, path.decoded, bySpecificity)
	return place{tenant: tn, claim: c, index: &tn.index, costly: !ok}
}

// Resolve finds a function by what [ParseReference] reads, to be called on path.
func (t *Table) Resolve(namespace, name string, path Path) (Target, *problem.Problem) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	tn := t.tenants[namespace]
	if tn == nil {
		return Target{}, membership.NotATenant(namespace)
	}
	target := Target{Tenant: tn.Tenant, Path: path, WholePath: path}
	if tn.Suspended {
		return target, membership.Suspension(tn.Name)
	}
	ref := ParseReference(name)
	if strings.HasSuffix(name, ":") { // such as a shell's unset variable, which must not mean the live function
		return target, refusal(lodgev1.ReasonAliasNotFound, "no alias or version follows the colon in %q", name)
	}
	p := tn.aim(&target, ref, rand.Uint64())
	return target, p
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
func (at place) miss(e *effort, host string, path Path) (Target, *problem.Problem) {
	if at.index == nil {
		return Target{}, NotFound()
	}
	if at.costly {
		return Target{}, problem.New(http.StatusRequestURITooLong, lodgev1.ReasonInvalidPath, "the path is too long for the expressions that it would be tried on")
	}
	var target Target
	for _, method := range [...]string{
		http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch,
		http.MethodDelete, http.MethodConnect, http.MethodOptions, http.MethodTrace,
	} {
		if c, _ := at.index.find(e, method, host, path.decoded, byAge); c != nil {
			target.Allow, target.CORS = append(target.Allow, method), cmp.Or(target.CORS, c.route.cors)
		}
	}
	if target.Allow == nil {
		return target, NotFound()
	}
	return target, problem.New(http.StatusMethodNotAllowed, lodgev1.ReasonMethodNotAllowed, "the path takes %s", strings.Join(target.Allow, ", "))
}

// guard keeps callers from the paths on which a runtime loads code. A container function has no runtime.
func (t *Target) guard() *problem.Problem {
	container := t.Function.Spec.Executor() == fissionv1.ExecutorContainer && t.Settings.Executor() == fissionv1.ExecutorContainer
	if !container && t.Path.IsControl() {
		return problem.New(http.StatusNotFound, lodgev1.ReasonReservedPath, "/specialize and /v2/specialize belong to the runtime")
	}
	return nil
}

// serves returns what keeps a route that is in the index from being served.
func (tn *tenant) serves(r *route) *problem.Problem {
	if tn.Suspended {
		return membership.Suspension(tn.Name)
	}
	if r.badCORS != nil {
		return r.badCORS
	}
	for _, b := range r.backends {
		if _, _, p := tn.runs(b.Reference); p != nil {
			return p
		}
	}
	return nil
}

// runs returns a reference's function and, if it is pinned, its versions.
func (tn *tenant) runs(ref Reference) (fn *fissionv1.Function, split Split, p *problem.Problem) {
	switch fn = tn.functions.byName[ref.Function]; {
	case fn == nil:
		p = problem.New(http.StatusNotFound, lodgev1.ReasonFunctionNotFound, "function %q does not exist", ref.Function)
	case !tn.functions.within(fn, tn.Plan.Functions):
		p = membership.OverLimit("functions", int64(tn.Plan.Functions))
	case ref.Pinned():
		split, p = SplitOf(fn, ref, &tn.shelf)
	}
	return fn, split, p
}

// aim points a target at what answers for ref.
func (tn *tenant) aim(target *Target, ref Reference, random uint64) *problem.Problem {
	fn, split, p := tn.runs(ref)
	switch {
	case p != nil:
		return p
	case ref.Pinned():
		target.Function = tn.shelf.versions[split.pick(random)].function()
		target.Settings = &target.Function.Spec
	default:
		target.Function, target.Settings = fn, tn.shelf.settingsOf(fn)
	}
	return target.guard()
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
