package queue

import (
	"crypto/tls"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestGet(t *testing.T) {
	s := NewSettings(
		map[string][]byte{"USERNAME": []byte("secret\r\n"), "db-pass": []byte(" p "), "BOOTSTRAP_SERVERS": []byte("a:1")},
		map[string]string{"consumerGroup": "g", "username": "metadata", "passwordFromEnv": "DB_PASS", "hostFromEnv": "ONLY_FOR_THE_SCALER"},
	)
	for key, want := range map[string]string{"consumerGroup": "g", "username": "secret", "password": " p ", "bootstrapServers": "a:1", "other": ""} {
		if got := s.Get(key); got != want || s.Err() != nil {
			t.Errorf("Get(%q) = %q, %v, want %q", key, got, s.Err(), want)
		}
	}
}

func TestRedact(t *testing.T) {
	s := NewSettings(
		map[string][]byte{"OTHER": []byte("hunter2"), "awsSecretAccessKey": []byte("abc123")},
		map[string]string{"natsServer": "nats://app:p%40ss@a:1,nats://t0ken@b:1", "passwordFromEnv": "OTHER"},
	)
	if got, want := s.Redact("a:1 refused p%40ss p@ss t0ken hunter2 abc123"), "a:1 refused *** *** *** *** ***"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTLSVerifies(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	tests := map[string]struct {
		settings map[string]string
		name     string
		trusted  bool
	}{
		"its authority":       {map[string]string{"ca": authority}, "127.0.0.1", true},
		"another name":        {map[string]string{"ca": authority}, "other.test", false},
		"an unknown one":      {map[string]string{"tls": "enable"}, "127.0.0.1", false},
		"the scaler's waiver": {map[string]string{"enableTLS": "true", "unsafeSsl": "true"}, "127.0.0.1", false},
	}
	for name, tt := range tests {
		config := NewSettings(nil, tt.settings).TLS(false)
		config.ServerName = tt.name
		conn, err := tls.Dial("tcp", server.Listener.Addr().String(), config)
		if err == nil {
			conn.Close()
		}
		if (err == nil) != tt.trusted {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
