package api

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"lodge.dev/lodge/deploy"
	"lodge.dev/lodge/test/framework"
)

type schema = apiextensionsv1.JSONSchemaProps

// One stored object that does not decode would stop the watch of its kind for all tenants.
func TestWhatIsAcceptedDecodes(t *testing.T) {
	t.Parallel()
	const ref = "functionref: {type: name, name: f}"
	valid := map[string]string{
		"Environment":            "version: 3, runtime: {image: i}",
		"Package":                "environment: {name: e}",
		"Function":               "environment: {name: e}, package: {packageref: {name: p}}",
		"HTTPTrigger":            ref + ", relativeurl: /",
		"TimeTrigger":            ref + `, cron: "@daily"`,
		"KubernetesWatchTrigger": ref + `, namespace: "", type: pod`,
		"MessageQueueTrigger":    ref + ", topic: t",
		"CanaryConfig":           "trigger: t, newfunction: f, oldfunction: g",
		"TenantPlan":             "",
	}
	c, decode := framework.Shared(t), newDecoder()
	namespace := c.Namespace(t)
	// Fields with the same schema behave alike, so one of each is tried.
	tried := map[string]bool{}
	for _, crd := range crds(t) {
		spec, ok := valid[crd.Spec.Names.Kind]
		if !ok {
			continue
		}
		base := parse(t, "{apiVersion: "+crd.Spec.Group+"/v1, kind: "+crd.Spec.Names.Kind+", metadata: {name: sample}, spec: {"+spec+"}}")
		base.SetNamespace(namespace)
		c.Create(t, base)
		root := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		for _, path := range leaves(*root, nil) {
			leaf := at(*root, path)
			leaf.Description = ""
			if leaf.Format == "date-time" {
				leaf.Description = path[len(path)-1] // Time and MicroTime look alike here
			}
			signature, err := json.Marshal(leaf)
			framework.Must(t, err)
			if tried[string(signature)] || len(awkward(leaf)) == 0 {
				continue
			}
			tried[string(signature)] = true
			t.Run(crd.Spec.Names.Kind+"."+strings.Join(path, "."), func(t *testing.T) {
				store := func(value any) (*unstructured.Unstructured, error) {
					obj := base.DeepCopy()
					obj.Object = put(obj.Object, *root, path, value).(map[string]any)
					if path[0] == "status" {
						return obj, c.Client.Status().Update(t.Context(), obj, client.DryRunAll)
					}
					return obj, c.Client.Update(t.Context(), obj, client.DryRunAll)
				}
				if _, err := store(plain(leaf)); err != nil {
					t.Fatalf("even a plain value is refused: %v", err)
				}
				for _, value := range awkward(leaf) {
					stored, err := store(json.RawMessage(value))
					if err == nil {
						_, err = decode(stored)
					}
					if err != nil && !apierrors.IsInvalid(err) {
						t.Errorf("%s is accepted, but: %v", value, err)
					}
				}
			})
		}
	}
	if len(tried) < 10 {
		t.Errorf("only %d kinds of field were tried", len(tried))
	}
}

// These would decode in the end, but only after minutes or with gigabytes.
func TestCostlyQuantitiesAreRefused(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	for quantity, accepted := range map[string]bool{
		"250m": true, "1.5Gi": true, "129e6": true, "1E-3": true, ".5": true,
		"1e100": false, "1e-100": false, strings.Repeat("9", 65): false,
	} {
		obj := parse(t, `{apiVersion: fission.io/v1, kind: Environment, metadata: {namespace: default, name: sample},
			spec: {version: 3, runtime: {image: i}, resources: {limits: {cpu: "`+quantity+`"}}}}`)
		if err := c.Client.Create(t.Context(), obj, client.DryRunAll); (err == nil) != accepted {
			t.Errorf("quantity %s: %v, want it accepted: %v", quantity, err, accepted)
		}
	}
}

// awkward returns values, as JSON, on which a schema and a Go type tend to disagree.
func awkward(leaf schema) []string {
	numbers := []string{"2147483648", "-2147483649", "9223372036854775808", "1e30", "1.0", "1.5", "1.0000000001", "[]"}
	switch {
	case leaf.XIntOrString:
		return append(numbers, `""`, `"1e1.5"`, `"1e."`, `"1e99999999999999999999"`, `"1E"`, `"+.5e-9"`, `"1\n"`, `"99999999999999999999Ei"`)
	case leaf.Type == "integer":
		return numbers
	case leaf.Format == "byte":
		return []string{`"YQ"`, `"-_-_"`, `"YQ==YQ=="`, `"YQ==\n"`, "[]", `["a"]`, "[300]", "{}", "1"}
	case leaf.Format == "date-time":
		return []string{
			`"2020-01-01t00:00:00z"`, `"2020-01-01T00:00:00+99:99"`, `"2020-02-30T00:00:00Z"`, `"2020-01-01T00:00:00x1Z"`,
			`"2020-01-01T23:59:60Z"`, `"2020-01-01T00:00:00ZT"`, `"2020-01-01T00:00:00Z"`, `"2020-01-01"`, `""`, "[]", `["a"]`, "1",
		}
	default:
		return nil
	}
}

func crds(t *testing.T) (all []apiextensionsv1.CustomResourceDefinition) {
	for document := range strings.SplitSeq(string(deploy.Install()), "\n---\n") {
		if strings.Contains(document, "\nkind: CustomResourceDefinition\n") {
			var crd apiextensionsv1.CustomResourceDefinition
			framework.Must(t, yaml.Unmarshal([]byte(document), &crd))
			all = append(all, crd)
		}
	}
	return all
}

// In a path, these stand for an item of a list and a value of a map.
const item, anyKey = "[]", "cpu"

// leaves returns the path of every field that has none below it, shallow ones first.
func leaves(s schema, path []string) (paths [][]string) {
	steps := slices.Sorted(maps.Keys(s.Properties))
	switch {
	case s.Items != nil:
		steps = []string{item}
	case s.AdditionalProperties != nil:
		steps = []string{anyKey}
	case len(steps) == 0:
		return [][]string{path}
	}
	for _, step := range steps {
		paths = append(paths, leaves(at(s, []string{step}), append(slices.Clone(path), step))...)
	}
	slices.SortStableFunc(paths, func(a, b []string) int { return len(a) - len(b) })
	return paths
}

func at(s schema, path []string) schema {
	switch {
	case len(path) == 0:
		return s
	case s.Items != nil:
		return at(*s.Items.Schema, path[1:])
	case s.AdditionalProperties != nil:
		return at(*s.AdditionalProperties.Schema, path[1:])
	default:
		return at(s.Properties[path[0]], path[1:])
	}
}

// put sets the field at path, and fills in what the objects on the way require.
func put(current any, s schema, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if s.Items != nil {
		return []any{put(nil, *s.Items.Schema, path[1:], value)}
	}
	if current == nil {
		current = plain(s)
	}
	fields := current.(map[string]any)
	fields[path[0]] = put(fields[path[0]], at(s, path[:1]), path[1:], value)
	return fields
}

// plain returns a value that a schema accepts.
func plain(s schema) any {
	switch {
	case len(s.Enum) > 0:
		return json.RawMessage(s.Enum[0].Raw)
	case s.Type == "object":
		fields := map[string]any{}
		for _, name := range s.Required {
			fields[name] = plain(s.Properties[name])
		}
		return fields
	case s.Type == "array":
		return []any{}
	case s.Format == "date-time":
		return "2020-01-01T00:00:00.000000Z"
	case s.Type == "string":
		return "text"
	default:
		return 1
	}
}
