package display

import (
	"encoding/json"
	"strings"

	nodes "go.yaml.in/yaml/v4"
	"sigs.k8s.io/yaml"

	"lodge.dev/lodge/internal/base/text"
)

// JSON encodes value so that a parser gets every character, and a terminal none that steers it.
func JSON(value any, indent string) (string, error) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.Spell(encoded.String()), err
}

// YAML is [JSON] in YAML.
func YAML(value any) (string, error) {
	encoded, err := JSON(value, "")
	if err != nil {
		return "", err
	}
	converted, err := yaml.JSONToYAML([]byte(encoded))
	if err != nil || !strings.ContainsFunc(string(converted), text.Steers) {
		return string(converted), err
	}
	// YAML lets bidirectional controls stand, and has escapes only between double quotes.
	var document nodes.Node
	if err := nodes.Unmarshal(converted, &document); err != nil {
		return "", err
	}
	quoteSteering(&document)
	converted, err = nodes.Marshal(&document)
	return text.Spell(string(converted)), err
}

func quoteSteering(node *nodes.Node) {
	if strings.ContainsFunc(node.Value, text.Steers) {
		node.Style = nodes.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteSteering(child)
	}
}
