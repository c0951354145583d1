package mesh

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestDerivedValuesNeverCollide(t *testing.T) {
	key := NewKey()
	seen := map[string][]string{NewKey().Token("a", "b"): {"another key"}}
	for _, parts := range [][]string{{"a", "b"}, {"ab"}, {"ab", ""}, {"", "ab"}, {"b", "a"}, {"a1:b"}, {"1:a1:b"}, {}} {
		token := key.Token(parts...)
		if other, ok := seen[token]; ok {
			t.Errorf("%q and %q give the same token", parts, other)
		}
		seen[token] = parts
		if token != key.Token(parts...) || len(validation.IsValidLabelValue(token)) > 0 {
			t.Errorf("token %q of %q is unstable or no label value", token, parts)
		}
	}
}

func TestKeyOf(t *testing.T) {
	for size, valid := range map[int]bool{0: false, 31: false, 32: true, 33: false} {
		_, err := keyOf(&corev1.Secret{Data: map[string][]byte{secretField: make([]byte, size)}})
		if (err == nil) != valid {
			t.Errorf("a key of %d bytes: %v", size, err)
		}
	}
}

func TestTLSAdmitsOnlyHoldersOfTheKey(t *testing.T) {
	config := func(key Key) *tls.Config {
		c, err := key.TLS()
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	key := NewKey()
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS, server.Config.ErrorLog = config(key), log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	anonymous, stranger, distrustful := config(key), config(key), config(key)
	anonymous.Certificates = nil
	stranger.Certificates = config(NewKey()).Certificates
	distrustful.RootCAs = config(NewKey()).RootCAs
	tests := map[string]struct {
		client   *tls.Config
		connects bool
	}{
		"same key":                {config(key), true},
		"no certificate":          {anonymous, false},
		"client with another key": {stranger, false},
		"server with another key": {distrustful, false},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			client := http.Client{Transport: &http.Transport{TLSClientConfig: tt.client, DisableKeepAlives: true}}
			resp, err := client.Get(server.URL)
			if err == nil {
				resp.Body.Close()
			}
			if (err == nil) != tt.connects {
				t.Errorf("Get() = %v, want a connection: %v", err, tt.connects)
			}
		})
	}
}
