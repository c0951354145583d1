package main

import (
	"cmp"
	"math"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const (
	// quantityPattern has a whole exponent of two digits at most. The generated
	// one admits 1e1.5, which does not parse, and 1e-999999999, which takes minutes to.
	quantityPattern  = `^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$`
	maxQuantityBytes = 64
	// timePattern is what Go parses. The format alone also admits lower case, and any zone.
	timePattern = `^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`
)

// narrow makes a schema refuse each value that its Go type cannot hold. One stored
// object that does not decode would stop the watch of its kind, for every tenant.
func narrow(schema *apiextensionsv1.JSONSchemaProps) {
	switch {
	case schema.XIntOrString && strings.Contains(schema.Pattern, "KMGTPE"):
		schema.Pattern, schema.MaxLength = quantityPattern, new(int64(maxQuantityBytes))
	case schema.XIntOrString:
		schema.Minimum, schema.Maximum = new(float64(math.MinInt32)), new(float64(math.MaxInt32))
	case schema.Type == "string" && schema.Format != "":
		// The API server lets a list pass for a string that has a format. No list meets these bounds.
		schema.MinItems, schema.MaxItems = new(int64(1)), new(int64(0))
		if schema.Format == "date-time" {
			schema.Pattern = cmp.Or(schema.Pattern, timePattern)
		}
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		narrow(schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		narrow(schema.AdditionalProperties.Schema)
	}
	for name, property := range schema.Properties {
		narrow(&property)
		schema.Properties[name] = property
	}
}
