package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/storage"
	"lodge.dev/lodge/internal/storage/bucket/buckettest"
	"lodge.dev/lodge/internal/storage/database/databasetest"
	"lodge.dev/lodge/test/framework"
)

func TestABackupMovesToOtherStores(t *testing.T) {
	t.Parallel()
	database, bucket := databasetest.PostgresURL(t), buckettest.S3URL(t)
	onVolume := framework.Options{Routers: 1, Console: true}
	onS3 := onVolume
	onS3.Storage = func(config *storage.Config) { config.Bucket, config.Database = bucket, database }

	from, dir := framework.NewCluster(t), t.TempDir()
	from.StartLodge(t, onVolume)
	op := operator(t, from)
	op.ok("tenant", "add", "acme")
	save(t, dir, "uploaded/noise", noise())
	op.ok("deploy", filepath.Dir(save(t, dir, "uploaded/main.sh", `cksum <"$(dirname "$0")/noise"`)), "-n", "acme")
	answer := strings.TrimSpace(op.ok("invoke", "uploaded", "-n", "acme").stdout.String())
	call := strings.TrimSpace(op.ok("invoke", "uploaded", "--async", "--delay", "24h", "-n", "acme").stdout.String())
	leaveAnEventWaiting(from, op, "acme")
	token, file := from.Token(t, "acme", manage.Deploy), filepath.Join(dir, "lodge.backup")

	for earlier, options := range []framework.Options{onS3, onVolume} {
		// A router that stops hands in its usage.
		from.Lodge.Routers[0].Stop()
		op.ok("backup", "-f", file).says("archives=1", "tokens=1 calls=1 events=1")

		to := framework.NewCluster(t)
		to.StartLodge(t, options)
		to.AwaitReady(t, framework.TenantOf("default"))
		op = operator(t, to)
		op.fails("restore", "-f", file, "--storage", withTables(t, to.StorageURL, "tokens", "audit")).says("too old")
		to.AwaitGone(t, &corev1.Namespace{ObjectMeta: framework.Meta("", "acme")})

		op.ok("restore", "-f", file)
		if used := usageOf(op); len(used) != 1 || used[0].Calls != earlier+1 {
			t.Errorf("after %d moves, the usage is %+v", earlier+1, used)
		}
		to.AwaitReady(t, framework.Function("acme", "uploaded", ""))
		op.ok("invoke", "uploaded", "-n", "acme").prints(answer)
		op.ok("calls", "show", call, "-n", "acme").says("queued")
		op.ok("topic", "peek", "orders", "-n", "acme").says("waiting in acme")
		who, err := manage.Call(t.Context(), manage.Client{URL: to.ConsoleURL(), Token: token}, manage.GetIdentity{})
		if err != nil || who.RoleIn("acme", uidOf(t, to)) != manage.Deploy {
			t.Errorf("the token is %+v, %v", who, err)
		}
		from = to
	}
}

func TestARepeatedRestoreStillWaitsForItsTenants(t *testing.T) {
	t.Parallel()
	c := framework.NewCluster(t)
	c.StartLodge(t, framework.Options{Routers: 1})
	op, file := operator(t, c), filepath.Join(t.TempDir(), "acme.backup")
	op.ok("tenant", "add", "acme")
	op.ok("backup", "acme", "-f", file)
	namespace := &corev1.Namespace{ObjectMeta: framework.Meta("", "acme")}
	c.Delete(t, namespace)
	c.AwaitGone(t, namespace)

	restore := []string{"restore", "acme", "-f", file}
	op.fails(append(restore, "--timeout", "0")...).says("--timeout must be above 0")
	c.Lodge.Executors[0].Stop()
	for range 2 {
		op.fails(append(restore, "--timeout", "1s")...).says("not every tenant is ready").omits("not complete")
	}
	c.Lodge.Restart(t, c.Lodge.Executors[0])
	op.ok(restore...).says("restored 0 of 1")
	c.AwaitReady(t, framework.TenantOf("acme"))
}

// withTables is a storage that says it has only these.
func withTables(t *testing.T, storage string, tables ...string) string {
	address, err := url.Parse(storage)
	framework.Must(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", httputil.NewSingleHostReverseProxy(address))
	mux.HandleFunc("GET "+transfer.Path, func(w http.ResponseWriter, _ *http.Request) {
		info := transfer.Info{URL: storage, Database: true, MaxArchiveBytes: 1 << 30, Tables: tables}
		if err := json.NewEncoder(w).Encode(info); err != nil {
			t.Error(err)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
