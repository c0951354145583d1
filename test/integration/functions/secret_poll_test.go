package functions

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/test/framework"
)

// meters has a *meter for each API path whose reads a test counts.
var meters sync.Map //nolint:gochecknoglobals // the executor is the package's

type meter struct{ reads, bytes atomic.Int64 }

func (m *meter) Write(p []byte) (int, error) {
	m.bytes.Add(int64(len(p)))
	return len(p), nil
}

type meteredTransport struct{ http.RoundTripper }

func (t meteredTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(r)
	found, _ := meters.Load(r.URL.Path)
	if m, ok := found.(*meter); ok && err == nil {
		m.reads.Add(1)
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, m), response.Body}
	}
	return response, err
}

func meterReads(config *executor.Config) {
	config.REST.Wrap(func(next http.RoundTripper) http.RoundTripper { return meteredTransport{next} })
}

func TestSecretPoll(t *testing.T) {
	const size, polls, mostPerPoll = 150_000, 3, 4_000
	c, tenant := start(t)
	// As kubectl applies it, with a copy of the data in the metadata.
	applied := func(obj client.Object) client.Object {
		manifest, err := json.Marshal(obj)
		framework.Must(t, err)
		obj.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(manifest)})
		return obj
	}
	newSecret := func(password string) client.Object {
		return applied(&corev1.Secret{ObjectMeta: framework.Meta(tenant, "db"), Data: map[string][]byte{"password": []byte(password), "bulk": make([]byte, size)}})
	}
	secret := newSecret("one")
	c.Create(t, secret, applied(&corev1.ConfigMap{ObjectMeta: framework.Meta(tenant, "db"), Data: map[string]string{"bulk": strings.Repeat("x", size)}}))
	secrets, configMaps := &meter{}, &meter{}
	meters.Store("/api/v1/namespaces/"+tenant+"/secrets/db", secrets)
	meters.Store("/api/v1/namespaces/"+tenant+"/configmaps/db", configMaps)
	fn := c.Deploy(t, tenant, "hello", fmt.Sprintf(`read -r a <"$LODGE_ROOT/secrets/%s/db/password"; echo "$a"`, tenant), func(fn *fissionv1.Function) {
		fn.Spec.Secrets, fn.Spec.ConfigMaps = []fissionv1.Reference{{Name: "db"}}, []fissionv1.Reference{{Name: "db"}}
	})
	wantCheapPolls := func(m *meter) {
		t.Helper()
		reads, bytes := m.reads.Load(), m.bytes.Load()
		framework.Eventually(t, func() error {
			if got := m.reads.Load() - reads; got < polls {
				return fmt.Errorf("%d polls so far", got)
			}
			return nil
		})
		perPoll := (m.bytes.Load() - bytes) / (m.reads.Load() - reads)
		t.Logf("a poll reads %d bytes", perPoll)
		if bytes < size || perPoll > mostPerPoll {
			t.Errorf("read %d bytes and then %d for each poll; want the data, and then at most %d", bytes, perPoll, mostPerPoll)
		}
	}
	c.AwaitBody(t, tenant, "/hello", "one")
	wantCheapPolls(configMaps)

	c.Delete(t, secret)
	secret = newSecret("two")
	c.Create(t, secret)
	c.AwaitBody(t, tenant, "/hello", "two")
	wantCheapPolls(secrets)

	c.Delete(t, secret)
	c.AwaitNotReady(t, fn, lodgev1.ReasonSecretNotFound)
}
