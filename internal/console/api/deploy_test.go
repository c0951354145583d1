package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

func TestDeployRefusalShowsOnlyTheCallersFaults(t *testing.T) {
	const inside = "10.0.0.1"
	var (
		s       = &Server{Config: Config{Log: slog.New(slog.DiscardHandler)}}
		away    = &url.Error{Op: "Get", URL: "https://" + inside, Err: io.EOF}
		denied  = apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New(inside))
		run     = &deploy.RunError{Function: "a"}
		mistake = func(line int, err error) error { return &project.Mistake{Line: line, Err: err} }
	)
	for name, tt := range map[string]struct {
		err    error
		status int
		has    string
	}{
		"the code":                 {&bundle.Error{Err: errors.New("it is empty")}, 422, "it is empty"},
		"a build":                  {errors.Join(&deploy.BuildError{Function: "a", Log: "no compiler"}), 422, "no compiler"},
		"a route":                  {&deploy.RouteError{Path: "/a"}, 422, "/a"},
		"a rival":                  {fmt.Errorf("write: %w", deploy.ErrOvertaken), 409, "another deploy"},
		"the plan":                 {fmt.Errorf("upload: %w", membership.OverLimit("storedBytes", 5)), 429, "storedBytes"},
		"a remedy with kubectl":    {&deploy.RequestError{Cause: errors.New("it is old"), Remedy: "kubectl " + inside}, 422, "it is old"},
		"a timeout":                {&deploy.TimeoutError{Cause: errors.New("timed out: still building")}, 422, "still building"},
		"a timeout on the cluster": {&deploy.TimeoutError{Cause: away}, 422, "timed out"},
		"two mistakes":             {errors.Join(mistake(3, errors.New("x")), mistake(7, errors.New("y"))), 422, "lodge.yaml:3: x\nlodge.yaml:7: y"},
		"the cluster, on a line":   {errors.Join(mistake(3, away)), 503, "operator"},
		"the console's rights":     {mistake(3, denied), 503, "operator"},
		"a failed restore":         {errors.Join(run, &deploy.RestoreError{Function: "a", Cause: inside}), 422, "not all of a could be put back"},
		"what nobody has foreseen": {errors.New(inside), 503, "operator"},
	} {
		t.Run(name, func(t *testing.T) {
			got := s.deployRefusal(t.Context(), &call{}, tt.err)
			if text := got.Detail + got.Log; got.Status != tt.status || !strings.Contains(text, tt.has) || strings.Contains(text, inside) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

// firstWrite notes when an answer begins.
type firstWrite struct {
	*httptest.ResponseRecorder
	at time.Time
}

func (w *firstWrite) Write(data []byte) (int, error) {
	if w.at.IsZero() {
		w.at = time.Now()
	}
	return w.ResponseRecorder.Write(data)
}

func TestKeepAliveWaitsForTheUpload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Config{
			Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(),
			Identify: func(context.Context, string) (manage.Identity, error) { return manage.Identity{Name: "ci"}, nil },
		})
		handleStream(s, func(_ context.Context, _ *call, in *countBytes, _ func(int)) error {
			_, err := io.ReadAll(in.Content)
			time.Sleep(2 * keepAlive)
			return err
		})
		body, sender := io.Pipe()
		const slow = 3*keepAlive + time.Second
		start := time.Now()
		time.AfterFunc(slow, func() { _ = sender.Close() })
		req, w := httptest.NewRequest(http.MethodPut, manage.Prefix+"/count", body), &firstWrite{ResponseRecorder: httptest.NewRecorder()}
		req.Header.Set("Authorization", "Bearer secret")
		s.ServeHTTP(w, req)
		if began := w.at.Sub(start); began != 4*keepAlive {
			t.Errorf("the upload took %v, and the answer %q began after %v", slow, w.Body, began)
		}
	})
}
