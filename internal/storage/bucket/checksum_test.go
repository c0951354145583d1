package bucket_test

import (
	"bytes"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/bucket/buckettest"
)

func TestMain(m *testing.M) {
	buckettest.Isolate()
	m.Run()
}

// strictS3 returns the address of a bucket whose server knows neither aws-chunked nor checksums.
// It has TLS, since only then does the SDK send trailers.
func strictS3(t *testing.T) string {
	backend := s3mem.New()
	if err := backend.CreateBucket("archives"); err != nil {
		t.Fatal(err)
	}
	s3 := gofakes3.New(backend).Server()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refusal := ""
		switch {
		case strings.Contains(r.Header.Get("Content-Encoding"), "aws-chunked"), r.Header.Get("X-Amz-Trailer") != "":
			refusal = "aws-chunked"
		case r.Header.Get("X-Amz-Checksum-Algorithm") != "", r.Header.Get("X-Amz-Checksum-Crc32") != "":
			refusal = "a checksum"
		default:
			s3.ServeHTTP(w, r)
			return
		}
		http.Error(w, "<Error><Code>InvalidArgument</Code><Message>"+refusal+" is not supported</Message></Error>", http.StatusBadRequest)
	}))
	t.Cleanup(server.Close)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CA_BUNDLE", authority)
	return "s3://archives?region=us-east-1&use_path_style=true&endpoint=" + server.URL
}

func TestS3ChecksumSettingIsHonoured(t *testing.T) {
	address := strictS3(t)
	open := func(address string) *bucket.Bucket {
		b, err := bucket.Open(t.Context(), address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { b.Close() })
		return b
	}
	if err := open(address).Put(t.Context(), "key", strings.NewReader("code")); err == nil || !strings.Contains(err.Error(), "aws-chunked") {
		t.Errorf("by default a checksum is to be sent, and refused; got %v", err)
	}

	buckets := map[string]*bucket.Bucket{"url": open(address + "&request_checksum_calculation=when_required")}
	t.Setenv("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required")
	buckets["variable"] = open(address)
	for setting, b := range buckets {
		for key, want := range map[string][]byte{"whole": []byte("code"), "parts": bytes.Repeat([]byte(setting), 2<<20)} {
			if err := b.Put(t.Context(), key, bytes.NewReader(want)); err != nil {
				t.Fatalf("%s, %s: %v", setting, key, err)
			}
			object, err := b.Get(t.Context(), key)
			if err != nil {
				t.Fatal(err)
			}
			got, err := io.ReadAll(object)
			object.Close()
			if err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s, %s: read %d bytes of %d: %v", setting, key, len(got), len(want), err)
			}
		}
		if err := b.Replace(t.Context(), "record-"+setting, "", []byte("usage")); err != nil {
			t.Errorf("%s: a conditional write: %v", setting, err)
		}
	}
}
