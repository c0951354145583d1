package ticket

import (
	"errors"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/mesh"
)

func TestCheck(t *testing.T) {
	key, now := mesh.NewKey(), time.Now()
	soon := now.Add(time.Minute)
	download, upload := Download(key, "acme", "a", soon), Upload(key, "acme", soon)
	tests := map[string]struct {
		ticket           string
		download, upload error
	}{
		"download":        {download, nil, ErrInvalid},
		"upload":          {upload, ErrInvalid, nil},
		"another archive": {Download(key, "acme", "b", soon), ErrInvalid, ErrInvalid},
		"another key":     {Download(mesh.NewKey(), "acme", "a", soon), ErrInvalid, ErrInvalid},
		"another tenant":  {strings.Replace(download, "acme", "zeta", 1), ErrInvalid, ErrInvalid},
		"no tenant":       {Upload(key, "", soon), ErrInvalid, ErrInvalid},
		"expired":         {Upload(key, "acme", now.Add(-time.Minute)), ErrInvalid, ErrExpired},
		"empty":           {"", ErrInvalid, ErrInvalid},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if ns, err := CheckDownload(key, tt.ticket, "a", now); !errors.Is(err, tt.download) || (err == nil) != (ns == "acme") {
				t.Errorf("CheckDownload() = %q, %v; want %v", ns, err, tt.download)
			}
			if ns, err := CheckUpload(key, tt.ticket, now); !errors.Is(err, tt.upload) || (err == nil) != (ns == "acme") {
				t.Errorf("CheckUpload() = %q, %v; want %v", ns, err, tt.upload)
			}
		})
	}
}

func TestArchiveID(t *testing.T) {
	const storage = "http://127.0.0.1:8002"
	for address, want := range map[string]string{
		ArchiveURL(storage+"/", "/fission/a b"):                 "/fission/a b",
		"http://storagesvc.fission/v1/archive?id=%2Ffission%2F": "/fission/",
		"http://storagesvc.fission/v1/archive":                  "",
		"http://storagesvc.fission/other?id=a":                  "",
		"http://127.0.0.1:9/v1/archive?id=a":                    "",
		"https://example.com/v1/archive?id=a":                   "",
		"%":                                                     "",
	} {
		if got, ok := ArchiveID(address, storage); got != want || ok != (want != "") {
			t.Errorf("ArchiveID(%q) = %q, %v; want %q", address, got, ok, want)
		}
	}
}
