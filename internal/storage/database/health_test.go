package database_test

import (
	"database/sql"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

func wantReason(t *testing.T, err error, reason string) {
	t.Helper()
	p := problem.As(err)
	if p == nil {
		p = database.ProblemOf(err)
	}
	if p == nil || p.Reason != reason {
		t.Fatalf("got %v, want %s", err, reason)
	}
}

func wantUsable(t *testing.T, db *database.DB) {
	t.Helper()
	if err := db.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Exec(t.Context(), `DELETE FROM tenants`); err != nil || db.Health() != nil {
		t.Fatalf("a write gives %v, and the health is %v", err, db.Health())
	}
}

func TestNewerSchemaIsNoticedWhileRunning(t *testing.T) {
	databasetest.EachURL(t, func(t *testing.T, url string) {
		older, newer := databasetest.Open(t, url), databasetest.Open(t, url)
		wantUsable(t, older)
		if _, err := newer.Exec(t.Context(), `INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, true)`); err != nil {
			t.Fatal(err)
		}
		wantReason(t, older.Check(t.Context()), lodgev1.ReasonDatabaseTooNew)
		_, err := older.Exec(t.Context(), `DELETE FROM tenants`)
		wantReason(t, err, lodgev1.ReasonDatabaseTooNew)

		// As a restore would.
		if _, err := newer.Exec(t.Context(), `DELETE FROM schema_versions WHERE version_id = 9999`); err != nil {
			t.Fatal(err)
		}
		wantUsable(t, older)
	})
}

func TestReplicasMigrateTogether(t *testing.T) {
	t.Parallel()
	url := databasetest.PostgresURL(t)
	replicas := []*database.DB{open(t, url), open(t, url), open(t, url)}
	var group errgroup.Group
	for _, db := range replicas {
		group.Go(func() error { return db.Check(t.Context()) })
	}
	// One that loses the race for the table of versions succeeds at its next check.
	t.Log(group.Wait())
	for _, db := range replicas {
		wantUsable(t, db)
	}
}

func TestStandbyIsAway(t *testing.T) {
	t.Parallel()
	address := databasetest.PostgresURL(t)
	databasetest.Open(t, address)
	standby := open(t, address+"&default_transaction_read_only=on")
	if standby.Check(t.Context()) == nil {
		t.Error("a read-only server passes the check")
	}
	wantReason(t, standby.Usable(), lodgev1.ReasonDatabaseAway)
}

// wire stands between a database and PostgreSQL.
type wire struct {
	// silent swallows what is sent.
	silent      atomic.Bool
	connections sync.Map
}

func newWire(t *testing.T) (*wire, *database.DB) {
	address, _ := url.Parse(databasetest.PostgresURL(t))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	w, server := &wire{}, address.Host
	t.Cleanup(func() {
		listener.Close()
		w.cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go w.carry(near, server)
		}
	}()
	address.Host = listener.Addr().String()
	return w, databasetest.Open(t, address.String())
}

func (w *wire) carry(near net.Conn, server string) {
	defer near.Close()
	far, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer far.Close()
	w.connections.Store(near, nil)
	go func() {
		_, _ = io.Copy(near, far)
		near.Close()
	}()
	for buffer := make([]byte, 4096); ; {
		n, err := near.Read(buffer)
		if err != nil {
			return
		}
		if !w.silent.Load() {
			_, _ = far.Write(buffer[:n])
		}
	}
}

func (w *wire) cut() {
	for near := range w.connections.Range {
		near.(net.Conn).Close()
	}
}

func TestSilentPostgresIsAway(t *testing.T) {
	t.Parallel()
	w, db := newWire(t)
	checked := make(chan error, 1)
	err := db.Write(t.Context(), func(tx *sql.Tx) error {
		w.silent.Store(true)
		go func() { checked <- db.Check(t.Context()) }()
		_, err := tx.ExecContext(t.Context(), `DELETE FROM tenants`)
		return err
	})
	wantReason(t, err, lodgev1.ReasonDatabaseAway)
	if <-checked == nil {
		t.Error("a silent server passes the check")
	}
	wantReason(t, db.Usable(), lodgev1.ReasonDatabaseAway)

	w.silent.Store(false)
	wantUsable(t, db)
}

func TestBrokenConnectionIsAway(t *testing.T) {
	t.Parallel()
	w, db := newWire(t)
	for name, work := range map[string]func(*sql.Tx) error{
		"at the commit": func(*sql.Tx) error { w.cut(); return nil },
		"in a statement": func(tx *sql.Tx) error {
			w.cut()
			_, err := tx.ExecContext(t.Context(), `DELETE FROM tenants WHERE uid = $1`, "a")
			return err
		},
		"by the server": func(tx *sql.Tx) error {
			_, err := tx.ExecContext(t.Context(), `SELECT pg_terminate_backend(pg_backend_pid())`)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) { wantReason(t, db.Write(t.Context(), work), lodgev1.ReasonDatabaseAway) })
	}
	if _, err := db.Exec(t.Context(), `DELETE FROM nowhere`); err == nil || database.ProblemOf(err) != nil {
		t.Errorf("a wrong statement gives %v, which counts as %v", err, database.ProblemOf(err))
	}
}
