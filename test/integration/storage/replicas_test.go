package storage_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/internal/storage"
	"lodge.dev/lodge/internal/storage/bucket/buckettest"
	"lodge.dev/lodge/internal/storage/database/databasetest"
	"lodge.dev/lodge/test/framework"
)

// runReplica runs another storage until the test ends, and returns the URLs of its archives and its metrics.
func runReplica(t *testing.T, config storage.Config) (archives, metrics string) {
	for _, listener := range []*net.Listener{&config.Archives, &config.Mesh, &config.Metrics} {
		var err error
		*listener, err = net.Listen("tcp", "127.0.0.1:0")
		framework.Must(t, err)
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- storage.Run(ctx, config) }()
	t.Cleanup(func() {
		stop()
		framework.Must(t, <-ended)
	})
	return "http://" + config.Archives.Addr().String(), "http://" + config.Metrics.Addr().String()
}

func TestAnotherReplicaTakesOver(t *testing.T) {
	c, database, bucket := framework.Shared(t), databasetest.PostgresURL(t), buckettest.S3URL(t)
	configs := make(chan storage.Config, 1)
	var options framework.Options
	options.Storage = func(config *storage.Config) {
		config.Bucket, config.Database = bucket, database
		select {
		case configs <- *config:
		default:
		}
		// So that only the other can deliver.
		config.Routers = nil
	}
	lodge := c.StartLodge(t, options)
	archives, metrics := runReplica(t, <-configs)
	await := func(base, path, text string) {
		t.Helper()
		framework.Eventually(t, func() error {
			answer, err := c.Do(t.Context(), framework.Request{BaseURL: base, Path: path})
			if err == nil && !strings.Contains(answer.Body, text) {
				err = fmt.Errorf("%s lacks %s: %.200s", path, text, answer.Body)
			}
			return err
		})
	}
	for _, replica := range []string{c.StorageURL, archives} {
		await(replica, stock.PathDatabase, `{"kind":"postgres"}`)
	}

	tenant := c.Tenant(t)
	c.DeployOn(t, "node", tenant, "hello", `module.exports = async () => ({status: 200, body: "hello"})`)
	c.AwaitBody(t, tenant, "/hello", "hello")
	stored := receiptOf(t, callStorage(t, c, http.MethodPost, ticket.ArchivePath, "code", ""))
	framework.Eventually(t, func() error {
		answer := c.Call(t, framework.Request{Tenant: tenant, Method: http.MethodPost, Path: "/hello", Header: http.Header{headers.InvokeMode: {"async"}}})
		if answer.Status != http.StatusAccepted {
			return fmt.Errorf("got %v, want 202", answer)
		}
		return nil
	})

	lodge.Storage.Stop()
	await(archives, ticket.ArchivePath+"?id="+stored.ID, "code")
	await(metrics, "/metrics", `lodge_queue_deliveries_total{outcome="succeeded"} 1`)
	// Routers hand over their usage when they stop.
	lodge.Restart(t, lodge.Storage)
}
