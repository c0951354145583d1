package storage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/protocol/ticket"
)

const fissionKey = "fission-functions/0b0e5a3c-6f0e-4c53-9d0b-3f1f0c1d2e3f"

func TestFissionAPI(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		f := newFixture(t, Config{Bucket: address})
		f.get("").want(t, http.StatusOK, "[]")

		got := f.postForm(formField, "code", 4).receipt(t)
		want := receipt{got.ID, "http://storagesvc.fission/v1/archive?id=" + got.ID, fmt.Sprintf("%x", sha256.Sum256([]byte("code"))), 4}
		if got != want {
			t.Errorf("receipt = %+v, want %+v", got, want)
		}
		if kind := f.call(http.MethodHead, got.ID, nil).want(t, http.StatusOK).header.Get("X-FISSION-STORAGETYPE"); kind != "local" {
			t.Errorf("storage type = %q, want local", kind)
		}
		f.get(got.ID).want(t, http.StatusOK, "code")
		if ids := f.listed(); !slices.Equal(ids, []string{got.ID}) {
			t.Errorf("listed %q, want %q", ids, got.ID)
		}

		f.call(http.MethodDelete, got.ID, nil).want(t, http.StatusOK)
		for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodDelete} {
			f.call(method, got.ID, nil).want(t, http.StatusNotFound)
		}
	})
}

func TestOnlyArchivesAreServed(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		f := newFixture(t, Config{Bucket: address})
		must(t, f.bucket.Put(t.Context(), fissionKey, strings.NewReader("old code")))
		must(t, f.bucket.Put(t.Context(), "backups/db.sql", strings.NewReader("private")))
		oldID, tenants := fissionKey, f.uploader("acme").store("code")
		if f.bucket.IsVolume() {
			oldID = fissionMount + fissionKey
		}

		f.downloader("acme", oldID).get(oldID).want(t, http.StatusOK, "old code")
		if diff := cmp.Diff([]string{oldID, tenants}, f.listed()); diff != "" {
			t.Errorf("list (-want +got):\n%s", diff)
		}
		for _, id := range []string{
			"backups/db.sql", "/fission/backups/db.sql", archiveFolder + tenants, fissionMount + archiveFolder + tenants,
			"/fission/../" + fissionKey, "x/../" + fissionKey, tenants + "\n", "/fission/",
			// Any other answer would let one tenant's Package fail everyone's backup.
			"backups/db.sql/" + fissionKey, strings.Repeat("x", 2000) + fissionKey,
		} {
			f.downloader("zeta", id).get(id).want(t, http.StatusNotFound)
		}
	})
}

func TestRefusedUploadsLeaveNothing(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		f := newFixture(t, Config{Bucket: address, MaxArchiveBytes: 10})
		const tooLarge = "the 10 bytes that storage's --max-archive-bytes"
		f.post(strings.NewReader("eleven long")).want(t, http.StatusRequestEntityTooLarge, tooLarge)
		f.post(unsized("eleven long")).want(t, http.StatusRequestEntityTooLarge, tooLarge)
		f.postForm(formField, "eleven long", 4).want(t, http.StatusRequestEntityTooLarge, tooLarge)
		f.postForm(formField, "code", 5).want(t, http.StatusBadRequest, "4 bytes, not the 5 declared")
		f.postForm(formField, "code", -1).want(t, http.StatusBadRequest, headerFileSize)
		f.postForm("other", "code", 4).want(t, http.StatusBadRequest, formField)
		f.post(strings.NewReader("--b\r\nContent-Disposition: form-data; name=uploadfile\r\n\r\ncode"),
			"Content-Type", "multipart/form-data; boundary=b", headerFileSize, "4").want(t, http.StatusBadRequest, "UploadBroken")
		f.post(nil).want(t, http.StatusBadRequest, "empty")
		f.uploader("outsider").post(unsized("code")).want(t, http.StatusNotFound, "NotATenant")

		for object, err := range f.bucket.Below(t.Context(), "") {
			t.Errorf("the bucket holds %v, %v", object, err)
		}
		if bytes := f.inventory.bytesByOwner(); len(bytes) > 0 {
			t.Errorf("accounts = %v, want none", bytes)
		}
		f.store("exactly 10")
	})
}

func TestBrokenUploadLeavesNothing(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		f := newFixture(t, Config{Bucket: address})
		body, sender := io.Pipe()
		go f.post(body)
		// Enough for S3 to have begun a multipart upload.
		const sent = 24 << 20
		_, err := io.CopyN(sender, pattern{}, sent)
		must(t, err)
		eventually(t, "the bytes arrive", func() bool { return f.inventory.bytesByOwner()[operator] == sent })
		sender.CloseWithError(errors.New("hang up"))

		eventually(t, "the upload ends", func() bool { return len(f.inventory.bytesByOwner()) == 0 })
		for object, err := range f.bucket.Below(t.Context(), "") {
			t.Errorf("the bucket holds %v, %v", object, err)
		}
		if u, _ := url.Parse(address); u.Scheme == "s3" {
			resp, err := http.Get(u.Query().Get("endpoint") + "/archives?uploads")
			must(t, err)
			defer resp.Body.Close()
			if uploads, _ := io.ReadAll(resp.Body); resp.StatusCode != http.StatusOK || strings.Contains(string(uploads), "<Upload>") {
				t.Errorf("S3 keeps the parts: %s", uploads)
			}
		}
	})
}

func TestTenantsAreApart(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Config{Bucket: volume(t)})
	own, shared := f.uploader("acme").store("acme's"), f.store("the operator's")

	f.downloader("acme", own).get(own).want(t, http.StatusOK, "acme's")
	f.downloader("zeta", shared).get(shared).want(t, http.StatusOK, "the operator's")
	f.downloader("zeta", own).get(own).want(t, http.StatusNotFound)
	f.downloader("acme", own).get(shared).want(t, http.StatusForbidden)
	f.as(ticket.Download(f.key, "acme", own, time.Now().Add(-time.Minute))).get(own).want(t, http.StatusForbidden, "expired")
	f.downloader("acme", own).post(unsized("code")).want(t, http.StatusForbidden)
	for _, tenant := range []endpoint{f.downloader("acme", own), f.uploader("acme")} {
		tenant.get("").want(t, http.StatusForbidden)
		tenant.call(http.MethodDelete, own, nil).want(t, http.StatusForbidden)
	}
}

func TestWhoIsTheOperator(t *testing.T) {
	tests := map[string]struct {
		peer, origin   string
		distrust, want bool
	}{
		"port-forward":         {peer: "127.0.0.1:1", want: true},
		"port-forward on IPv6": {peer: "[::1]:1", want: true},
		"pod":                  {peer: "10.0.0.7:1"},
		"service mesh":         {peer: "127.0.0.6:1"},
		"web page":             {peer: "127.0.0.1:1", origin: "https://example.com"},
		"distrusted":           {peer: "127.0.0.1:1", distrust: true},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Config{Bucket: volume(t), DistrustLoopback: tt.distrust})
			for _, route := range []string{"GET /v1/archive", "GET /v1/archive?id=a", "DELETE /v1/archive?id=a", "POST /v1/archive", "GET /v1/usage"} {
				method, path, _ := strings.Cut(route, " ")
				req, w := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
				req.RemoteAddr = tt.peer
				req.Header.Set("Origin", tt.origin)
				f.archivePort().ServeHTTP(w, req)
				if admitted := w.Code != http.StatusUnauthorized; admitted != tt.want {
					t.Errorf("%s = %d; want admitted: %v", route, w.Code, tt.want)
				}
			}
		})
	}
}

func TestStoredBytes(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		f := newFixture(t, Config{Bucket: address})
		sixty := strings.Repeat("x", 60)
		first := f.uploader("acme")
		id := first.store(sixty)
		if again := first.store(sixty); again != id {
			t.Errorf("a retry stored %q beside %q", again, id)
		}
		f.uploader("acme").post(strings.NewReader(sixty)).want(t, http.StatusTooManyRequests, "storedBytes to 100")
		f.uploader("acme").post(unsized(sixty)).want(t, http.StatusTooManyRequests, "storedBytes to 100")
		f.uploader("zeta").store(sixty)

		restarted := newFixture(t, Config{Bucket: address})
		restarted.uploader("acme").store(sixty[:40])
		restarted.uploader("acme").post(unsized("x")).want(t, http.StatusTooManyRequests)
		restarted.call(http.MethodDelete, id, nil).want(t, http.StatusOK)
		restarted.uploader("acme").store(sixty)

		_, err := f.takeStock(t.Context(), "")
		must(t, err)
		if diff := cmp.Diff(map[string]int64{"acme": 100, "zeta": 60}, f.inventory.bytesByOwner()); diff != "" {
			t.Errorf("what the other process did is not taken in (-want +got):\n%s", diff)
		}
	})
}

func TestStoredBytesHoldForUploadsAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Config{Bucket: volume(t)})
	var uploads sync.WaitGroup
	var accepted atomic.Int32
	for range 20 {
		uploads.Go(func() {
			if f.uploader("acme").post(unsized(strings.Repeat("x", 30))).status == http.StatusOK {
				accepted.Add(1)
			}
		})
	}
	uploads.Wait()
	if got, stored := accepted.Load(), len(f.listed()); got != 3 || stored != 3 {
		t.Errorf("%d uploads were accepted and %d stored, want 3", got, stored)
	}
}

func TestStalledTenantDelaysNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Config{Bucket: volume(t)})
	for range runningUploads + waitingUploads {
		body, sender := io.Pipe()
		defer sender.Close()
		go f.uploader("acme").post(io.MultiReader(strings.NewReader("x"), body))
	}
	eventually(t, "every place is taken", func() bool {
		f.inventory.mu.Lock()
		defer f.inventory.mu.Unlock()
		return f.inventory.account("acme").uploads == runningUploads+waitingUploads
	})
	f.uploader("acme").post(unsized("code")).want(t, http.StatusTooManyRequests, "already under way")
	f.uploader("zeta").store("code")
}
