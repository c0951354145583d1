package transfer

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestASilentStorageEndsARequest(t *testing.T) {
	for name, begin := range map[string]func(http.ResponseWriter){
		"before its answer": func(http.ResponseWriter) {},
		"within its answer": func(w http.ResponseWriter) { _ = http.NewResponseController(w).Flush() },
	} {
		t.Run(name, func(t *testing.T) {
			storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				begin(w)
				select {
				case <-r.Context().Done():
				case <-t.Context().Done():
				}
			}))
			t.Cleanup(storage.Close)
			err := Client{URL: storage.URL}.ask(t.Context(), 50*time.Millisecond, http.MethodPut, PathRows, nil, Page{}, &Receipt{})
			if err == nil || !strings.Contains(err.Error(), "storage has been silent") {
				t.Errorf("got %v", err)
			}
		})
	}
}
