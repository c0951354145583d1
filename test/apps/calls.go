package apps

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

const (
	greeting = `grüß "dich" $HOME`
	// signed would not survive being parsed and written again.
	signed = "{ \"b\":1.50,\r\n\t\"a\": \"\\u00e9\" }\n"
	// together is how many calls are open at once.
	together = 20
)

func tryWebApp(t *testing.T, c customer) {
	c.lodge(t, "deploy", c.dir, "--name", "app", "--route", "/*", "--var", "GREETING="+greeting)

	// The deploy has said that it is live, so nothing is waited for.
	hello := framework.Request{Tenant: c.tenant, Path: "/hello/caf%C3%A9?a=1&b=x%20y"}
	var got struct{ Hello, URL, Greeting string }
	if answer := c.Call(t, hello); answer.Status != http.StatusOK || json.Unmarshal([]byte(answer.Body), &got) != nil {
		t.Fatalf("GET %s = %s", hello.Path, answer)
	}
	request, err := c.NewRequest(t.Context(), hello)
	framework.Must(t, err)
	// Frameworks differ in what they escape.
	seen, err := url.Parse(got.URL)
	framework.Must(t, err)
	if diff := cmp.Diff(
		[]string{"café", request.Host, "/hello/café", "a=1&b=x+y", greeting},
		[]string{got.Hello, seen.Host, seen.Path, seen.Query().Encode(), got.Greeting},
	); diff != "" {
		t.Errorf("name, host, path, query and variable (-want +got):\n%s", diff)
	}

	for kind, body := range map[string]string{"application/json": signed, "application/octet-stream": "\x00\xff\xfe\r\n"} {
		answer := c.Call(t, framework.Request{Tenant: c.tenant, Method: http.MethodPost, Path: "/echo", Body: body, Header: http.Header{"Content-Type": {kind}}})
		if answer.Status != http.StatusOK || answer.Body != body {
			t.Errorf("POST /echo with %q as %s = %s", body, kind, answer)
		}
	}

	framework.Must(t, echoTogether(t, c))
	if pods := c.OwnAndBorrowed(t, c.tenant, map[string]string{fissionv1.LabelFunctionName: "app"}); len(pods) != 1 {
		t.Errorf("%d calls at once took %d pods, want 1", together, len(pods))
	}
}

// echoTogether makes calls of which none ends its body before all have begun theirs.
func echoTogether(t *testing.T, c customer) error {
	var begun sync.WaitGroup
	begun.Add(together)
	var calls errgroup.Group
	for i := range together {
		request, err := c.NewRequest(t.Context(), framework.Request{
			Tenant: c.tenant, Method: http.MethodPost, Path: "/echo", Header: http.Header{"Content-Type": {"text/plain"}},
		})
		framework.Must(t, err)
		want := fmt.Sprintf("call %d", i)
		body, writer := io.Pipe()
		request.Body, request.GetBody, request.ContentLength = body, nil, int64(len(want))
		go func() {
			// A write fails only if the call has, which is reported below.
			_, _ = io.WriteString(writer, want[:1])
			begun.Done()
			begun.Wait()
			_, _ = io.WriteString(writer, want[1:])
			writer.Close()
		}()
		calls.Go(func() error {
			response, err := c.HTTP.Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if got, err := io.ReadAll(response.Body); err != nil || string(got) != want {
				return fmt.Errorf("%s: got %d %q, %v", want, response.StatusCode, got, err) //nolint:errorlint // it may be nil
			}
			return nil
		})
	}
	return calls.Wait()
}

func tryProject(t *testing.T, c customer) {
	c.lodge(t, "deploy", c.dir)
	for path, want := range map[string]string{"/items": `"currency":"EUR","items":[{"id":"green-tea"`, "/status": "Corner shop is open"} {
		if answer := c.Get(t, c.tenant, path); answer.Status != http.StatusOK || !strings.Contains(answer.Body, want) {
			t.Errorf("GET %s = %s, want %s", path, answer, want)
		}
	}
}
