package storage_test

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/internal/storage"
	"lodge.dev/lodge/internal/storage/bucket/buckettest"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) {
	buckettest.Isolate()
	framework.Main(m)
}

type receipt struct{ ID, URL, SHA256 string }

func (r receipt) archive() fissionv1.Archive {
	return fissionv1.Archive{Type: fissionv1.ArchiveURL, URL: r.URL, Checksum: fissionv1.Checksum{Type: fissionv1.ChecksumSHA256, Sum: r.SHA256}}
}

func receiptOf(t *testing.T, answer framework.Response) (r receipt) {
	t.Helper()
	wantAnswer(t, answer, http.StatusOK, "")
	framework.Must(t, json.Unmarshal([]byte(answer.Body), &r))
	return r
}

func wantAnswer(t *testing.T, answer framework.Response, status int, text string) {
	t.Helper()
	if answer.Status != status || !strings.Contains(answer.Body, text) {
		t.Fatalf("got %v, want %d with %q", answer, status, text)
	}
}

func callStorage(t *testing.T, c *framework.Cluster, method, path, body, token string) framework.Response {
	t.Helper()
	header := http.Header{}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return c.Call(t, framework.Request{BaseURL: c.StorageURL, Method: method, Path: path, Body: body, Header: header})
}

// prove creates a Package without code, as a user with rights in the tenant alone, and returns the token for it.
func prove(t *testing.T, c *framework.Cluster, tenant, name string) (*fissionv1.Package, string) {
	token := rand.Text()
	pkg := framework.Package(tenant, name, "binary", "")
	pkg.Spec.Deployment = fissionv1.Archive{}
	pkg.Annotations = map[string]string{lodgev1.AnnotationUpload: fmt.Sprintf("%x", sha256.Sum256([]byte(token)))}
	framework.Must(t, framework.NewClient(t, c.Editor(t, tenant)).Create(t.Context(), pkg))
	return pkg, token
}

func upload(t *testing.T, c *framework.Cluster, tenant, name, token, body string) framework.Response {
	t.Helper()
	return c.Call(t, framework.Request{
		BaseURL: c.GatewayURL, Method: http.MethodPost, Path: "/v1/namespaces/" + tenant + "/packages/" + name + "/archive",
		Header: http.Header{"X-Lodge-Token": {token}}, Body: body,
	})
}

// paddedZip returns a zip that is too big for a literal.
func paddedZip(t *testing.T, script string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range map[string]io.Reader{"main": strings.NewReader(script), "padding": io.LimitReader(rand.Reader, 2<<20)} {
		file, err := w.Create(name)
		framework.Must(t, err)
		_, err = io.Copy(file, content)
		framework.Must(t, err)
	}
	framework.Must(t, w.Close())
	return archive.String()
}

func serve(t *testing.T, c *framework.Cluster, tenant, name string) *fissionv1.Function {
	fn := framework.Function(tenant, name, "binary", func(fn *fissionv1.Function) { fn.Spec.Package.FunctionName = "main" })
	c.Create(t, c.Environment(tenant, "binary"), fn, framework.HTTPTrigger(tenant, name, "/"+name))
	return fn
}

func TestArchives(t *testing.T) {
	c := framework.Shared(t)
	var bucket atomic.Value
	var options framework.Options
	options.Storage = func(config *storage.Config) { bucket.Store(config.Bucket) }
	c.StartLodge(t, options)

	t.Run("the gateway streams a big archive", func(t *testing.T) { testBigUpload(t, c) })

	t.Run("a tenant's upload runs for that tenant alone", func(t *testing.T) {
		t.Parallel()
		tenant, thief := c.Tenant(t), c.Tenant(t)
		pkg, token := prove(t, c, tenant, "big")
		stored := receiptOf(t, upload(t, c, tenant, "big", token, paddedZip(t, "#!/bin/sh\necho big")))
		framework.Update(t, c, pkg, func(pkg *fissionv1.Package) { pkg.Spec.Deployment = stored.archive() })
		serve(t, c, tenant, "big")
		c.AwaitBody(t, tenant, "/big", "big")

		c.Create(t, framework.Package(thief, "big", "binary", "", func(pkg *fissionv1.Package) { pkg.Spec.Deployment = stored.archive() }))
		serve(t, c, thief, "big")
		c.AwaitResponse(t, framework.Request{Tenant: thief, Path: "/big"}, func(answer framework.Response) error {
			if answer.Status == http.StatusOK {
				t.Fatal("another tenant runs the archive")
			} else if answer.Reason() != lodgev1.ReasonDownloadFailed {
				return fmt.Errorf("got %v", answer)
			}
			return nil
		})
	})

	t.Run("an archive on Fission's volume runs under its old id", func(t *testing.T) {
		t.Parallel()
		const key = "fission-functions/0b0e5a3c-6f0e-4c53-9d0b-3f1f0c1d2e3f"
		file := filepath.Join(strings.TrimPrefix(bucket.Load().(string), "file://"), key)
		framework.Must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		framework.Must(t, os.WriteFile(file, []byte(paddedZip(t, "#!/bin/sh\necho old")), 0o600))
		tenant := c.Tenant(t)
		c.Create(t, framework.Package(tenant, "old", "binary", "", func(pkg *fissionv1.Package) {
			pkg.Spec.Deployment = fissionv1.Archive{Type: fissionv1.ArchiveURL, URL: ticket.ArchiveURL("http://storagesvc.fission", "/fission/"+key)}
		}))
		serve(t, c, tenant, "old")
		c.AwaitBody(t, tenant, "/old", "old")
	})

	t.Run("the gateway needs the proof, a tenant and room in its plan", func(t *testing.T) {
		t.Parallel()
		plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("small"))}
		plan.Spec.Limits.StoredBytes = new(resource.MustParse("10"))
		c.Create(t, plan)
		tenant := c.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name })
		neighbour := c.Tenant(t)
		_, token := prove(t, c, tenant, "code")
		prove(t, c, neighbour, "code")
		awaitAnswer := func(body string, status int, text string) {
			t.Helper()
			framework.Eventually(t, func() error {
				if answer := upload(t, c, tenant, "code", token, body); answer.Status != status || !strings.Contains(answer.Body, text) {
					return fmt.Errorf("got %v, want %d with %q", answer, status, text)
				}
				return nil
			})
		}

		wantAnswer(t, upload(t, c, tenant, "code", rand.Text(), "x"), http.StatusForbidden, lodgev1.AnnotationUpload)
		wantAnswer(t, upload(t, c, tenant, "other", token, "x"), http.StatusForbidden, lodgev1.AnnotationUpload)
		wantAnswer(t, upload(t, c, neighbour, "code", token, "x"), http.StatusForbidden, lodgev1.AnnotationUpload)
		awaitAnswer("eleven long", http.StatusTooManyRequests, "storedBytes to 10")
		framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) {
			metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.Suspended, "true")
		})
		awaitAnswer("eleven long", http.StatusForbidden, lodgev1.ReasonSuspended)
	})

	t.Run("a token must have the operator's rights", func(t *testing.T) {
		t.Parallel()
		operator, customer := c.Editor(t, framework.LodgeNamespace).BearerToken, c.Editor(t, c.Tenant(t)).BearerToken
		stored := receiptOf(t, callStorage(t, c, http.MethodPost, ticket.ArchivePath, "code", operator))
		one := ticket.ArchiveURL("", stored.ID)
		for _, route := range []string{"GET " + ticket.ArchivePath, "GET " + one, "GET /v1/usage", "DELETE " + one} {
			method, path, _ := strings.Cut(route, " ")
			wantAnswer(t, callStorage(t, c, method, path, "", "nonsense"), http.StatusUnauthorized, lodgev1.ReasonStorageDenied)
			wantAnswer(t, callStorage(t, c, method, path, "", customer), http.StatusForbidden, "pods/portforward")
			wantAnswer(t, callStorage(t, c, method, path, "", operator), http.StatusOK, "")
		}
	})
}

func TestPruning(t *testing.T) {
	c := framework.Shared(t)
	var grace atomic.Int64
	var bucket atomic.Value
	var options framework.Options
	options.Storage = func(config *storage.Config) {
		config.PruneGrace = time.Duration(grace.Load())
		bucket.Store(config.Bucket)
	}
	lodge := c.StartLodge(t, options)
	store := func() receipt {
		return receiptOf(t, callStorage(t, c, http.MethodPost, ticket.ArchivePath, "code", ""))
	}
	listed := func() string { return callStorage(t, c, http.MethodGet, ticket.ArchivePath, "", "").Body }
	awaitPruned := func(r receipt) {
		t.Helper()
		framework.Eventually(t, func() error {
			if strings.Contains(listed(), r.ID) {
				return fmt.Errorf("%s is still there", r.ID)
			}
			return nil
		})
	}

	foreign := filepath.Join(strings.TrimPrefix(bucket.Load().(string), "file://"), "backup.tar")
	framework.Must(t, os.WriteFile(foreign, []byte("not Lodge's"), 0o600))
	offboarded, outsider := c.Tenant(t), c.Namespace(t)
	pkg, token := prove(t, c, offboarded, "code")
	own, source, built, unused := receiptOf(t, upload(t, c, offboarded, "code", token, "code")), store(), store(), store()
	framework.Update(t, c, pkg, func(pkg *fissionv1.Package) { pkg.Spec.Deployment = own.archive() })
	c.Unlabel(t, offboarded)
	// These put the next Package beyond the first page of a list.
	for i := range 60 {
		c.Create(t, framework.Package(outsider, "a"+strconv.Itoa(i), "binary", "true"))
	}
	last := framework.Package(outsider, "z", "binary", "true", func(pkg *fissionv1.Package) { pkg.Spec.Source = source.archive() })
	c.Create(t, last)
	framework.Must(t, c.Client.Status().Patch(t.Context(), last,
		client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status":{"artifact":{"url":%q,"sha256":%q}}}`, built.URL, built.SHA256))))

	// While storage cannot see the Packages, nothing is proved unused.
	role := &rbacv1.ClusterRole{ObjectMeta: framework.Meta("", "lodge-storage")}
	var rules []rbacv1.PolicyRule
	framework.Update(t, c, role, func(role *rbacv1.ClusterRole) {
		rules = slices.Clone(role.Rules)
		role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "packages") })
	})
	restore := func() { framework.Update(t, c, role, func(role *rbacv1.ClusterRole) { role.Rules = rules }) }
	defer restore()
	grace.Store(int64(400 * time.Millisecond))
	lodge.Restart(t, lodge.Storage)
	framework.Eventually(t, func() error {
		if passes := strings.Count(lodge.Logs("pruning is put off"), "\n"); passes < 10 {
			return fmt.Errorf("%d passes have failed", passes)
		}
		return nil
	})
	if !strings.Contains(listed(), unused.ID) {
		t.Error("an archive was pruned without a list of Packages")
	}

	restore()
	awaitPruned(unused)
	awaitPruned(store())
	for _, used := range []receipt{own, source, built} {
		if !strings.Contains(listed(), used.ID) {
			t.Errorf("%s was pruned while in use", used.ID)
		}
	}
	c.Delete(t, last)
	awaitPruned(source)
	awaitPruned(built)
	_, err := os.Stat(foreign)
	framework.Must(t, err)
}
