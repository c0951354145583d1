package project

import (
	"encoding/json"
	"reflect"
	"time"
)

// schema is a JSON Schema, or a part of one.
type schema = map[string]any

// Schema returns the JSON Schema of the project's file, for editors. It has the keys and
// their types; [Load] also checks what they say.
func Schema() ([]byte, error) {
	definitions := schema{}
	root := objectSchema(reflect.TypeFor[file](), definitions)
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", FileName
	root["definitions"], root["patternProperties"] = definitions, schema{"^" + extensionPrefix: true}
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

func schemaOf(t reflect.Type, definitions schema) schema {
	if leaf, ok := reflect.New(t).Interface().(scalar); ok {
		return scalarSchema(leaf)
	}
	switch t.Kind() {
	case reflect.Slice:
		return schema{"type": []string{"array", "null"}, "items": schemaOf(t.Elem(), definitions)}
	case reflect.Map:
		return schema{"type": []string{"object", "null"}, "additionalProperties": schemaOf(t.Elem(), definitions)}
	default:
		definitions[t.Name()] = objectSchema(t, definitions)
		// Draft 7 ignores what stands beside a reference, such as a description.
		return schema{"allOf": []schema{{"$ref": "#/definitions/" + t.Name()}}}
	}
}

func scalarSchema(leaf scalar) schema {
	switch leaf.target().(type) {
	case *verbatim:
		return schema{"type": []string{"string", "number", "boolean", "null"}}
	case *bool:
		return schema{"type": "boolean"}
	case *int:
		return schema{"type": "integer"}
	case *time.Duration:
		return schema{"type": "string", "pattern": `^([0-9.]+(ms|s|m|h))+$`}
	default:
		return schema{"type": "string"}
	}
}

func objectSchema(t reflect.Type, definitions schema) schema {
	fields, properties := fieldsOf(t), schema{}
	object := schema{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
	var required []string
	for _, f := range fields {
		property := schemaOf(f.Type, definitions)
		property["description"], properties[f.key] = f.Tag.Get("doc"), property
		if f.required {
			required = append(required, f.key)
			object["type"], object["required"] = "object", required
		}
	}
	if fields[0].short {
		return schema{"anyOf": []schema{schemaOf(fields[0].Type, definitions), object}}
	}
	return object
}
