package references_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/references"
)

func specOf(t *testing.T, spec string) *fissionv1.Function {
	t.Helper()
	fn := &fissionv1.Function{}
	fn.Namespace = "acme"
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &fn.Spec); err != nil {
		t.Fatal(err)
	}
	return fn
}

func evaluate(fn *fissionv1.Function) (references.Variables, *problem.Problem) {
	if _, p := references.Follow(fn, references.Objects{}); p != nil {
		return references.Variables{}, p
	}
	return references.Evaluate(fn, func(config references.Config) (map[string][]byte, bool) {
		keys, exists := map[string]map[string][]byte{
			"Secret db":       {"USER": []byte("shop"), "PASSWORD": []byte("hunter2$(USER)")},
			"ConfigMap stage": {"USER": []byte("staging")},
			"Secret odd":      {"OK": []byte("é\n"), "PORT": {'1'}, "LODGE_TENANT": {'x'}, "1st": {'x'}, "DER": {0xff}, "NUL": {0}},
			"Secret large":    {"HALF": []byte(strings.Repeat("x", references.MaxVariableBytes/2))},
		}[config.Kind+" "+config.Name]
		return keys, exists
	})
}

func TestVariables(t *testing.T) {
	type values = map[string]string
	tests := map[string]struct {
		spec    string
		want    values
		skipped []string
		inPod   string
	}{
		"env wins over envFrom, and a later source over an earlier": {
			spec: `env: [{name: PASSWORD, value: own}], envFrom: [{secretRef: {name: db}}, {configMapRef: {name: stage}}]`,
			want: values{"USER": "staging", "PASSWORD": "own"}, inPod: "USER PASSWORD",
		},
		"a prefix": {
			spec: `envFrom: [{prefix: DB_, secretRef: {name: db}}]`,
			want: values{"DB_USER": "shop", "DB_PASSWORD": "hunter2$(USER)"}, inPod: "DB_PASSWORD DB_USER",
		},
		"what is optional may be missing": {
			spec: `envFrom: [{secretRef: {name: gone, optional: true}}], env: [{name: EMPTY},
				{name: A, valueFrom: {secretKeyRef: {name: db, key: gone, optional: true}}},
				{name: B, valueFrom: {configMapKeyRef: {name: gone, key: k, optional: true}}}]`,
			want: values{"EMPTY": ""}, inPod: "EMPTY",
		},
		"only earlier variables are expanded, and only once": {
			spec: `env: [{name: P, valueFrom: {secretKeyRef: {name: db, key: PASSWORD}}}, {name: USER, value: u},
				{name: URL, value: "$(USER):$(P) $$(USER) $(LATER) $USER $("}, {name: LATER, value: x}]`,
			want:  values{"P": "hunter2$(USER)", "USER": "u", "URL": "u:hunter2$(USER) $(USER) $(LATER) $USER $(", "LATER": "x"},
			inPod: "P USER URL LATER",
		},
		"a variable builds on the one that it replaces": {
			spec: `envFrom: [{configMapRef: {name: stage}}], env: [{name: USER, value: "$(USER)-2"}]`,
			want: values{"USER": "staging-2"}, inPod: "USER USER",
		},
		"keys that cannot be variables are named": {
			spec: `envFrom: [{secretRef: {name: odd}}]`, want: values{"OK": "é\n"}, inPod: "OK",
			skipped: []string{
				`1st of Secret "odd" is not a variable's name`, `DER of Secret "odd" is not text`, `LODGE_TENANT of Secret "odd" is reserved`,
				`NUL of Secret "odd" is not text`, `PORT of Secret "odd" is set by the runtime`,
			},
		},
		"a container chooses its port": {
			spec: `InvokeStrategy: {ExecutionStrategy: {ExecutorType: container}}, env: [{name: PORT, value: "80"}]`,
			want: values{"PORT": "80"}, inPod: "PORT",
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			got, p := evaluate(specOf(t, tt.spec))
			if p != nil {
				t.Fatal(p)
			}
			var inPod []string
			for _, variable := range got.InPod {
				if inPod = append(inPod, variable.Name); strings.Contains(variable.Value, "hunter2") {
					t.Errorf("the pod's spec would show a secret in %s", variable.Name)
				}
			}
			if diff := cmp.Diff([]any{tt.want, tt.skipped, tt.inPod}, []any{got.Values, got.Skipped, strings.Join(inPod, " ")}); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestBadConfiguration(t *testing.T) {
	const invalid = lodgev1.ReasonInvalidConfiguration
	tests := map[string]struct{ spec, reason, mention string }{
		"no Secret":       {`envFrom: [{secretRef: {name: gone}}]`, lodgev1.ReasonSecretNotFound, `"gone" does not exist`},
		"no key":          {`env: [{name: A, valueFrom: {configMapKeyRef: {name: stage, key: k}}}]`, lodgev1.ReasonConfigMapNotFound, `no key "k"`},
		"binary":          {`env: [{name: A, valueFrom: {secretKeyRef: {name: odd, key: DER}}}]`, invalid, "is not text"},
		"reserved":        {`env: [{name: FISSION_X}]`, invalid, "is reserved"},
		"not a name":      {`env: [{name: "A=B"}]`, invalid, "not a variable's name"},
		"a pod's field":   {`env: [{name: A, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]`, invalid, "secretKeyRef"},
		"no source":       {`envFrom: [{prefix: A}]`, invalid, "secretRef"},
		"too large":       {`envFrom: [{secretRef: {name: large}}, {prefix: B, secretRef: {name: large}}]`, invalid, "BHALF"},
		"expands too far": {`envFrom: [{secretRef: {name: large}}], env: [{name: A, value: "` + strings.Repeat("$(HALF)", 100_000) + `"}]`, invalid, "64 KiB"},
		"a way out":       {`secrets: [{name: db, mountPath: a/../..}]`, invalid, "relative"},
		"the root":        {`configmaps: [{name: db, mountPath: ./}]`, invalid, "relative"},
		"a shared folder": {`secrets: [{name: a, mountPath: db/}, {name: b, mountPath: db}]`, invalid, "overlap"},
		"a usual folder":  {`secrets: [{name: a}, {name: b, mountPath: acme}]`, invalid, "acme/a"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if _, p := evaluate(specOf(t, tt.spec)); p == nil || p.Reason != tt.reason || !strings.Contains(p.Detail, tt.mention) {
				t.Errorf("got %v, want %s with %q", p, tt.reason, tt.mention)
			}
		})
	}
}

func TestRequired(t *testing.T) {
	fn := specOf(t, `secrets: [{name: db}], envFrom: [{secretRef: {name: db}}, {secretRef: {name: extra, optional: true}}],
		env: [{name: A, valueFrom: {configMapKeyRef: {name: stage, key: k}}}]`)
	want := []references.Config{{Kind: references.Secret, Name: "db"}, {Kind: references.ConfigMap, Name: "stage"}}
	if diff := cmp.Diff(want, references.Required(fn)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
