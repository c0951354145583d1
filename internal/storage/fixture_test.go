package storage

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/bucket/buckettest"
	"lodge.dev/lodge/internal/storage/database"
)

func TestMain(m *testing.M) {
	buckettest.Isolate()
	if address := os.Getenv(childBucket); address != "" {
		serveAsChild(address)
		return
	}
	m.Run()
}

func volume(t *testing.T) string { return "file://" + t.TempDir() }

func onBothBuckets(t *testing.T, test func(t *testing.T, address string)) {
	t.Parallel()
	for name, create := range map[string]func(*testing.T) string{"volume": volume, "s3": buckettest.S3URL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, create(t))
		})
	}
}

// fixture is a server in which every namespace but "outsider" is a tenant that may store 100 bytes.
type fixture struct {
	*server
	endpoint
}

func newFixture(t *testing.T, config Config) fixture {
	db, err := database.Open(database.Off)
	must(t, err)
	return fixtureWith(t, config, db)
}

func fixtureWith(t *testing.T, config Config, db *database.DB) fixture {
	config.Log, config.Namespace = slog.New(slog.NewTextHandler(t.Output(), nil)), "fission"
	b, err := bucket.Open(t.Context(), config.Bucket)
	must(t, err)
	s, err := newServer(t.Context(), config, b, db)
	must(t, err)
	s.key = mesh.NewKey()
	s.active = func(namespace string) (membership.Tenant, *problem.Problem) {
		if namespace == "outsider" {
			return membership.Tenant{}, problem.New(http.StatusNotFound, lodgev1.ReasonNotATenant, "")
		}
		return membership.Tenant{Plan: membership.Plan{StoredBytes: 100}}, nil
	}
	listener := httptest.NewServer(s.archivePort())
	t.Cleanup(listener.Close)
	return fixture{s, endpoint{t: t, url: listener.URL}}
}

func (f fixture) uploader(tenant string) endpoint {
	return f.as(ticket.Upload(f.key, tenant, time.Now().Add(time.Hour)))
}

func (f fixture) downloader(tenant, id string) endpoint {
	return f.as(ticket.Download(f.key, tenant, id, time.Now().Add(time.Hour)))
}

// endpoint calls an archive port, as the operator unless it has a token.
type endpoint struct {
	t          *testing.T
	url, token string
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (e endpoint) as(token string) endpoint {
	e.token = token
	return e
}

// call reports a failed connection as status 0.
func (e endpoint) call(method, id string, body io.Reader, headers ...string) answer {
	address := ticket.UploadURL(e.url)
	if id != "" {
		address = ticket.ArchiveURL(e.url, id)
	}
	req, err := http.NewRequestWithContext(e.t.Context(), method, address, body)
	if err != nil {
		return answer{body: err.Error()}
	}
	if e.token != "" {
		req.Header.Set("Authorization", "Bearer "+e.token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{resp.StatusCode, resp.Header, string(text)}
}

func (e endpoint) get(id string) answer { return e.call(http.MethodGet, id, nil) }

func (e endpoint) post(body io.Reader, headers ...string) answer {
	return e.call(http.MethodPost, "", body, headers...)
}

func (e endpoint) postForm(field, content string, declared int) answer {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile(field, "code.zip")
	_, _ = io.WriteString(part, content)
	form.Close()
	return e.post(&body, "Content-Type", form.FormDataContentType(), headerFileSize, strconv.Itoa(declared))
}

func (e endpoint) store(content string) string {
	e.t.Helper()
	return e.post(strings.NewReader(content)).receipt(e.t).ID
}

func (e endpoint) listed() []string {
	e.t.Helper()
	var ids []string
	must(e.t, json.Unmarshal([]byte(e.get("").want(e.t, http.StatusOK).body), &ids))
	return ids
}

func (a answer) want(t *testing.T, status int, texts ...string) answer {
	t.Helper()
	if a.status != status {
		t.Fatalf("got %d %.300s, want %d", a.status, a.body, status)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			t.Fatalf("got %.300s, want it to contain %q", a.body, text)
		}
	}
	return a
}

func (a answer) receipt(t *testing.T) (r receipt) {
	t.Helper()
	must(t, json.Unmarshal([]byte(a.want(t, http.StatusOK).body), &r))
	return r
}

// unsized hides a body's length, so that it is sent in chunks.
func unsized(content string) io.Reader { return io.MultiReader(strings.NewReader(content)) }

// files returns the size of each file on a volume.
func files(address string) map[string]int64 {
	sizes := map[string]int64{}
	_ = filepath.Walk(strings.TrimPrefix(address, "file://"), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			sizes[info.Name()] = info.Size()
		}
		return nil
	})
	return sizes
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
