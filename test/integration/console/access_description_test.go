package console_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// accessOperation is an operation as the served description has it, so that a new one is tested without a word here.
type accessOperation struct {
	Method, Path string
	ID           string      `json:"operationId"`
	Role         manage.Role `json:"x-lodge-role"`
	Audited      bool        `json:"x-lodge-audited"`
	Parameters   []struct{ Name, In string }
	RequestBody  accessContent
	Responses    map[string]accessContent

	schemas map[string]accessSchema
}

type accessContent struct {
	Content map[string]struct{ Schema accessSchema }
}

type accessSchema struct {
	Ref        string `json:"$ref"`
	Type       any
	Enum       []any
	Required   []string
	Properties map[string]accessSchema
}

var accessParameter = regexp.MustCompile(`\{(\w+)\}`)

func accessOperations(t *testing.T, c *framework.Cluster) (all []accessOperation) {
	t.Helper()
	var described struct {
		Paths      map[string]map[string]accessOperation
		Components struct{ Schemas map[string]accessSchema }
	}
	answer := c.Call(t, framework.Request{BaseURL: c.ConsoleURL(), Path: manage.PathDescription})
	framework.Must(t, json.Unmarshal([]byte(answer.Body), &described))
	for path, methods := range described.Paths {
		for method, op := range methods {
			op.Method, op.Path, op.schemas = strings.ToUpper(method), path, described.Components.Schemas
			all = append(all, op)
		}
	}
	slices.SortFunc(all, func(a, b accessOperation) int { return strings.Compare(a.ID, b.ID) })
	if !slices.ContainsFunc(all, func(op accessOperation) bool { return op.ID == "createToken" && op.Role == manage.Deploy && op.Audited }) {
		t.Fatalf("the description was not understood: %v", answer)
	}
	return all
}

func (op accessOperation) inTenant() bool { return strings.Contains(op.Path, "{tenant}") }

// names returns the path's parameters but the tenant.
func (op accessOperation) names() (names []string) {
	for _, match := range accessParameter.FindAllStringSubmatch(op.Path, -1) {
		if match[1] != "tenant" {
			names = append(names, match[1])
		}
	}
	return names
}

func (op accessOperation) resolve(schema accessSchema) accessSchema {
	if schema.Ref != "" {
		return op.schemas[path.Base(schema.Ref)]
	}
	return schema
}

// sample is the least value that a schema takes, with text in every string.
func (op accessOperation) sample(schema accessSchema, text string) any {
	schema = op.resolve(schema)
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type == "string":
		return text
	case schema.Type == "integer", schema.Type == "number":
		return 1
	case schema.Type == "boolean":
		return true
	case schema.Type != "object":
		return []any{}
	}
	fields := map[string]any{}
	for _, name := range schema.Required {
		fields[name] = op.sample(schema.Properties[name], text)
	}
	return fields
}

// accessTarget has a value for each parameter of a path. The one of "" is for any other, and for the body.
type accessTarget map[string]string

func (a accessTarget) value(parameter string) string {
	if value, ok := a[parameter]; ok {
		return value
	}
	return a[""]
}

func (a accessTarget) with(parameter, value string) accessTarget {
	other := maps.Clone(a)
	other[parameter] = value
	return other
}

func (op accessOperation) request(c *framework.Cluster, token string, target accessTarget) framework.Request {
	r := framework.Request{BaseURL: c.ConsoleURL(), Method: op.Method, Header: http.Header{}}
	r.Path = accessParameter.ReplaceAllStringFunc(op.Path, func(name string) string { return target.value(strings.Trim(name, "{}")) })
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for media, content := range op.RequestBody.Content {
		body, _ := json.Marshal(op.sample(content.Schema, target.value(""))) // a sample is plain
		r.Body = string(body)
		r.Header.Set("Content-Type", media)
	}
	return r
}

// accessComparable returns an answer without what differs from one request to the next.
func accessComparable(answer framework.Response) framework.Response {
	answer.Body = strings.ReplaceAll(answer.Body, answer.Header.Get(problem.HeaderRequestID), "ID")
	answer.Header = answer.Header.Clone()
	answer.Header.Del(problem.HeaderRequestID)
	answer.Header.Del("Date")
	return answer
}
