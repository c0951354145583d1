package web_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"lodge.dev/lodge/internal/console/web"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/sample"
)

const checkout = "/t/acme/functions/checkout"

type reply struct {
	status int
	header http.Header
	html   string
}

func (r reply) want(t *testing.T, status int, texts ...string) reply {
	t.Helper()
	if r.status != status {
		t.Fatalf("got status %d, want %d:\n%s", r.status, status, r.html)
	}
	for _, text := range texts {
		if !strings.Contains(r.html, text) {
			t.Errorf("the page lacks %q:\n%s", text, r.html)
		}
	}
	return r
}

func request(t *testing.T, role manage.Role, method, address string, body io.Reader) *http.Request {
	req, err := http.NewRequestWithContext(t.Context(), method, address, body)
	if err != nil {
		t.Fatal(err)
	}
	if role != "" {
		req.AddCookie(&http.Cookie{Name: sample.Cookie, Value: string(role)})
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return req
}

func send(t *testing.T, req *http.Request) reply {
	t.Helper()
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	html, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{resp.StatusCode, resp.Header, string(html)}
}

func get(t *testing.T, role manage.Role, address string) reply {
	t.Helper()
	return send(t, request(t, role, http.MethodGet, address, nil))
}

func post(t *testing.T, role manage.Role, address string, form url.Values) reply {
	t.Helper()
	return send(t, request(t, role, http.MethodPost, address, strings.NewReader(form.Encode())))
}

func TestEveryPageInEveryMood(t *testing.T) {
	forbidden := regexp.MustCompile(`<script>|<img src=//|href="javascript|\x{202e}|\x1b|ZgotmplZ|<no value>|%!|NaN|<[a-z]+ [^<>]*style=`)
	insides := regexp.MustCompile(`(?i)kubernetes|kubectl|namespace|\bpods?\b|cluster`)
	for _, mood := range []sample.Mood{sample.Busy, sample.Empty, sample.Failing, sample.Attacking} {
		c := sample.Start(t, mood)
		for role, paths := range sample.Pages() {
			for _, path := range paths {
				t.Run(string(mood)+path, func(t *testing.T) {
					html := get(t, role, c.URL+path+"?wait").want(t, http.StatusOK, "<h1>").html
					if found := forbidden.FindString(html); found != "" {
						t.Errorf("the page has %q", found)
					}
					if found := insides.FindString(html); found != "" && role != manage.Operator {
						t.Errorf("a customer is told of %q", found)
					}
					told, hasPanels := strings.Contains(html, "does not answer as it should"), !strings.HasSuffix(path, "/call") && !strings.HasSuffix(path, "/settings")
					if want := mood == sample.Failing && hasPanels; told != want {
						t.Errorf("the page tells of a failure: %t, want %t", told, want)
					}
				})
			}
		}
	}
}

func TestViewerHasNoControls(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	controls := regexp.MustCompile(`name="do"|href="[^"]*/(new|code|call|settings|download)"`)
	for _, path := range sample.Pages()[manage.Deploy] {
		if found := controls.FindString(get(t, manage.View, c.URL+path+"?wait").want(t, http.StatusOK).html); found != "" {
			t.Errorf("%s has %s", path, found)
		}
	}
	for _, path := range sample.Pages()[manage.Operator] {
		get(t, manage.Deploy, c.URL+path).want(t, http.StatusNotFound)
	}
}

func TestPanelFailsOrStallsAlone(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	c.Handle(manage.Diagnose{}.Op(), func(w http.ResponseWriter, _ *http.Request) {
		sample.Refuse(w, manage.Errorf(http.StatusServiceUnavailable, manage.ReasonUnavailable, "the doctor is out"))
	})
	c.Handle(manage.GetTraffic{}.Op(), func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	get(t, manage.Deploy, c.URL+"/t/acme").want(t, http.StatusOK, "The doctor is out", `class="skeleton" data-loading`)
}

func TestFailedFormKeepsWhatWasTyped(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	var deployed atomic.Value
	refuse := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		deployed.Store(string(body))
		refusal := manage.Errorf(http.StatusUnprocessableEntity, manage.ReasonFailed, "the build failed")
		refusal.Log = "SyntaxError: <oops>"
		sample.Refuse(w, refusal)
	}
	c.Handle(manage.DeployCode{}.Op(), refuse)
	c.Handle(manage.SetSecret{}.Op(), refuse)

	edit := url.Values{"do": {"edit"}, "base": {"another"}, "text": {"\r\none\r\n<two>\u202e"}}
	stale := post(t, manage.Deploy, c.URL+checkout+"/code", edit).want(t, http.StatusConflict, "changed since you opened it", "&lt;two&gt;")
	edit.Set("base", regexp.MustCompile(`name="base" value="(\w+)"`).FindStringSubmatch(stale.html)[1])
	post(t, manage.Deploy, c.URL+checkout+"/code", edit).
		want(t, http.StatusUnprocessableEntity, "The build failed", "SyntaxError: &lt;oops&gt;", ">\n\none\n&lt;two&gt;&#8238;</textarea>")
	if got := deployed.Load(); got != "\none\n<two>\u202e" {
		t.Errorf("deployed %q", got)
	}

	secret := post(t, manage.Deploy, c.URL+"/t/acme/secrets", url.Values{"do": {"set"}, "name": {"stripe"}, "key": {"KEY"}, "value": {"hunter22"}})
	if secret.want(t, http.StatusUnprocessableEntity, `value="stripe"`); strings.Contains(secret.html, "hunter22") {
		t.Error("the page has the secret's value")
	}
}

func TestFormsRefuse(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	for name, tt := range map[string]struct {
		path   string
		form   url.Values
		status int
		cause  string
	}{
		"a new function on an old one's name": {"/t/acme/new", url.Values{"do": {"starter"}, "name": {"checkout"}}, 409, "called checkout already"},
		"a deletion without the name":         {checkout + "/settings", url.Values{"do": {"delete"}, "confirm": {"yes"}}, 422, "Type checkout to confirm"},
		"an upload without a file":            {checkout + "/code", url.Values{"do": {"upload"}}, 422, "Choose a zip"},
		"a header without a name":             {checkout + "/call", url.Values{"do": {"call"}, "headers": {"oops"}}, 422, "Name: value"},
		"another page's form":                 {"/t/acme/secrets", url.Values{"do": {"revoke"}}, 422, "no such form"},
		"a huge form":                         {"/t/acme/secrets", url.Values{"value": {strings.Repeat("x", 4<<20)}}, 413, "4 MiB"},
	} {
		t.Run(name, func(t *testing.T) { post(t, manage.Deploy, c.URL+tt.path, tt.form).want(t, tt.status, tt.cause) })
	}
}

func TestUploadFlowsThrough(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	begun := make(chan struct{})
	c.Handle(manage.DeployCode{}.Op(), func(w http.ResponseWriter, r *http.Request) {
		first, _ := io.CopyN(io.Discard, r.Body, 1)
		close(begun)
		rest, _ := io.Copy(io.Discard, r.Body)
		warning := fmt.Sprintf("got %d bytes for %s", first+rest, r.URL.RawQuery)
		_ = json.NewEncoder(w).Encode(manage.Deployed{Warnings: []string{warning, strings.Repeat("<long>", 2000)}})
	})
	reader, writer := io.Pipe()
	form := multipart.NewWriter(writer)
	go func() {
		_, _ = form.WriteField("do", "upload"), form.WriteField("runtime", "node")
		file, _ := form.CreateFormFile("file", "App.ZIP")
		_, _ = file.Write(make([]byte, 5<<20))
		// The end is sent only once the API has the start.
		select {
		case <-begun:
		case <-t.Context().Done():
		}
		writer.CloseWithError(form.Close())
	}()
	req := request(t, manage.Deploy, http.MethodPost, c.URL+checkout+"/code", reader)
	req.Header.Set("Content-Type", form.FormDataContentType())
	moved := send(t, req).want(t, http.StatusSeeOther)
	notice, err := http.ParseSetCookie(moved.header.Get("Set-Cookie"))
	if err != nil || len(notice.String()) > 4096 {
		t.Fatalf("the notice is %v: %v", notice, err)
	}
	req = request(t, manage.Deploy, http.MethodGet, c.URL+moved.header.Get("Location"), nil)
	req.AddCookie(notice)
	send(t, req).want(t, http.StatusOK, "Deployed checkout", "Got 5242880 bytes for runtime=node<")
}

func TestLiveLogEndsWithItsVisitor(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	ended := make(chan struct{})
	c.Handle(manage.StreamLogs{}.Op(), func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(manage.Line[manage.LogEvent]{Item: &manage.LogEvent{Line: &journal.Line{Text: "<b>\n\nevent: failed " + r.FormValue("search")}}})
		<-r.Context().Done()
		close(ended)
	})
	resp, err := http.DefaultTransport.RoundTrip(request(t, manage.View, http.MethodGet, c.URL+checkout+"/logs/stream?search=a.b", nil))
	if err != nil {
		t.Fatal(err)
	}
	var row string
	for lines := bufio.NewScanner(resp.Body); row == "" && lines.Scan(); {
		_ = json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), &row)
	}
	resp.Body.Close()
	<-ended
	if !strings.Contains(row, "&lt;b&gt;\n\nevent: failed (?i)a\\.b") {
		t.Errorf("got the row %q", row)
	}
}

func TestSignInLeadsOnlyToThisHost(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	if got := get(t, "", c.URL+"/t/acme/logs?live=1").want(t, http.StatusSeeOther).header.Get("Location"); got != "/login?next=%2Ft%2Facme%2Flogs%3Flive%3D1" {
		t.Errorf("a stranger is sent to %s", got)
	}
	for next, want := range map[string]string{
		"/t/acme/logs?live=1": "/t/acme/logs?live=1", "": "/", "//evil.test": "/", `/\evil.test`: "/", "/\t/evil.test": "/", "https://evil.test": "/", `/./\evil.test`: "/",
	} {
		if got := post(t, "", c.URL+"/login", url.Values{"token": {" view\n"}, "next": {next}}).want(t, http.StatusSeeOther).header.Get("Location"); got != want {
			t.Errorf("%q leads to %q, want %q", next, got, want)
		}
	}
	if refused := post(t, "", c.URL+"/login", url.Values{"token": {"hunter22"}}).want(t, http.StatusUnauthorized, "not valid"); strings.Contains(refused.html, "hunter22") {
		t.Error("the page has the token")
	}
}

func TestPagesKeepToTheirOrigin(t *testing.T) {
	const own = "https://console.example.com"
	for name, tt := range map[string]struct {
		url, host string
		header    http.Header
		status    int
		says      string
	}{
		"its own form":          {url: own, header: http.Header{"Sec-Fetch-Site": {"same-origin"}}, status: 303},
		"its port spelt out":    {url: own + ":443", host: "Console.Example.com", status: 303},
		"another site":          {url: own, header: http.Header{"Sec-Fetch-Site": {"cross-site"}}, status: 403, says: "another site"},
		"a sibling host":        {url: own, header: http.Header{"Sec-Fetch-Site": {"same-site"}}, status: 403, says: "another site"},
		"an older browser":      {url: own, header: http.Header{"Origin": {"https://acme.example.com"}}, status: 403, says: "another site"},
		"another host":          {url: own, host: "127.0.0.1:8080", status: 404, says: own},
		"no address of its own": {status: 404, says: "console.url"},
	} {
		t.Run(name, func(t *testing.T) {
			pages, err := web.New(web.Config{URL: tt.url, Sessions: sample.Sessions{}, Log: slog.New(slog.DiscardHandler)})
			if err != nil {
				t.Fatal(err)
			}
			req, w := request(t, "", http.MethodPost, "https://"+cmp.Or(tt.host, "console.example.com")+"/login", strings.NewReader("token=view")), httptest.NewRecorder()
			for name, values := range tt.header {
				req.Header[name] = values
			}
			pages.ServeHTTP(w, req)
			reply{w.Code, w.Header(), w.Body.String()}.want(t, tt.status, tt.says)
			if signedIn := w.Header().Get("Set-Cookie") != ""; signedIn != (tt.status == http.StatusSeeOther) {
				t.Errorf("got the cookie %q", w.Header().Get("Set-Cookie"))
			}
		})
	}
}
