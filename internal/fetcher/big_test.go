package fetcher_test

import (
	"archive/zip"
	"net/http"
	"os"
	"runtime"
	"testing"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// All that is allocated bounds the peak. The test is not parallel, since the count is the process's.
func TestBigPackage(t *testing.T) {
	const sizeMiB, allowedMiB = 300, 50
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		archive, chunk := zip.NewWriter(w), make([]byte, 1<<20)
		entry := must(archive.CreateHeader(&zip.FileHeader{Name: "model", Method: zip.Store}))
		for range sizeMiB {
			must(entry.Write(chunk))
		}
		check(archive.Close())
	})
	p, o := newPod(t, fetcherapi.KindPool), order("")
	p.config.Limits.Bytes = 1 << 30
	o.Code, o.Timeout = fetcherapi.Code{URL: url}, 5*patience
	p.startFetcher()
	p.startRuntime(nil)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	p.mustLoad(o)
	runtime.ReadMemStats(&after)
	if size := must(os.Stat(p.path("/userfunc/deployarchive/model"))).Size(); size != sizeMiB<<20 {
		t.Errorf("the file has %d bytes, want %d MiB", size, sizeMiB)
	}
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > allowedMiB {
		t.Errorf("the load allocated %d MiB, want at most %d", allocated, allowedMiB)
	}
}
