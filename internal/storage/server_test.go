package storage

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/storage/service"
)

func TestProblemsHaveARequestID(t *testing.T) {
	s := &server{metrics: newMetrics(newInventory())}
	refuse := s.handle(func(http.ResponseWriter, *http.Request) error { return service.BadRequest("no") })
	for sent, kept := range map[string]bool{"": false, "from-the-ingress": true, "two words": false} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header.Set(problem.HeaderRequestID, sent)
		refuse.ServeHTTP(w, r)
		if id := problem.FromResponse(w.Result()).RequestID; id == "" || (id == sent) != kept {
			t.Errorf("sent the id %q, and got %q", sent, id)
		}
	}
}
