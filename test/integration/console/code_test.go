package console_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// codeZip takes names and contents in turn.
func codeZip(pairs ...string) string {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for i := 0; i < len(pairs); i += 2 {
		entry, _ := archive.Create(pairs[i]) // a buffer takes all
		_, _ = io.WriteString(entry, pairs[i+1])
	}
	_ = archive.Close()
	return buffer.String()
}

// codeBallast is too large for a Package, however it is compressed.
func codeBallast() string {
	data := make([]byte, 2*fissionv1.MaxLiteralBytes)
	_, _ = rand.Read(data)
	return string(data)
}

type codeUser struct {
	t      *testing.T
	c      *framework.Cluster
	tenant string
	api    manage.Client
}

func newCodeUser(t *testing.T, edits ...func(*corev1.Namespace)) codeUser {
	c := framework.Shared(t)
	tenant := c.Tenant(t, edits...)
	return codeUser{t, c, tenant, c.API(t, tenant, manage.Deploy)}
}

func (u codeUser) in(function string) manage.InFunction {
	return manage.InFunction{Tenant: u.tenant, Function: function}
}

func (u codeUser) put(function, body string, request manage.DeployCode) (manage.Deployed, error) {
	request.InFunction, request.Content = u.in(function), strings.NewReader(body)
	return manage.Call(u.t.Context(), u.api, request)
}

func (u codeUser) deploy(function, body string, request manage.DeployCode) manage.Deployed {
	u.t.Helper()
	deployed, err := u.put(function, body, request)
	framework.Must(u.t, err)
	return deployed
}

func (u codeUser) download(function string) (name, content string, err error) {
	file, err := manage.Call(u.t.Context(), u.api, manage.DownloadCode{InFunction: u.in(function)})
	if err != nil {
		return "", "", err
	}
	defer file.Body.Close()
	data, err := io.ReadAll(file.Body)
	return file.Name, string(data), err
}

func codeRefused(t *testing.T, err error, status int, text string) {
	t.Helper()
	refusal, ok := errors.AsType[*manage.Error](err)
	if !ok || refusal.Status != status || !strings.Contains(refusal.Detail+refusal.Log, text) {
		t.Errorf("got %#v, want %d with %q", err, status, text)
	}
}

func TestCodeStartersRunAndCanBeEdited(t *testing.T) {
	t.Parallel()
	u := newCodeUser(t)
	starters, err := manage.All(t.Context(), u.api, &manage.ListStarters{InTenant: manage.InTenant{Tenant: u.tenant}})
	if err != nil || len(starters) == 0 {
		t.Fatalf("got %v, %v", starters, err)
	}
	for _, starter := range starters {
		name := starter.Name
		deployed := u.deploy(name, starter.Text, manage.DeployCode{Filename: starter.Filename})
		if len(deployed.URLs) != 1 || !strings.HasSuffix(deployed.URLs[0], "/"+name) || deployed.Version == "" {
			t.Errorf("got %+v", deployed)
		}
		u.c.AwaitBody(t, u.tenant, "/"+name, "Hello, world!")
		source, err := manage.Call(t.Context(), u.api, manage.GetSource{InFunction: u.in(name)})
		if err != nil || source.Text != starter.Text || !strings.HasPrefix(source.Filename, name+".") {
			t.Fatalf("the source of %s is %+v, %v", name, source, err)
		}
		u.deploy(name, strings.Replace(source.Text, "Hello", "Bye", 1), manage.DeployCode{Filename: source.Filename})
		u.c.AwaitBody(t, u.tenant, "/"+name, "Bye, world!")
	}
}

func TestCodeRedeployKeepsTheRest(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	u := newCodeUser(t)
	script := func(word string) string {
		return "exports.other = 1; exports.greet = async () => ({status: 200, body: '" + word + " ' + process.env.WHO})"
	}
	u.deploy("app", script("hello"), manage.DeployCode{Runtime: "node", Entrypoint: "greet", Routes: []string{"/a", "/b/{id}"}})
	framework.Update(t, u.c, &fissionv1.Function{ObjectMeta: framework.Meta(u.tenant, "app")}, func(fn *fissionv1.Function) {
		fn.Spec.Env = []corev1.EnvVar{{Name: "WHO", Value: "you"}}
	})
	// As curl --data-binary sends it.
	if again := u.deploy("app", script("bye"), manage.DeployCode{Upload: manage.Upload{ContentType: "application/x-www-form-urlencoded"}}); len(again.URLs) != 2 {
		t.Errorf("got %+v", again)
	}
	u.c.AwaitBody(t, u.tenant, "/b/1", "bye you")

	_, err := u.put("app", "exports.greet = (", manage.DeployCode{})
	codeRefused(t, err, http.StatusUnprocessableEntity, "SyntaxError")
	u.c.AwaitBody(t, u.tenant, "/a", "bye you")
}

func TestCodeRefusalsNameTheCause(t *testing.T) {
	t.Parallel()
	u := newCodeUser(t)
	u.deploy("first", "echo 1", manage.DeployCode{Filename: "a.sh"})
	for name, tt := range map[string]struct {
		body    string
		request manage.DeployCode
		status  int
		want    string
	}{
		"empty":          {"", manage.DeployCode{}, 422, "empty"},
		"nameless":       {"echo 1", manage.DeployCode{}, 422, "?filename="},
		"folder":         {"echo 1", manage.DeployCode{Filename: "../a.sh"}, 422, "without its folder"},
		"runtime":        {"echo 1", manage.DeployCode{Runtime: "cobol"}, 422, "choose from"},
		"tarball":        {"\x1f\x8b\x08", manage.DeployCode{}, 422, "send a zip"},
		"form":           {"x", manage.DeployCode{Upload: manage.Upload{ContentType: "multipart/form-data; boundary=x"}}, 415, "-T"},
		"no-language":    {codeZip("notes.txt", "x"), manage.DeployCode{}, 422, "language"},
		"no-entry-point": {codeZip("a.sh", "x", "b.sh", "x"), manage.DeployCode{}, 422, "entry point"},
		"bad-route":      {"echo 1", manage.DeployCode{Filename: "a.sh", Routes: []string{"/*.png"}}, 422, "letter for letter"},
		"taken-route":    {"echo 1", manage.DeployCode{Filename: "a.sh", Routes: []string{"/first"}}, 422, "choose another path"},
		"build":          {codeZip("main.sh", "echo 1", "build.sh", "echo no compiler here; exit 1"), manage.DeployCode{}, 422, "no compiler here"},
	} {
		_, err := u.put(name, tt.body, tt.request)
		codeRefused(t, err, tt.status, tt.want)
	}
}

func TestCodeMeetsThePlan(t *testing.T) {
	t.Parallel()
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("small"))}
	plan.Spec.Limits.StoredBytes = new(resource.MustParse("300Ki"))
	framework.Shared(t).Create(t, plan)
	u := newCodeUser(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name })
	_, err := u.put("big", codeZip("main.sh", "echo 1", "ballast", codeBallast()), manage.DeployCode{})
	codeRefused(t, err, http.StatusTooManyRequests, "storedBytes")
}

func TestCodeDownloadsOnlyTheTenantsOwn(t *testing.T) {
	t.Parallel()
	u, other := newCodeUser(t), newCodeUser(t)
	ballast := codeBallast()
	u.deploy("built", codeZip("main.sh", "cat made", "build.sh", "echo built > made", "ballast", ballast), manage.DeployCode{})
	name, content, err := u.download("built")
	framework.Must(t, err)
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil || name != "built.zip" || len(archive.File) != 3 {
		t.Fatalf("got %s, which is not the source: %v, %v", name, archive, err)
	}
	_, err = manage.Call(t.Context(), u.api, manage.GetSource{InFunction: u.in("built")})
	codeRefused(t, err, http.StatusNotFound, "not one file of text")
	_, _, err = u.download("absent")
	codeRefused(t, err, http.StatusNotFound, `no function "absent"`)

	var asked atomic.Bool
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Store(true) }))
	defer outside.Close()
	theirs := framework.Await(t, u.c, &fissionv1.Package{ObjectMeta: framework.Meta(u.tenant, "built")}, nil).Spec.Source
	for function, address := range map[string]string{"theirs": theirs.URL, "outside": outside.URL + "/code.zip", "lookalike": outside.URL + "/v1/archive?id=x"} {
		// Without an Environment, no pod fetches it either.
		u.c.Create(t, framework.Function(other.tenant, function, "none"), framework.Package(other.tenant, function, "none", "", func(pkg *fissionv1.Package) {
			pkg.Spec.Deployment = fissionv1.Archive{Type: fissionv1.ArchiveURL, URL: address}
		}))
		_, _, err := other.download(function)
		codeRefused(t, err, http.StatusNotFound, "")
	}
	if asked.Load() {
		t.Error("a Package's URL was fetched")
	}
}

func TestCodeGoesOnWhenAProxyCutsItOff(t *testing.T) {
	t.Parallel()
	u := newCodeUser(t)
	code := codeZip("main.sh", "cat made", "build.sh", "sleep 2; echo built > made")
	ctx, cut := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := manage.Call(ctx, u.api, manage.DeployCode{InFunction: u.in("slow"), Upload: manage.Upload{Content: strings.NewReader(code)}})
		ended <- err
	}()
	framework.Await(t, u.c, &fissionv1.Package{ObjectMeta: framework.Meta(u.tenant, "slow")}, nil)
	cut()
	<-ended
	u.c.AwaitBody(t, u.tenant, "/slow", "built")
	u.deploy("slow", code, manage.DeployCode{})
}

func TestCodeOfSlowSendersHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	u := newCodeUser(t)
	for range 8 {
		body, sender := io.Pipe()
		defer sender.CloseWithError(io.ErrUnexpectedEOF)
		go func() {
			_, _ = manage.Call(t.Context(), u.api, manage.DeployCode{InFunction: u.in("slow"), Upload: manage.Upload{Content: body}})
		}()
		_, err := io.WriteString(sender, "#!/bin/sh\n")
		framework.Must(t, err)
	}
	u.deploy("quick", "#!/bin/sh\necho quick", manage.DeployCode{})
	u.c.AwaitBody(t, u.tenant, "/quick", "quick")
}
