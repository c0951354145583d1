package api

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"lodge.dev/lodge/internal/protocol/manage"
)

type listWords struct {
	manage.Returns[manage.None]
	Body struct {
		Words []string `json:"words"`
	}
}

func (listWords) Op() manage.Op {
	return manage.Op{ID: "words", Method: http.MethodPost, Path: "/words", Needs: manage.Anyone, ChangesNothing: true, MaxBodyBytes: 12 << 20}
}

func TestBodiesAreBounded(t *testing.T) {
	s := New(Config{
		Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(),
		Identify: func(context.Context, string) (manage.Identity, error) { return manage.Identity{Name: "ci"}, nil },
	})
	var meanwhile func()
	handle(s, func(context.Context, *call, *listWords) (manage.None, error) {
		if do := meanwhile; do != nil {
			meanwhile = nil
			do()
		}
		return manage.None{}, nil
	})
	post := func(words string, status int, text string) {
		t.Helper()
		req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, manage.Prefix+"/words", strings.NewReader(`{"words":[`+words+`]}`))
		req.Header.Set("Authorization", "Bearer secret")
		w := httptest.NewRecorder()
		s.ServeHTTP(w, req)
		if body, _ := io.ReadAll(w.Body); w.Code != status || !strings.Contains(string(body), text) || len(body) > 2000 {
			t.Errorf("%.20s: got %d and %d bytes: %.300s", words, w.Code, len(body), body)
		}
	}
	post(strings.Repeat("0,", 1000)+"0", http.StatusUnprocessableEntity, "body.words[0]")
	post(strings.Repeat("0,", maxValues)+"0", http.StatusRequestEntityTooLarge, "values")
	post(`"\"`+strings.Repeat(",", 2*maxValues)+`"`, http.StatusNoContent, "")

	large := `"` + strings.Repeat("x", 9<<20) + `"`
	meanwhile = func() {
		post(large, http.StatusTooManyRequests, "requests already use their 64 MiB")
		post(`"small"`, http.StatusNoContent, "")
	}
	post(large, http.StatusNoContent, "")
	post(large, http.StatusNoContent, "")
}
