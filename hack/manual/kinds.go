package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type schema = apiextensionsv1.JSONSchemaProps

const kindsTop = "# Kinds\n\n" + notice + `

These are the objects that Lodge serves, with every field. You need them only if you [write manifests](../write/functions.md) or
[plans](../host/plans.md). A field in **bold** is required where its parent is present. Kubernetes' own types, such as a PodSpec,
are not spelt out here.

`

func kindsPage(folder string) (string, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if err != nil {
		return "", err
	}
	var links []string
	var sections strings.Builder
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(content, &crd); err != nil {
			return "", fmt.Errorf("read %s: %w", file, err)
		}
		kind, version := crd.Spec.Names.Kind, crd.Spec.Versions[0]
		root := *version.Schema.OpenAPIV3Schema
		for _, common := range []string{"apiVersion", "kind", "metadata"} {
			delete(root.Properties, common)
		}
		links = append(links, fmt.Sprintf("[%s](#%s)", kind, strings.ToLower(kind)))
		fmt.Fprintf(&sections, "\n## %s\n\n`%s/%s`, %s. %s\n\n| Field | Type | Meaning |\n|---|---|---|\n%s",
			kind, crd.Spec.Group, version.Name, scopeOf(crd), prose(root.Description), fieldRows("", root))
	}
	return kindsTop + strings.Join(links, ", ") + "\n" + sections.String(), nil
}

func scopeOf(crd apiextensionsv1.CustomResourceDefinition) string {
	if crd.Spec.Scope == apiextensionsv1.ClusterScoped {
		return "cluster-wide"
	}
	return "in a namespace"
}

func fieldRows(prefix string, parent schema) string {
	var rows strings.Builder
	for _, name := range slices.Sorted(maps.Keys(parent.Properties)) {
		field, path := parent.Properties[name], prefix+name
		label := code(path)
		if slices.Contains(parent.Required, name) {
			label = "**" + label + "**"
		}
		if original, ok := copyOf(path); ok {
			rows.WriteString(row(label, original, prose(field.Description)))
			continue
		}
		// The rows of its fields say all there is to say about a bare spec or status.
		if prefix != "" || len(field.Properties) == 0 {
			rows.WriteString(row(label, typeOf(field), strings.TrimSpace(prose(field.Description)+rulesOf(field))))
		}
		if field.Items != nil {
			field, path = *field.Items.Schema, path+"[]"
		}
		if field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil {
			field, path = *field.AdditionalProperties.Schema, path+".*"
		}
		if kubernetesType(field) == "" {
			rows.WriteString(fieldRows(path+".", field))
		}
	}
	return rows.String()
}

// copyOf links a field that holds another kind's whole spec to that kind, whose rows are not repeated.
func copyOf(path string) (link string, ok bool) {
	link, ok = map[string]string{
		"spec.snapshot": "a [Function's](#function) spec",
		"status.terms":  "a [TenantPlan's](#tenantplan) spec",
	}[path]
	return link, ok
}

// kubernetesType tells one of Kubernetes' own types by a field that only it has, since a CRD keeps no names of types.
func kubernetesType(s schema) string {
	for _, known := range [][2]string{
		{"hostNetwork", "PodSpec"}, {"terminationMessagePath", "Container"}, {"lastTransitionTime", "Condition"},
		{"claims", "ResourceRequirements"}, {"valueFrom", "EnvVar"}, {"configMapRef", "EnvFromSource"},
		{"tolerationSeconds", "Toleration"}, {"containerResource", "MetricSpec"}, {"scaleUp", "HorizontalPodAutoscalerBehavior"},
	} {
		if _, has := s.Properties[known[0]]; has {
			return known[1]
		}
	}
	return ""
}

func typeOf(s schema) string {
	switch {
	case kubernetesType(s) != "":
		return kubernetesType(s)
	case s.Items != nil:
		return "list of " + typeOf(*s.Items.Schema)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return "map of " + typeOf(*s.AdditionalProperties.Schema)
	case s.XIntOrString:
		return "quantity"
	case s.Format == "date-time":
		return "time"
	case s.Format == "byte":
		return "base64"
	default:
		return s.Type
	}
}

func rulesOf(s schema) string {
	var rules string
	if len(s.Enum) > 0 {
		var values []string
		for _, value := range s.Enum {
			values = append(values, code(string(value.Raw)))
		}
		rules += " One of " + strings.Join(values, ", ") + "."
	}
	if s.Default != nil {
		rules += " Default " + code(string(s.Default.Raw)) + "."
	}
	if s.Minimum != nil {
		rules += fmt.Sprintf(" At least %.0f.", *s.Minimum)
	}
	// The largest int32 only keeps a value decodable, and is no limit of Lodge's.
	if s.Maximum != nil && *s.Maximum < math.MaxInt32 {
		rules += fmt.Sprintf(" At most %.0f.", *s.Maximum)
	}
	// On a string, the bound only keeps a list from passing for one.
	if s.MaxItems != nil && s.Type == "array" {
		rules += fmt.Sprintf(" At most %d entries.", *s.MaxItems)
	}
	if s.MaxLength != nil {
		rules += fmt.Sprintf(" At most %d characters.", *s.MaxLength)
	}
	return rules
}
