package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

const valuesTop = "# The chart's values\n\n" + notice + `

These are the values of [charts/lodge](../../charts/lodge/values.yaml). The chart refuses a misspelt one.
[Install](../operate/install.md) shows the usual ones at work.
`

const valuesHead = "| Value | Default | Meaning |\n|---|---|---|\n"

var commentMark = regexp.MustCompile(`(?m)^#`)

func valuesPage(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		return "", fmt.Errorf("read %s: %w", file, err)
	}
	var general, sections string
	pairs := document.Content[0].Content
	for i := 0; i < len(pairs); i += 2 {
		key, value := pairs[i], pairs[i+1]
		if !isGroup(value) {
			general += row(code(key.Value), code(flow(value)), commentOf(key))
			continue
		}
		sections += "\n## " + key.Value + "\n\n"
		if comment := commentOf(key); comment != "" {
			sections += comment + "\n\n"
		}
		sections += valuesHead + valueRows(key.Value+".", value)
	}
	return valuesTop + "\n" + valuesHead + general + sections, nil
}

func valueRows(prefix string, group *yaml.Node) (rows string) {
	for i := 0; i < len(group.Content); i += 2 {
		key, value := group.Content[i], group.Content[i+1]
		if !isGroup(value) {
			rows += row(code(prefix+key.Value), code(flow(value)), commentOf(key))
			continue
		}
		if comment := commentOf(key); comment != "" {
			rows += row(code(prefix+key.Value), "", comment)
		}
		rows += valueRows(prefix+key.Value+".", value)
	}
	return rows
}

// isGroup tells a mapping of values from one that is a single value, which the file writes on one line.
func isGroup(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0
}

func commentOf(key *yaml.Node) string {
	return prose(commentMark.ReplaceAllString(key.HeadComment, ""))
}

// flow writes a value on one line.
func flow(node *yaml.Node) string {
	var parts []string
	switch {
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case node.Kind == yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			parts = append(parts, node.Content[i].Value+": "+flow(node.Content[i+1]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return strconv.Quote(node.Value)
	default:
		return node.Value
	}
}
