// Package cli_test runs the command line against a cluster, with the rights of the people who use it.
package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/storage/bucket/buckettest"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) {
	buckettest.Isolate()
	framework.MainWithLodge(m, framework.Options{})
}

// user is someone at a shell.
type user struct {
	t   *testing.T
	env map[string]string
}

func operator(t *testing.T, c *framework.Cluster) user {
	env := map[string]string{"KUBECONFIG": c.Kubeconfig, "FISSION_STORAGESVC_URL": c.StorageURL}
	if len(c.RouterURLs) > 0 {
		env["FISSION_ROUTER_URL"] = c.RouterURLs[0]
	}
	return user{t, env}
}

// customer has one role in one namespace, and knows no address but the API server's.
func customer(t *testing.T, c *framework.Cluster, namespace, role string) user {
	return user{t, map[string]string{"KUBECONFIG": framework.WriteKubeconfig(t, c.User(t, namespace, role), namespace)}}
}

// output may be read while a command writes it.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

type command struct {
	t              *testing.T
	args           []string
	stdout, stderr output
	// status is set once done is closed.
	status int
	done   chan struct{}
	stop   context.CancelFunc
}

func (u user) start(args ...string) *command { return u.pipe("from stdin", args...) }

func (u user) pipe(input string, args ...string) *command {
	ctx, cancel := context.WithTimeout(u.t.Context(), 3*framework.Timeout)
	cmd := &command{t: u.t, args: args, done: make(chan struct{}), stop: cancel}
	root := cli.New(func(name string) string { return u.env[name] })
	root.SetArgs(args)
	root.SetIn(strings.NewReader(input))
	root.SetOut(&cmd.stdout)
	root.SetErr(&cmd.stderr)
	go func() {
		defer close(cmd.done)
		cmd.status = cli.Execute(ctx, root)
	}()
	u.t.Cleanup(func() { cancel(); <-cmd.done })
	return cmd
}

func (u user) run(args ...string) *command {
	cmd := u.start(args...)
	<-cmd.done
	return cmd
}

func (u user) ok(args ...string) *command {
	u.t.Helper()
	return u.run(args...).exits(0)
}

func (u user) fails(args ...string) *command {
	u.t.Helper()
	return u.run(args...).exits(1)
}

func (c *command) String() string {
	return fmt.Sprintf("lodge %s\n--- stdout\n%s--- stderr\n%s", strings.Join(c.args, " "), &c.stdout, &c.stderr)
}

func (c *command) exits(status int) *command {
	c.t.Helper()
	if <-c.done; c.status != status {
		c.t.Fatalf("exit status %d, want %d: %s", c.status, status, c)
	}
	return c
}

// has looks in both streams, and lets any white space stand for a space.
func (c *command) has(texts ...string) error {
	all := strings.Join(strings.Fields(c.stdout.String()+" "+c.stderr.String()), " ")
	for _, text := range texts {
		if !strings.Contains(all, text) {
			return fmt.Errorf("want %q in: %s", text, c)
		}
	}
	return nil
}

func (c *command) says(texts ...string) *command {
	c.t.Helper()
	framework.Must(c.t, c.has(texts...))
	return c
}

func (c *command) omits(text string) *command {
	c.t.Helper()
	if c.has(text) == nil {
		c.t.Fatalf("want no %q in: %s", text, c)
	}
	return c
}

func (c *command) awaits(texts ...string) {
	c.t.Helper()
	framework.Eventually(c.t, func() error { return c.has(texts...) })
}

// prints compares all of standard output.
func (c *command) prints(want string) *command {
	c.t.Helper()
	if strings.TrimSpace(c.stdout.String()) != want {
		c.t.Fatalf("want standard output %q: %s", want, c)
	}
	return c
}

// save writes a file as editors do, by replacing it, and returns its path.
func save(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	framework.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	framework.Must(t, os.WriteFile(path+"~", []byte(content), 0o644))
	framework.Must(t, os.Rename(path+"~", path))
	return path
}
