package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/manage"
)

const bearerScheme = "token"

func description() huma.Config {
	config := huma.DefaultConfig("Lodge", "v1")
	config.Info.Description = "Deploy and run functions, and manage tenants."
	// Huma's own pages load scripts from another host.
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.RejectUnknownQueryParameters = true
	config.Transformers = []huma.Transformer{rewordRefusal}
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{bearerScheme: {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{bearerScheme: {}}}
	return config
}

// schemaName puts the package before a type that is not the API's own, since some have the same name.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, home := huma.DefaultSchemaNamer(t, hint), t.PkgPath()
	if home == "" || home == reflect.TypeFor[manage.Op]().PkgPath() {
		return name
	}
	home = home[strings.LastIndex(home, "/")+1:]
	return strings.ToUpper(home[:1]) + home[1:] + name
}

// operation describes op, whose answer has this media type and holds values of this type, if any.
func (s *Server) operation(op manage.Op, media string, answer reflect.Type) huma.Operation {
	schemas := s.huma.OpenAPI().Components.Schemas
	bytes := &huma.Schema{Type: huma.TypeString, Format: "binary"}
	success := &huma.Response{Description: http.StatusText(op.Status)}
	switch {
	case answer != nil:
		success.Content = map[string]*huma.MediaType{media: {Schema: schemas.Schema(answer, true, "")}}
	case media != "":
		success.Content = map[string]*huma.MediaType{media: {Schema: bytes}}
	}
	described := huma.Operation{
		OperationID: op.ID, Method: op.Method, Path: manage.Prefix + op.Path, Tags: []string{op.Topic}, Summary: op.Summary,
		DefaultStatus: op.Status, MaxBodyBytes: cmp.Or(op.MaxBodyBytes, manage.DefaultBodyBytes),
		BodyReadTimeout: -1, // holdBody has read it
		Extensions:      map[string]any{"x-lodge-role": op.Needs, "x-lodge-audited": op.Changes()},
		Responses: map[string]*huma.Response{
			strconv.Itoa(op.Status): success,
			"default": {Description: "A refusal", Content: map[string]*huma.MediaType{
				problem.ContentType: {Schema: schemas.Schema(reflect.TypeFor[manage.Error](), true, "")},
			}},
		},
		Middlewares: huma.Middlewares{s.admit(op)},
	}
	if op.Media != "" && op.Method != http.MethodGet {
		described.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{op.Media: {Schema: bytes}}}
	}
	return described
}

func (s *Server) describe(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s.huma.OpenAPI()) // fails only when the caller has gone
}
