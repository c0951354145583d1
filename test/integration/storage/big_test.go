package storage_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"testing"

	"lodge.dev/lodge/test/framework"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// testBigUpload reads the heap, which the routers and storage share with the test,
// when all of the archive but its end has been sent.
func testBigUpload(t *testing.T, c *framework.Cluster) {
	const sizeMiB, allowedMiB = 300, 50
	tenant := c.Tenant(t)
	_, token := prove(t, c, tenant, "big")
	receiptOf(t, upload(t, c, tenant, "big", token, "warm up"))

	body, sender := io.Pipe()
	defer body.Close()
	sent, rise := sha256.New(), make(chan int64, 1)
	go func() {
		defer sender.Close()
		before, chunk := liveHeap(), make([]byte, 1<<20)
		for i := range sizeMiB {
			chunk[0] = byte(i)
			if _, err := io.MultiWriter(sender, sent).Write(chunk); err != nil {
				break
			}
		}
		rise <- (liveHeap() - before) >> 20
	}()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.GatewayURL+"/v1/namespaces/"+tenant+"/packages/big/archive", body)
	framework.Must(t, err)
	request.Header.Set("X-Lodge-Token", token)
	response, err := http.DefaultClient.Do(request)
	framework.Must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	framework.Must(t, err)
	stored := receiptOf(t, framework.Response{Status: response.StatusCode, Header: response.Header, Body: string(answer)})

	if got := <-rise; got > allowedMiB {
		t.Errorf("the heap rose by %d MiB, want at most %d", got, allowedMiB)
	}
	if want := fmt.Sprintf("%x", sent.Sum(nil)); stored.SHA256 != want {
		t.Errorf("sent %s, stored %s", want, stored.SHA256)
	}
}
