package manage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"
)

// encode places the fields of a request as their tags say. A zero value is left out.
func encode(ctx context.Context, origin string, op Op, in any) (*http.Request, error) {
	var (
		path, query, header = op.Path, url.Values{}, http.Header{}
		body                io.Reader
	)
	request := reflect.Indirect(reflect.ValueOf(in))
	for _, field := range reflect.VisibleFields(request.Type()) {
		value := request.FieldByIndex(field.Index)
		inPath, inQuery, inHeader := field.Tag.Get("path"), field.Tag.Get("query"), field.Tag.Get("header")
		switch {
		case inPath != "":
			// A server would take these for the path of another operation.
			if name := value.String(); name == "" || name == "." || name == ".." {
				return nil, Errorf(http.StatusBadRequest, ReasonInvalid, "%q is not a valid %s", name, inPath)
			}
			path = strings.Replace(path, "{"+inPath+"}", url.PathEscape(value.String()), 1)
		case field.Name == "Body":
			data, err := json.Marshal(value.Interface())
			if err != nil {
				return nil, err
			}
			body = bytes.NewReader(data)
			header.Set("Content-Type", "application/json")
		case field.Type == reflect.TypeFor[Upload]():
			upload := value.Interface().(Upload)
			body = upload.Content
			header.Set("Content-Type", cmp.Or(upload.ContentType, op.Media))
		case value.IsZero():
		case inQuery != "":
			name, _, _ := strings.Cut(inQuery, ",")
			query[name] = texts(value)
		case inHeader != "":
			header[http.CanonicalHeaderKey(inHeader)] = texts(value)
		}
	}
	req, err := http.NewRequestWithContext(ctx, op.Method, strings.TrimRight(origin, "/")+Prefix+path, body)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery, req.Header = query.Encode(), header
	return req, nil
}

func texts(value reflect.Value) (all []string) {
	if at, ok := value.Interface().(time.Time); ok {
		return []string{at.Format(time.RFC3339Nano)}
	}
	if value.Kind() != reflect.Slice {
		return []string{fmt.Sprint(value.Interface())}
	}
	for _, item := range value.Seq2() {
		all = append(all, texts(item)...)
	}
	return all
}
