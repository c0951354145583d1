package fetcher_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

func TestLoadPlacesCodeAndSpecializes(t *testing.T) {
	zipped := string(zipOf("lib/a.js", "a", "main.js", "main"))
	const v2 = `/v2/specialize {"FunctionMetadata":{"name":"hello"},"envVersion":3,"filepath":"/userfunc/deployarchive","functionName":"main.run","url":""}`
	for name, tt := range map[string]struct {
		code            string
		version         int
		keep            bool
		file, text, got string
	}{
		"v1 file":     {"code", 1, false, "/userfunc/user", "code", "/specialize "},
		"v2 file":     {"code", 3, false, "/userfunc/deployarchive", "code", v2},
		"zip":         {zipped, 3, false, "/userfunc/deployarchive/lib/a.js", "a", v2},
		"keeparchive": {zipped, 3, true, "/userfunc/deployarchive", zipped, v2},
	} {
		t.Run(name, func(t *testing.T) {
			p, o := running(t, fetcherapi.KindPool), order(tt.code)
			o.EnvVersion, o.KeepArchive, o.Entrypoint, o.Metadata = tt.version, tt.keep, "main.run", []byte(`{"name":"hello"}`)
			p.mustLoad(o)
			p.wantFile(tt.file, tt.text)
			if got := <-p.loads; got != tt.got {
				t.Errorf("the runtime got %s, want %s", got, tt.got)
			}
		})
	}
}

func TestSecretsAndConfigMapsBecomeFiles(t *testing.T) {
	p := newPod(t, fetcherapi.KindPool)
	p.objects["/api/v1/namespaces/acme/secrets/db"] = `{"data":{"password":"aHVudGVy"}}`
	p.objects["/api/v1/namespaces/acme/configmaps/app"] = `{"data":{"mode":"fast"},"binaryData":{"raw":"/w=="}}`
	p.startFetcher()
	p.startRuntime(nil)
	o := order("code")
	o.Secrets, o.ConfigMaps = []string{"db", "db"}, []string{"app"}
	p.mustLoad(o)
	p.wantFile("/secrets/acme/db/password", "hunter")
	p.wantFile("/configs/acme/app/mode", "fast")
	p.wantFile("/configs/acme/app/raw", "\xff")
}

func TestFailuresNameTheirCause(t *testing.T) {
	files := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/code":
			fmt.Fprint(w, "code")
		case "/endless":
			fmt.Fprint(w, strings.Repeat("x", 2<<20))
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
	at := func(path, sha string) func(*pod, *fetcherapi.Order) {
		return func(_ *pod, o *fetcherapi.Order) {
			o.Code = fetcherapi.Code{URL: files + path + "?key=PRIVATE", SHA256: sha}
		}
	}
	literal := func(code []byte) func(*pod, *fetcherapi.Order) {
		return func(_ *pod, o *fetcherapi.Order) { o.Code.Literal = code }
	}
	refuse := func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "SyntaxError: first"+strings.Repeat(" trace", 2000)+" last", http.StatusInternalServerError)
	}
	for name, tt := range map[string]struct {
		prepare func(*pod, *fetcherapi.Order)
		runtime http.HandlerFunc
		want    []string
		passing bool
	}{
		"missing Secret":    {prepare: func(_ *pod, o *fetcherapi.Order) { o.Secrets = []string{"db"} }, want: []string{`SecretNotFound: Secret "db"`}},
		"missing ConfigMap": {prepare: func(_ *pod, o *fetcherapi.Order) { o.ConfigMaps = []string{"app"} }, want: []string{`ConfigMapNotFound: ConfigMap "app"`}},
		"token Secret": {prepare: func(p *pod, o *fetcherapi.Order) {
			o.Secrets = []string{"db"}
			p.objects["/api/v1/namespaces/acme/secrets/db"] = `{"type":"kubernetes.io/service-account-token","data":{"token":"eA=="}}`
		}, want: []string{`LoadFailed: Secret "db"`, "service-account token"}},
		"void token": {prepare: func(p *pod, o *fetcherapi.Order) {
			o.Secrets = []string{"db"}
			p.write(fetcherapi.DirAccount+"/token", "old")
		}, want: []string{"LoadFailed", "secrets/db", "Unauthorized"}, passing: true},
		"404":             {prepare: at("/gone", ""), want: []string{"DownloadFailed", "/gone", "404"}},
		"503":             {prepare: at("/busy", ""), want: []string{"DownloadFailed", "503"}, passing: true},
		"redirect loop":   {prepare: at("/loop", ""), want: []string{"DownloadFailed", "10 redirects"}},
		"wrong checksum":  {prepare: at("/code", sum(nil)), want: []string{"ChecksumMismatch", sum([]byte("code"))}},
		"too large":       {prepare: at("/endless", ""), want: []string{"BadArchive", "1048576 bytes"}},
		"corrupt zip":     {prepare: literal(zipOf("a", "a")[:20]), want: []string{"BadArchive", "corrupt"}},
		"escaping entry":  {prepare: literal(zipOf("../a", "a")), want: []string{"BadArchive", `"../a"`}},
		"zip bomb":        {prepare: literal(zipOf("a", strings.Repeat("0", 2<<20))), want: []string{"BadArchive", "1048576 bytes"}},
		"runtime refuses": {runtime: refuse, want: []string{"LoadFailed: the runtime answered 500: SyntaxError: first", "last"}},
		"wrapping folder": {prepare: literal(zipOf("app/main.js", "")), runtime: refuse, want: []string{"LoadFailed", `wrapping folder "app"`, "SyntaxError"}},
		"runtime crashes": {runtime: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, want: []string{"LoadFailed", "crashed"}},
		"runtime hangs": {
			prepare: func(_ *pod, o *fetcherapi.Order) { o.Timeout = time.Second },
			runtime: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
			want:    []string{"LoadFailed", "limit of 1s"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, o := newPod(t, fetcherapi.KindPool), order("code")
			if tt.prepare != nil {
				tt.prepare(p, &o)
			}
			p.startFetcher()
			p.startRuntime(tt.runtime)
			status := p.load(o)
			if status.State != fetcherapi.Failed || (status.Failure.RetryAfter > 0) != tt.passing || len(p.loads) > 1 {
				t.Fatalf("got %+v after %d loads, want Failed with passing=%v", status, len(p.loads), tt.passing)
			}
			for _, want := range tt.want {
				if got := status.Failure.Error(); !strings.Contains(got, want) || strings.Contains(got, "PRIVATE") {
					t.Errorf("got %q, want %q and no query", got, want)
				}
			}
		})
	}
}

func TestDownloadStartsOverAndKeepsTheTicketHome(t *testing.T) {
	var tries atomic.Int32
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "" {
			t.Errorf("another server got %q", got)
		}
		if tries.Add(1) == 1 {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "a download that breaks off")
			return
		}
		fmt.Fprint(w, "code")
	})
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer ticket" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.Redirect(w, r, elsewhere, http.StatusFound)
	})
	p, o := running(t, fetcherapi.KindPool), order("")
	o.Code = fetcherapi.Code{URL: storage, Ticket: "ticket", SHA256: strings.ToUpper(sum([]byte("code")))}
	p.mustLoad(o)
	p.wantFile("/userfunc/deployarchive", "code")
}

func TestOneOrderInALife(t *testing.T) {
	p := running(t, fetcherapi.KindPool)
	statuses := make([]fetcherapi.Status, 8)
	var callers sync.WaitGroup
	for i := range statuses {
		callers.Go(func() { statuses[i] = p.load(order(fmt.Sprint(i))) })
	}
	callers.Wait()
	winners := 0
	for i, status := range statuses {
		if status != statuses[0] || status.State != fetcherapi.Loaded {
			t.Errorf("caller %d got %+v, and the first %+v", i, status, statuses[0])
		}
		if status.Assignment == order(fmt.Sprint(i)).Assignment {
			winners++
			p.wantFile("/userfunc/deployarchive", fmt.Sprint(i))
		}
	}
	if winners != 1 || len(p.loads) != 1 {
		t.Errorf("%d winners and %d loads", winners, len(p.loads))
	}
}

func TestLoadOutlivesItsRequestAndWaitsForTheRuntime(t *testing.T) {
	p := newPod(t, fetcherapi.KindPool)
	p.startFetcher()
	p.reserved.Close()
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := p.client.Load(ctx, p.Pod, order("code"), p.key)
		ended <- err
	}()
	p.await(fetcherapi.Loading)
	cancel()
	if err := <-ended; err == nil {
		t.Error("the cancelled request succeeded")
	}
	p.startRuntime(nil)
	p.await(fetcherapi.Loaded)
}
