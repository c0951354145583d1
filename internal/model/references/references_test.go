package references

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/status"
)

// scene is a Function whose references are in order, until a row changes it.
type scene struct {
	fn      *fissionv1.Function
	pkg     *fissionv1.Package
	objects Objects
}

func newScene() *scene {
	s := &scene{fn: &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Namespace: "acme"}}, pkg: &fissionv1.Package{}}
	s.fn.Spec.Environment.Name, s.fn.Spec.Package.PackageRef.Name = "node", "code"
	s.pkg.Name, s.pkg.Spec.Deployment = "code", fissionv1.Archive{Type: fissionv1.ArchiveLiteral, Literal: []byte("x")}
	s.objects = Objects{
		Environment: func(namespace, name string) (*fissionv1.Environment, bool) {
			return &fissionv1.Environment{}, namespace == "acme" && name == "node"
		},
		Package: func(namespace, name string) (*fissionv1.Package, bool) {
			return s.pkg, namespace == "acme" && name == "code"
		},
	}
	return s
}

func TestFollow(t *testing.T) {
	elsewhere := []fissionv1.Reference{{Name: "own"}, {Name: "db", Namespace: "other"}}
	container := func(s *scene) {
		s.fn.Spec = fissionv1.FunctionSpec{}
		s.fn.Spec.InvokeStrategy.ExecutionStrategy.ExecutorType = fissionv1.ExecutorContainer
	}
	unbuilt := func(s *scene) { s.pkg.Spec.Source, s.pkg.Spec.Deployment = s.pkg.Spec.Deployment, fissionv1.Archive{} }
	tests := map[string]struct {
		change           func(*scene)
		want             string
		transient, found bool
	}{
		"in order":                {change: func(*scene) {}, found: true},
		"its namespace spelt out": {change: func(s *scene) { s.fn.Spec.Environment.Namespace = "acme" }, found: true},
		"a container needs none":  {change: container},
		"kinds that are unread":   {change: func(s *scene) { s.objects, s.fn.Spec.Environment.Name = Objects{}, "nope" }},
		"foreign Environment":     {change: func(s *scene) { s.fn.Spec.Environment.Namespace = "other" }, want: "ForeignReference: spec.environment"},
		"foreign Package":         {change: func(s *scene) { s.fn.Spec.Package.PackageRef.Namespace = "other" }, want: "ForeignReference: spec.package.packageref"},
		"foreign ConfigMap":       {change: func(s *scene) { s.fn.Spec.ConfigMaps = elsewhere }, want: `ForeignReference: spec.configmaps refers to "db"`},
		"a container's Secret":    {change: func(s *scene) { container(s); s.fn.Spec.Secrets = elsewhere }, want: "ForeignReference: spec.secrets"},
		"no Environment":          {change: func(s *scene) { s.fn.Spec.Environment.Name = "nope" }, want: `EnvironmentNotFound: Environment "nope"`},
		"no Package":              {change: func(s *scene) { s.fn.Spec.Package.PackageRef.Name = "nope" }, want: `PackageNotFound: Package "nope"`},
		"not built yet":           {change: unbuilt, want: `PackageNotReady: Package "code" has no runnable code: it has not`, transient: true},
		"build failed": {change: func(s *scene) {
			unbuilt(s)
			s.pkg.Status.BuildStatus = fissionv1.BuildFailed
			status.Set(s.pkg, "Ready", metav1.ConditionFalse, "BuildFailed", "exit 1")
		}, want: `PackageNotReady: Package "code" has no runnable code: BuildFailed: exit 1`},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			tt.change(s)
			got, p := Follow(s.fn, s.objects)
			if found := got.Environment != nil && got.Package == s.pkg && string(got.Archive.Literal) == "x"; found != tt.found {
				t.Errorf("code is %+v", got)
			}
			if (p == nil) != (tt.want == "") {
				t.Fatalf("problem is %v, want %q", p, tt.want)
			}
			if p == nil {
				return
			}
			if !strings.HasPrefix(p.Error(), tt.want) || p.Transient() != tt.transient || (p.Status == http.StatusServiceUnavailable) != tt.transient {
				t.Errorf("problem is %+v, want %q with transient %v", *p, tt.want, tt.transient)
			}
		})
	}
}

func TestConfigs(t *testing.T) {
	fn := newScene().fn
	fn.Spec.ConfigMaps, fn.Spec.Secrets = []fissionv1.Reference{{Name: "a"}}, []fissionv1.Reference{{Name: "z"}, {Name: "../b"}}
	got := map[string]bool{}
	var order []string
	for _, config := range Configs(fn) {
		got[config.Missing().Error()], order = config.CanExist(), append(order, config.Name)
	}
	want := map[string]bool{
		`SecretNotFound: Secret "z" does not exist`:       true,
		`SecretNotFound: Secret "../b" does not exist`:    false,
		`ConfigMapNotFound: ConfigMap "a" does not exist`: true,
	}
	if diff := cmp.Diff(want, got) + cmp.Diff([]string{"z", "../b", "a"}, order); diff != "" {
		t.Error(diff)
	}
}
