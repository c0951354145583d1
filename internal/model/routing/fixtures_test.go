package routing

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
)

// world stands in for the API server: it numbers each write. All objects are made in the same second.
type world struct {
	*Table
	t       testing.TB
	version int
}

func newWorld(t testing.TB, tenants ...string) *world {
	w := &world{Table: NewTable(Options{Domain: "fn.test", SharedHost: true}), t: t}
	for _, name := range tenants {
		w.tenant(name, nil)
	}
	return w
}

// tenant adds or changes a tenant, which has a function fn.
func (w *world) tenant(name string, change func(*membership.Tenant)) {
	terms := membership.Tenant{Member: membership.Member{Name: name, UID: types.UID(name)}, Plan: membership.PlanOf(nil)}
	if change != nil {
		change(&terms)
	}
	w.SetTenant(terms)
	w.SetFunction(function(name, "fn"))
}

func function(namespace, name string) *fissionv1.Function {
	return &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// specOf reads "[METHODS ][host]/path". A final * makes it a prefix.
func specOf(text string) fissionv1.HTTPTriggerSpec {
	spec := fissionv1.HTTPTriggerSpec{
		Methods:           []string{http.MethodGet},
		FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "fn"},
	}
	if methods, rest, ok := strings.Cut(text, " "); ok {
		spec.Methods, text = strings.Split(methods, ","), rest
	}
	slash := max(strings.IndexByte(text, '/'), 0)
	spec.Host, spec.RelativeURL = text[:slash], text[slash:]
	if prefix, ok := strings.CutSuffix(spec.RelativeURL, "*"); ok {
		spec.RelativeURL, spec.Prefix = "", prefix
	}
	return spec
}

// apply creates or edits the trigger "namespace/name".
func (w *world) apply(key, spec string, changes ...func(*fissionv1.HTTPTrigger)) *fissionv1.HTTPTrigger {
	namespace, name, _ := strings.Cut(key, "/")
	trigger := w.Trigger(namespace, name).DeepCopy()
	if trigger == nil {
		trigger = &fissionv1.HTTPTrigger{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, CreationTimestamp: metav1.NewTime(time.Unix(1e9, 0))}}
	}
	trigger.Spec = specOf(spec)
	for _, change := range changes {
		change(trigger)
	}
	return w.write(trigger)
}

func (w *world) write(trigger *fissionv1.HTTPTrigger) *fissionv1.HTTPTrigger {
	w.version++
	trigger.ResourceVersion = strconv.Itoa(w.version)
	w.SetTrigger(trigger)
	return trigger
}

// record does what the executor does.
func (w *world) record(key string) {
	namespace, name, _ := strings.Cut(key, "/")
	trigger := w.Trigger(namespace, name).DeepCopy()
	trigger.Status.Arrival = status.Arrival(trigger)
	trigger.Status.ObservedGeneration, trigger.Status.Claim = 1, w.verdict(key).Claim
	w.write(trigger)
}

func (w *world) verdict(key string) Verdict {
	w.t.Helper()
	namespace, name, _ := strings.Cut(key, "/")
	verdict, ok := w.Judge(w.Trigger(namespace, name))
	if !ok {
		w.t.Fatalf("no verdict on %s", key)
	}
	return verdict
}

func pathOf(t testing.TB, target string) Path {
	t.Helper()
	u, err := url.ParseRequestURI(target)
	if err != nil {
		t.Fatal(err)
	}
	path, p := ParsePath(u)
	if p != nil {
		t.Fatal(p)
	}
	return path
}

// match takes "[METHOD ][host]/path".
func (w *world) match(request string) (Target, *problem.Problem) {
	w.t.Helper()
	spec := specOf(request)
	return w.Match(Request{Method: spec.Methods[0], Host: spec.Host, Path: pathOf(w.t, spec.RelativeURL)})
}

// served returns the trigger that takes a request, or the reason why none does.
func (w *world) served(request string) string {
	w.t.Helper()
	target, p := w.match(request)
	if p != nil {
		return p.Reason
	}
	return target.Trigger.Namespace + "/" + target.Trigger.Name
}

func (w *world) expect(want map[string]string) {
	w.t.Helper()
	for request, trigger := range want {
		if got := w.served(request); got != trigger {
			w.t.Errorf("%s goes to %s, want %s", request, got, trigger)
		}
	}
}

func reasonOf(p *problem.Problem) string {
	if p == nil {
		return ""
	}
	return p.Reason
}
