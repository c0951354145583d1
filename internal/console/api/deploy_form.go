package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"lodge.dev/lodge/internal/client/courier"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/console/intake"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Once it has been parsed and checked, a spec may take specMemory times its size, and valueMemory for each of its values.
const (
	specMemory  = 4
	valueMemory = 512
)

// describeForm gives the parts of a deploy's request. Huma's own forms would be held in memory.
func (s *Server) describeForm(op manage.Op) {
	described := s.huma.OpenAPI()
	described.Paths[manage.Prefix+op.Path].Post.RequestBody.Content[op.Media] = &huma.MediaType{
		Schema: &huma.Schema{Type: huma.TypeObject, Required: []string{manage.PartSpec}, Properties: map[string]*huma.Schema{
			manage.PartSpec: described.Components.Schemas.Schema(reflect.TypeFor[manage.DeploySpec](), true, ""),
			manage.PartCode: {
				Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString, Format: "binary"},
				Description: "Each zip or file that the spec names, once, after the spec.",
			},
		}},
		Encoding: map[string]*huma.Encoding{manage.PartSpec: {ContentType: "application/json"}},
	}
}

// readForm reads a deploy's request to its end, and leaves the code on disk.
func (s *Server) readForm(tenant string, hold *intake.Hold, upload manage.Upload) (spec manage.DeploySpec, plan *project.Plan, err error) {
	media, params, _ := mime.ParseMediaType(upload.ContentType)
	if media != manage.MediaForm {
		return spec, nil, manage.Errorf(http.StatusUnsupportedMediaType, manage.ReasonInvalid, "the body must be %s", manage.MediaForm)
	}
	form := multipart.NewReader(upload.Content, params["boundary"])
	if spec, err = s.readSpec(hold, form); err != nil {
		return spec, nil, err
	}
	plan = courier.PlanOf(tenant, spec)
	memory := int64(0)
	for i, fn := range plan.Functions {
		if slices.ContainsFunc(plan.Functions[:i], func(other project.Function) bool { return other.Name == fn.Name }) {
			return spec, nil, invalid("the spec has function %q twice", fn.Name)
		}
		if err := cmp.Or(checkRuntime(fn.Code.Language), checkRuntime(fn.Parcel.Language)); err != nil {
			return spec, nil, err
		}
		memory += memoryFor(fn.Parcel)
	}
	if err := readCode(hold, form, plan); err != nil {
		return spec, nil, err
	}
	// Only at the end of the body does the server begin to notice a caller who goes.
	if _, err := io.Copy(io.Discard, upload.Content); err != nil {
		return spec, nil, err
	}
	return spec, plan, hold.Memory(memory)
}

func (s *Server) readSpec(hold *intake.Hold, form *multipart.Reader) (spec manage.DeploySpec, err error) {
	part, err := form.NextPart()
	if err != nil {
		return spec, badForm(err)
	}
	if part.FormName() != manage.PartSpec {
		return spec, invalid("the form's first part must be named %s", manage.PartSpec)
	}
	// It waits on disk, so that a slow one holds no memory.
	file, err := spool(hold, io.LimitReader(part, manage.MaxSpecBytes+1))
	if err != nil {
		return spec, err
	}
	defer file.Close()
	if file.Size() > manage.MaxSpecBytes {
		return spec, manage.Errorf(http.StatusRequestEntityTooLarge, manage.ReasonTooLarge, "the spec may have %d bytes", manage.MaxSpecBytes)
	}
	if err := hold.Memory(specMemory * file.Size()); err != nil {
		return spec, err
	}
	data, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return spec, err
	}
	if err := hold.Memory(valueMemory * int64(bytes.Count(data, []byte(",")))); err != nil {
		return spec, err
	}
	var value any
	if json.Unmarshal(data, &value) != nil {
		return spec, invalid("the spec is not JSON")
	}
	schemas, result := s.huma.OpenAPI().Components.Schemas, &huma.ValidateResult{}
	schema := schemas.Schema(reflect.TypeFor[manage.DeploySpec](), true, "")
	huma.Validate(schemas, schema, huma.NewPathBuffer([]byte(manage.PartSpec), len(manage.PartSpec)), huma.ModeWriteToServer, value, result)
	if fault, ok := errors.AsType[*huma.ErrorDetail](errors.Join(result.Errors...)); ok {
		// The value is left out, since it may be a secret.
		return spec, invalid("%s: %s", fault.Location, fault.Message)
	}
	if err := json.Unmarshal(data, &spec); err != nil {
		return spec, invalid("the spec: %v", err)
	}
	if spec.Project == nil && len(spec.Functions) != 1 {
		return spec, invalid("without a project, the spec must have exactly one function")
	}
	return spec, nil
}

// readCode gives the plan's parcels their content. Each part must be new, so there are no more of them than functions.
func readCode(hold *intake.Hold, form *multipart.Reader, plan *project.Plan) error {
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short wraps it
			break
		}
		if err != nil {
			return badForm(err)
		}
		file, err := spool(hold, part)
		if err != nil {
			return err
		}
		wanted := false
		for _, fn := range plan.Functions {
			if parcel := fn.Parcel; parcel.Content == nil && parcel.Digest == file.Digest() && parcel.Size == file.Size() {
				parcel.Content, wanted = file, true
			}
		}
		if !wanted || part.FormName() != manage.PartCode {
			return invalid("each part after the spec must be named %s, come once, and have the sha256 and size of a function's code", manage.PartCode)
		}
	}
	for _, fn := range plan.Functions {
		if fn.Parcel.Content == nil && fn.Parcel.Inline() {
			return invalid("the form lacks the code of function %q", fn.Name)
		}
	}
	return nil
}

func spool(hold *intake.Hold, part io.Reader) (*intake.File, error) {
	file, err := hold.Create()
	if err != nil {
		return nil, err
	}
	if _, err = io.Copy(file, part); errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, badForm(err)
	}
	return file, err
}

func badForm(err error) error {
	if classify(err) != nil {
		return err
	}
	return manage.Errorf(http.StatusBadRequest, manage.ReasonInvalid, "the body is not a whole form with a part named %s", manage.PartSpec)
}
