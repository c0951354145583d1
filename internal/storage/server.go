package storage

import (
	"cmp"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/records"
)

// server answers on both ports.
type server struct {
	Config
	key    mesh.Key
	bucket *bucket.Bucket
	// shared is true if other replicas may serve the bucket.
	shared bool
	// marked has the time of each archive's last [server.markDownload].
	marked    sync.Map
	inventory *inventory
	records   *records.Store
	metrics   *metrics
	directory *membership.Directory
	// active is [membership.Directory.Active].
	active func(namespace string) (membership.Tenant, *problem.Problem)
	api    client.Client
	// reviews bounds the calls to the API server that strangers can cause.
	reviews chan struct{}
	// consoles has the time at which each token of the console's was last reviewed, by its digest.
	consoles *lru.Cache
	// blankSince is when the volume was first found to show no sign of use, or nil.
	blankSince atomic.Pointer[time.Time]
}

// archivePort is open to anyone, so each handler settles who is calling.
func (s *server) archivePort() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.Handle("POST "+ticket.ArchivePath, s.handle(s.upload))
	mux.Handle("GET "+ticket.ArchivePath, s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if r.URL.Query().Has("id") {
			return s.download(w, r)
		}
		return s.list(w, r)
	}))
	mux.Handle("DELETE "+ticket.ArchivePath, s.handle(s.delete))
	mux.Handle("GET "+usage.Path, s.handle(s.reportUsage))
	mux.Handle("POST "+usage.PathSums, s.handle(answerManager(s, s.records.Sums)))
	mux.Handle("POST "+usage.PathTraffic, s.handle(answerManager(s, s.records.Traffic)))
	mux.Handle("GET "+usage.PathRecent, s.handle(s.reportRecent))
	return mux
}

// meshPort is reached by Lodge's own processes alone.
func (s *server) meshPort() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/namespaces/{namespace}/packages/{name}/archive", s.handle(s.uploadForPackage))
	mux.Handle("GET /v1/namespaces/{namespace}/archives/{id}", s.handle(s.downloadOwn))
	mux.Handle("POST "+stock.Path, s.handle(s.reportMissing))
	mux.Handle("GET "+stock.PathSizes, s.handle(s.reportSizes))
	mux.Handle("PUT "+usage.Path, s.handle(s.storeUsage))
	return mux
}

// handle answers a handler's error. The cause of a fault names paths and
// buckets, so it goes to the log and not to the caller.
func (s *server) handle(handler func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := handler(w, r)
		if err == nil {
			return
		}
		p, id := problem.As(err), ops.RequestID(r)
		if p == nil {
			level := slog.LevelError
			if r.Context().Err() != nil {
				level = slog.LevelDebug
			}
			s.Log.Log(r.Context(), level, "request failed", "requestId", id, "route", r.Pattern, "error", err)
			p = problem.New(http.StatusServiceUnavailable, lodgev1.ReasonStorageFailed, "storage failed; its log has the cause")
			p.RetryAfter = 1
			if bucket.IsFull(err) {
				p = problem.New(http.StatusInsufficientStorage, lodgev1.ReasonStorageFull, "storage's volume is full")
			}
			p = cmp.Or(database.ProblemOf(err), p)
		}
		s.metrics.errors.WithLabelValues(p.Reason).Inc()
		w.Header().Set(problem.HeaderRequestID, id)
		p.Write(w)
	})
}
