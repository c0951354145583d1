package framework

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/model/membership"
)

// maxLogBytes bounds the captured logs. The older half goes when they pass it.
const maxLogBytes = 32 << 20

// Options vary Lodge from the chart's defaults.
type Options struct {
	// Executors is 1 and Routers is 2 unless set.
	Executors, Routers int
	// Installed are the tenants that need no label: "default" if nil.
	Installed []string
	// Console adds the console, which is left out otherwise.
	Console bool
	// Stopped leaves it to the test to start the servers.
	Stopped bool
	// Tuning adjusts each server's configuration.
	stack.Tuning
}

// Lodge is the servers in this process. Each has Start, Stop, Ready and URL.
type Lodge struct {
	*stack.Stack
	log lines
}

// StartLodge runs Lodge until the test ends, and returns once it is ready. A
// cluster has one Lodge at a time, so on a shared one the test must not be parallel.
func (c *Cluster) StartLodge(t testing.TB, options Options) *Lodge {
	t.Helper()
	if c.Lodge != nil {
		t.Fatal("Lodge runs on this cluster already")
	}
	t.Cleanup(c.stopLodge)
	Must(t, c.startLodge(options))
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the end of Lodge's log:\n%s", lastLines(c.Lodge.Logs(""), 100))
		}
	})
	return c.Lodge
}

func (c *Cluster) startLodge(options Options) error {
	if c.child == nil {
		return errors.New("only a local cluster can have its Lodge run in the test")
	}
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	rules := membership.Rules{Installed: options.Installed, DefaultPlan: "default", Domain: stack.Domain}
	if rules.Installed == nil {
		rules.Installed = []string{corev1.NamespaceDefault}
	}
	if err := install.SetInstalled(ctx, c.Client, rules.Installed); err != nil {
		return err
	}
	lodge := &Lodge{}
	var err error
	lodge.Stack, err = stack.New(stack.Config{
		Admin: c.REST, Rules: rules, Log: slog.New(slog.NewTextHandler(&lodge.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		ArchiveDir: filepath.Join(c.child.Dir, "archives"),
		Executors:  options.Executors, Routers: cmp.Or(options.Routers, 2), WithConsole: options.Console, Tuning: options.Tuning,
	})
	if err != nil {
		return err
	}
	c.Lodge = lodge
	c.Endpoints = Endpoints{GatewayURL: lodge.Routers[0].URL(stack.Gateway), StorageURL: lodge.Storage.URL(stack.Archives), Domain: rules.Domain}
	for _, router := range lodge.Routers {
		c.RouterURLs = append(c.RouterURLs, router.URL(stack.Public))
		c.InternalURLs = append(c.InternalURLs, router.URL(stack.Internal))
	}
	if options.Stopped {
		return nil
	}
	if err := lodge.Start(); err != nil {
		return err
	}
	if err := lodge.AwaitReady(ctx); err != nil {
		return fmt.Errorf("%w\n%s", err, lastLines(lodge.Logs(""), 50))
	}
	return nil
}

func (c *Cluster) stopLodge() {
	if c.Lodge != nil {
		c.HTTP.CloseIdleConnections()
		c.Lodge.Close()
		c.Lodge, c.Endpoints = nil, Endpoints{}
	}
}

// Restart stops a server if it runs, starts it, and waits until it is ready.
func (l *Lodge) Restart(t testing.TB, server *stack.Server) {
	t.Helper()
	server.Stop()
	Must(t, server.Start())
	Eventually(t, func() error { return server.Ready(t.Context()) })
	if server == l.Storage && l.Console != nil {
		ctx, cancel := context.WithTimeout(t.Context(), Timeout)
		defer cancel()
		Must(t, l.AwaitDatabase(ctx))
	}
}

// Logs returns the servers' log lines that contain any of texts, such as "component=router-0".
func (l *Lodge) Logs(texts ...string) string {
	var found strings.Builder
	for line := range strings.Lines(l.log.String()) {
		if len(texts) == 0 || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) }) {
			found.WriteString(line)
		}
	}
	return found.String()
}

// lines collects output from many goroutines.
type lines struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (l *lines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buffer.Len() > maxLogBytes {
		l.buffer.Next(maxLogBytes / 2)
	}
	return l.buffer.Write(p)
}

func (l *lines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.String()
}

func lastLines(text string, n int) string {
	all := slices.Collect(strings.Lines(text))
	return strings.Join(all[max(0, len(all)-n):], "")
}
