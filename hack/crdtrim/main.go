// Command crdtrim edits generated CRDs in place, where they embed Kubernetes'
// own types. It drops those types' descriptions, which would put a CRD past the
// size that `kubectl apply` can annotate, and lets a podspec overlay leave out
// its containers. It also narrows every field to what its Go type can hold.
package main

import (
	"fmt"
	"os"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

func main() {
	for _, path := range os.Args[1:] {
		if err := trimFile(path); err != nil {
			fmt.Fprintf(os.Stderr, "crdtrim: %s: %v\n", path, err)
			os.Exit(1)
		}
	}
}

func trimFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(data, &crd); err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		trim(version.Schema.OpenAPIV3Schema, false)
		narrow(version.Schema.OpenAPIV3Schema)
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&crd)
	if err != nil {
		return err
	}
	delete(fields, "status")
	if data, err = yaml.Marshal(fields); err != nil {
		return err
	}
	return os.WriteFile(path, append([]byte("---\n"), data...), 0o600)
}

func trim(schema *apiextensionsv1.JSONSchemaProps, embedded bool) {
	if schema.Items != nil && schema.Items.Schema != nil {
		if embedded {
			schema.Items.Schema.Description = ""
		}
		trim(schema.Items.Schema, embedded)
	}
	for name, property := range schema.Properties {
		if embedded {
			property.Description = ""
		}
		switch name {
		case "podspec":
			property.Required = nil
			trim(&property, true)
		case "container", "hpaMetrics", "hpaBehavior", "conditions", "tolerations", "env", "envFrom", "snapshot":
			trim(&property, true)
		default:
			trim(&property, embedded)
		}
		schema.Properties[name] = property
	}
}
