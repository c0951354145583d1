package fetcher_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/fetcher"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

func (p *pod) step(run func(context.Context, fetcher.Config) error, settings any) fetcherapi.Outcome {
	p.t.Helper()
	p.config.Step = string(must(json.Marshal(settings)))
	err := run(p.t.Context(), p.config)
	var outcome fetcherapi.Outcome
	check(json.Unmarshal(must(os.ReadFile(p.path(fetcherapi.OutcomePath))), &outcome))
	if (err != nil) != (outcome.Failure != nil) {
		p.t.Errorf("the step returned %v, but left %+v", err, outcome)
	}
	return outcome
}

func TestFetchSource(t *testing.T) {
	for file, literal := range map[string][]byte{"/packages/workdir/main.js": zipOf("main.js", "code"), "/packages/workdir/src": []byte("code")} {
		p := newPod(t, "")
		p.objects["/apis/fission.io/v1/namespaces/acme/packages/app"] = fmt.Sprintf(`{"spec":{"source":{"literal":%s}}}`, must(json.Marshal(literal)))
		if got := p.step(fetcher.FetchSource, fetcherapi.Source{Package: "app", Code: fetcherapi.Code{SHA256: sum(nil)}}); got.Failure == nil || got.Failure.RetryAfter == 0 {
			t.Errorf("a source that has changed: got %+v", got)
		}
		p.step(fetcher.FetchSource, fetcherapi.Source{Package: "app", Code: fetcherapi.Code{SHA256: sum(literal)}})
		p.wantFile(file, "code")
	}
}

func TestFetchPrevious(t *testing.T) {
	archives := map[string][]byte{"/source": zipOf("main.js", "new"), "/zip": zipOf("node_modules/a.js", "a"), "/file": []byte("plugin"), "/broken": zipOf("a", "a")[:40]}
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if archives[r.URL.Path] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		must(w.Write(archives[r.URL.Path]))
	})
	for _, name := range []string{"/zip", "/file", "/broken", "/missing"} {
		p := newPod(t, "")
		got := p.step(fetcher.FetchSource, fetcherapi.Source{Code: fetcherapi.Code{URL: storage + "/source"}, Previous: &fetcherapi.Code{URL: storage + name}})
		p.wantFile("/packages/workdir/main.js", "new")
		if name == "/zip" {
			p.wantFile("/packages/previous/node_modules/a.js", "a")
		} else if _, err := os.Lstat(p.path("/packages/previous")); err == nil || got.Failure != nil {
			t.Errorf("%s: got %+v and %v, want a plain build", name, got, err)
		}
	}
}

func TestUploadResult(t *testing.T) {
	stored := make(chan []byte, 8)
	to := fetcherapi.Destination{Ticket: "ticket", URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		if r.Header.Get("Authorization") != "Bearer ticket" || string(body) == "huge" {
			problem.New(http.StatusRequestEntityTooLarge, "TooLarge", "over the limit").Write(w)
			return
		}
		stored <- body
		fmt.Fprint(w, `{"id":"new"}`)
	})}

	p := newPod(t, "")
	p.write("/packages/deploy/lib/a.js", "a")
	check(os.Symlink(p.path(fetcherapi.DirAccount+"/token"), p.path("/packages/deploy/link")))
	outcome, body := p.step(fetcher.UploadResult, to), <-stored
	packed := must(zip.NewReader(bytes.NewReader(body), int64(len(body))))
	if outcome.ArchiveID != "new" || outcome.SHA256 != sum(body) || !strings.Contains(outcome.Note, `"link"`) ||
		len(packed.File) != 2 || string(must(fs.ReadFile(packed, "lib/a.js"))) != "a" {
		t.Errorf("a folder: got %+v and %d entries", outcome, len(packed.File))
	}

	p = newPod(t, "")
	p.write("/packages/deploy", "plugin")
	if p.step(fetcher.UploadResult, to); string(<-stored) != "plugin" {
		t.Error("a file was not sent as it is")
	}

	for want, prepare := range map[string]func(*pod){
		"BuildFailed: the build command succeeded, but created nothing": func(*pod) {},
		"BuildFailed: the build command left an empty file":             func(p *pod) { p.write("/packages/deploy", "") },
		"links to something outside":                                    func(p *pod) { check(os.Symlink(p.path(fetcherapi.DirAccount), p.path("/packages/deploy"))) },
		"UploadFailed: storage refused the build's result: TooLarge":    func(p *pod) { p.write("/packages/deploy", "huge") },
	} {
		p := newPod(t, "")
		prepare(p)
		if got := p.step(fetcher.UploadResult, to).Failure; got == nil || got.RetryAfter > 0 || !strings.Contains(got.Error(), want) {
			t.Errorf("got %v, want a lasting %q", got, want)
		}
	}
}
