package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
	dto "github.com/prometheus/client_model/go"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/rand"
	_ "modernc.org/sqlite" // the driver
)

const (
	fewTenants = 10
	// idleRuns is the length of a look at an idle storage, in runs of wrk.
	idleRuns = 5
)

// idleCost is what storage spends in a minute with nothing queued. Reading its metrics is part of it.
type idleCost struct {
	Tenants    int     `json:"tenants"`
	Operations float64 `json:"operations"`
	CPUSeconds float64 `json:"cpuSeconds"`
}

// onEachDatabase moves the installation to each database, and gives measure the URL of one like it.
func (b *bench) onEachDatabase(ctx context.Context, measure func(database, yardstick string) error) error {
	for database := range strings.SplitSeq(b.databases, ",") {
		command := exec.CommandContext(ctx, b.useDatabase, database)
		command.Stderr = os.Stderr
		yardstick, err := command.Output()
		if err != nil {
			return fmt.Errorf("%s %s: %w", b.useDatabase, database, err)
		}
		if err := poll(ctx, 200*time.Millisecond, func() (bool, error) {
			metrics, _ := b.storageMetrics(ctx) // it fails until the Service has the new pod
			return sum(metrics["lodge_database_state"], func(labels map[string]string) bool { return labels["state"] == "ok" }) == 1, nil
		}); err != nil {
			return err
		}
		if err := measure(database, strings.TrimSpace(string(yardstick))); err != nil {
			return fmt.Errorf("%s: %w", database, err)
		}
	}
	return nil
}

func (b *bench) storageMetrics(ctx context.Context) (map[string]*dto.MetricFamily, error) {
	return parse(b.clientset.CoreV1().Services(b.namespace).ProxyGet("http", "storagesvc", "metrics", "metrics", nil).DoRaw(ctx))
}

// idleQueues compares what storage does for few tenants and for many, none of which has anything queued.
func (b *bench) idleQueues(ctx context.Context) error {
	b.results.IdleQueues = map[string][]idleCost{}
	present := 0
	for _, tenants := range []int{fewTenants, b.idleTenants} {
		if err := each(ctx, tenants-present, func(i int) error {
			return b.create(ctx, b.newNamespace(fmt.Sprintf("%s-idle-%d", b.run, present+i), true))
		}); err != nil {
			return err
		}
		present = tenants
		if err := b.awaitQuiet(ctx); err != nil {
			return err
		}
		if err := b.onEachDatabase(ctx, func(database, _ string) error {
			cost, err := b.idleCost(ctx)
			cost.Tenants = tenants
			b.results.IdleQueues[database] = append(b.results.IdleQueues[database], cost)
			log.Printf("%s: %d idle tenants cost %.0f operations and %.2f s of CPU a minute", database, tenants, cost.Operations, cost.CPUSeconds)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) idleCost(ctx context.Context) (idleCost, error) {
	settle()
	before, err := b.storageMetrics(ctx)
	if err != nil {
		return idleCost{}, err
	}
	began := time.Now()
	time.Sleep(idleRuns * b.duration)
	after, err := b.storageMetrics(ctx)
	perMinute := func(name string) float64 {
		return (sum(after[name], nil) - sum(before[name], nil)) / time.Since(began).Minutes()
	}
	return idleCost{Operations: perMinute("lodge_database_operations_total"), CPUSeconds: perMinute("process_cpu_seconds_total")}, err
}

// bareInserts returns how many single rows a database commits in a second, as durably as Lodge has it do.
func bareInserts(ctx context.Context, address string, length time.Duration) (float64, error) {
	driver, connections := "pgx", callers
	if file, ok := strings.CutPrefix(address, "sqlite://"); ok {
		// More connections would only poll for SQLite's one lock, which is slower.
		driver, connections, address = "sqlite", 1, "file:"+file+"?_pragma=journal_mode(wal)&_pragma=synchronous(full)"
	}
	db, err := sql.Open(driver, address)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	table := "bare_" + rand.String(8)
	if _, err := db.ExecContext(ctx, "CREATE TABLE "+table+" (id BIGINT PRIMARY KEY, body TEXT)"); err != nil {
		return 0, err
	}
	var id atomic.Int64
	insert := func(ctx context.Context) error {
		_, err := db.ExecContext(ctx, "INSERT INTO "+table+" VALUES ($1, $2)", id.Add(1), jobBody)
		return err
	}
	// The first run opens the connections.
	if _, err := rate(ctx, length/4, insert); err != nil {
		return 0, err
	}
	perSecond, err := rate(ctx, length, insert)
	if err == nil {
		_, err = db.ExecContext(ctx, "DROP TABLE "+table)
	}
	return perSecond, err
}

// rate returns how often in a second the callers get through do.
func rate(ctx context.Context, length time.Duration, do func(context.Context) error) (float64, error) {
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for range callers {
		group.Go(func() error {
			for ; time.Since(began) < length; done.Add(1) {
				if err := do(ctx); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(done.Load()) / time.Since(began).Seconds(), err
}
