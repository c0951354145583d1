package storage

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/url"
	"path"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/queue"
	"lodge.dev/lodge/internal/storage/service"
	"lodge.dev/lodge/internal/storage/topic"
)

// sqliteFile is in the bucket's folder, beside what [ownFolder] holds.
const sqliteFile = "lodge.db"

// part is a service that lives in the database.
type part interface {
	// Routes are served on the mesh port, by pattern.
	Routes() map[string]service.Handler
	// Run works until ctx ends. The database is usable when it is called.
	Run(ctx context.Context)
	Purge(ctx context.Context, tenant types.UID) error
}

func databaseURL(config Config) string {
	if config.Database != "" {
		return config.Database
	}
	if folder, err := url.Parse(config.Bucket); err == nil && folder.Scheme == "file" {
		return (&url.URL{Scheme: "sqlite", Path: path.Join(folder.Path, sqliteFile)}).String()
	}
	return database.Off
}

// newParts makes each service.
func (s *server) newParts(env service.Env, sender *delivery.Sender, archivePort *http.ServeMux) ([]part, error) {
	var parts []part

	// topics
	topics, err := topic.New(env, sender)
	if err != nil {
		return nil, err
	}
	parts = append(parts, topics)

	// calls
	calls, err := queue.New(env, queue.Config{Sender: sender, Publish: topics.Publish, Published: topics.Published, OtherQueues: topics.DeadLetters})
	if err != nil {
		return nil, err
	}
	parts = append(parts, calls)

	// accounts
	tokens := s.serveAccounts(env, archivePort)
	parts = append(parts, tokens)

	s.serveBackups(env, archivePort, tokens.Tables(), calls.Tables(), topics.Tables())

	return parts, nil
}

// startServices adds their routes to the ports and their work to tasks. They refuse requests until the database is usable.
func (s *server) startServices(ctx context.Context, tasks *errgroup.Group, db *database.DB,
	archivePort, meshPort *http.ServeMux, meshTLS *tls.Config, registry prometheus.Registerer,
) error {
	roster := service.NewRoster(db, s.namespaceExists)
	env := service.Env{DB: db, Roster: roster, Lookup: s.directory.Lookup, OnChange: s.directory.OnChange, Log: s.Log, Metrics: registry}
	parts, err := s.newParts(env, delivery.NewSender(s.Routers, meshTLS), archivePort)
	if err != nil {
		return err
	}
	onceUsable := func(run func(context.Context)) {
		tasks.Go(func() error {
			if db.Await(ctx) {
				run(ctx)
			}
			return nil
		})
	}
	logs, err := s.newHistory(ctx, tasks, env)
	if err != nil {
		return err
	}
	archivePort.Handle("GET "+stock.PathHeld, s.handle(s.reportHeld(logs)))
	var purges []service.Purge
	for _, p := range append(parts, logs) {
		for pattern, handler := range p.Routes() {
			meshPort.Handle(pattern, s.handle(handler))
		}
		purges = append(purges, p.Purge)
		onceUsable(p.Run)
	}
	onceUsable(s.records.Run)
	onceUsable(func(ctx context.Context) { roster.Run(ctx, s.Log, purges...) })
	tasks.Go(func() error {
		db.Watch(ctx, s.Log)
		return nil
	})
	return s.directory.OnChange(func(namespace string) {
		if _, ok := s.directory.Lookup(namespace); !ok {
			roster.Wake()
		}
	})
}

// namespaceExists asks the API server before it says no, since a purge cannot be undone and the cache may be behind.
func (s *server) namespaceExists(ctx context.Context, name string, uid types.UID) (bool, error) {
	if tenant, ok := s.directory.Lookup(name); ok && tenant.UID == uid {
		return true, nil
	}
	var found corev1.NamespaceList
	if err := s.api.List(ctx, &found, client.MatchingFields{metav1.ObjectNameField: name}); err != nil {
		return false, err
	}
	return len(found.Items) == 1 && found.Items[0].UID == uid && found.Items[0].DeletionTimestamp == nil, nil
}
