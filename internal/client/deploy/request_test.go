package deploy

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
)

func TestRouteNotations(t *testing.T) {
	for path, want := range map[string]string{
		"users/:id/posts/<slug>": "/users/{id}/posts/{slug}",
		"/a/<int:n>/<path:rest>": "/a/{n:[0-9]+}/{rest:.+}",
		"/a/{id:[a-z]*}/*":       "/a/{id:[a-z]*}/*",
		"/jobs/run:now":          "/jobs/run:now",
		"/*":                     "/*",
	} {
		if route := (Route{Path: path}); route.Check() != nil || route.template() != want {
			t.Errorf("%q gives %q, %v; want %q", path, route.template(), route.Check(), want)
		}
	}
	for _, path := range []string{"/users/:id?", "/:a-:b", "/a/<uuid:id>", "/a/[id]", "/*/b", "/api*", "/{id", "/a?b=c", "https://a.example/b"} {
		if (Route{Path: path}).Check() == nil {
			t.Errorf("%q is accepted", path)
		}
	}
}

func TestSettingsAreKeptUnlessExact(t *testing.T) {
	all := Settings{
		Secrets: []string{"a"}, ConfigMaps: []string{"b"}, WholeSecrets: []string{"c"},
		Variables: map[string]string{"A": "1"}, SecretVariables: map[string]SecretKey{"B": {"d", "e"}},
		Memory: new("64Mi"), CallTimeout: new(time.Minute), CallsPerPod: new(3), Streaming: new(true), Command: new("./app"),
	}
	var fn fissionv1.Function
	all.fill(&fn, false)
	full := fn.DeepCopy()
	Settings{}.fill(&fn, false)
	all.fill(&fn, true)
	if diff := cmp.Diff(full, &fn); diff != "" {
		t.Errorf("the same settings changed:\n%s", diff)
	}
	Settings{}.fill(&fn, true)
	if diff := cmp.Diff(fissionv1.Function{}, fn, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("exactly nothing leaves:\n%s", diff)
	}
}

func TestRoutesKeepTheirObjectsAndKeys(t *testing.T) {
	stored := func(name, path string, keys ...fissionv1.APIKey) fissionv1.HTTPTrigger {
		return fissionv1.HTTPTrigger{
			ObjectMeta: metav1.ObjectMeta{Name: name, UID: "uid", Labels: map[string]string{labelCreatedBy: creator}},
			Spec:       fissionv1.HTTPTriggerSpec{FunctionReference: byName("app"), RelativeURL: path, APIKeys: keys},
		}
	}
	for name, tt := range map[string]struct {
		request Request
		want    string
	}{
		"not mentioned":   {Request{}, "app /open, app-x /admin key"},
		"reordered":       {Request{Routes: []Route{{Path: "/admin"}, {Path: "/open"}}}, "app-x /admin key, app /open"},
		"moved":           {Request{Routes: []Route{{Path: "/new"}}}, "app /new key, -app-x"},
		"exactly no path": {Request{Routes: []Route{{}}, Exact: true}, "app /app key, -app-x"},
		"exactly none":    {Request{Exact: true}, "-app, -app-x"},
	} {
		d := &deployment{Request: tt.request, private: true}
		d.Name = "app"
		if err := d.planRoutes([]fissionv1.HTTPTrigger{stored("app", "/open"), stored("app-x", "/admin", fissionv1.APIKey{Name: "k"})}); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, p := range d.routes {
			p.change()
			route := p.Object.(*fissionv1.HTTPTrigger)
			got = append(got, route.Name+" "+Path(route)+strings.Repeat(" key", len(route.Spec.APIKeys)))
		}
		for _, p := range d.surplus {
			got = append(got, "-"+p.GetName())
		}
		if plan := strings.Join(got, ", "); plan != tt.want {
			t.Errorf("%s: %s, want %s", name, plan, tt.want)
		}
	}
}

func TestALostUploadIsSentAgain(t *testing.T) {
	d := &deployment{digest: "abc"}
	d.pkg.Spec.Deployment = storedArchive("http://storage/v1/archive?id=1", d.digest)
	d.pkg.Status.Conditions = []metav1.Condition{{Type: lodgev1.ConditionStored, Status: metav1.ConditionFalse, Message: code.Loss(d.pkg.Spec.Deployment)}}
	if d.reuseArchive(); !d.needsUpload() {
		t.Error("the lost archive is used again")
	}
	d.pkg.Status.Conditions = nil
	if d.reuseArchive(); d.needsUpload() {
		t.Error("a stored archive is not used again")
	}
}

func TestMemoryIsAModestQuantity(t *testing.T) {
	for text, want := range map[string]bool{
		"8Mi": true, "1.5Gi": true, "500M": true, "129e6": true, "268435456": true,
		"7Mi": false, "1..2Gi": false, "1e2000000000": false, "1e-2000000000": false, "99999999999999999999999999Gi": false,
	} {
		if err := (Settings{Memory: &text}).Check(); (err == nil) != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
