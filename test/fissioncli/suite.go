// Package fissioncli holds scenarios for Fission's own CLI, version 1.22. They run
// when FISSION_CLI names that program: here on lodge-dev, and in test/e2e on a cluster.
package fissioncli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// Target is a running Lodge.
type Target struct {
	Cluster *framework.Cluster
	// Env is all that the CLI is told about it.
	Env []string
	// Username and Password are empty unless the router's login is on.
	Username, Password string
}

// Program returns the path of Fission's CLI, or skips the test.
func Program(t *testing.T) string {
	t.Helper()
	name := os.Getenv("FISSION_CLI")
	if name == "" {
		t.Skip("set FISSION_CLI to the path of Fission's CLI")
	}
	path, err := exec.LookPath(name)
	framework.Must(t, err)
	path, err = filepath.Abs(path)
	framework.Must(t, err)
	return path
}

// Run runs each scenario in a tenant of its own.
func Run(t *testing.T, target Target) {
	program := Program(t)
	for name, scenario := range map[string]func(*user){
		"env": environments, "fn": functions, "run-container": containers, "route": routes,
		"pkg": packages, "build": builds, "archive": archives, "spec": specs,
		"timer": timers, "watch": watches, "canary": canaries, "token": tokens, "version": versions,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(&user{Target: target, t: t, program: program, dir: t.TempDir(), tenant: target.Cluster.Tenant(t)})
		})
	}
}

// user works in one folder and one tenant.
type user struct {
	Target
	t                    *testing.T
	program, dir, tenant string
}

// try runs a command line, whose arguments are split on spaces, and returns all that it printed.
func (u *user) try(line string, env ...string) (string, error) {
	ctx, cancel := context.WithTimeout(u.t.Context(), framework.Timeout)
	defer cancel()
	command := exec.CommandContext(ctx, u.program, strings.Split(strings.TrimSpace(line), " ")...)
	command.Dir = u.dir
	command.Env = append(append(env, "HOME="+u.dir, "FISSION_DEFAULT_NAMESPACE="+u.tenant), u.Env...)
	out, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("fission %s: %w\n%.2000s", line, err, out)
	}
	return string(out), err
}

func (u *user) prints(line string, wanted []string) (string, error) {
	out, err := u.try(line)
	for _, want := range wanted {
		if !strings.Contains(out, want) {
			return out, cmp.Or(err, fmt.Errorf("fission %s printed no %q:\n%.2000s", line, want, out))
		}
	}
	return out, err
}

// run ends the test unless a command succeeds and prints each of wanted.
func (u *user) run(line string, wanted ...string) string {
	u.t.Helper()
	out, err := u.prints(line, wanted)
	framework.Must(u.t, err)
	return out
}

// await repeats a command until [user.run] would accept it.
func (u *user) await(line string, wanted ...string) {
	u.t.Helper()
	framework.Eventually(u.t, func() error {
		_, err := u.prints(line, wanted)
		return err
	})
}

// remove deletes an object, and checks that the list of its kind has lost it.
func (u *user) remove(kind, name string) {
	u.t.Helper()
	u.run(kind + " delete --name " + name)
	if out := u.run(kind + " list"); strings.Contains(out, name) {
		u.t.Errorf("%s %s is still listed:\n%s", kind, name, out)
	}
}

func (u *user) write(name, content string) {
	u.t.Helper()
	framework.Must(u.t, os.WriteFile(filepath.Join(u.dir, name), []byte(content), 0o600))
}

func (u *user) wantFile(name, want string) {
	u.t.Helper()
	got, err := os.ReadFile(filepath.Join(u.dir, name))
	if err != nil || string(got) != want {
		u.t.Errorf("%s has %d bytes (%v), want the %d that were uploaded", name, len(got), err, len(want))
	}
}

// environment creates the Environment "shell", whose functions are sh scripts.
func (u *user) environment(flags string) {
	u.t.Helper()
	images := u.Cluster.Images["binary"]
	u.run(fmt.Sprintf("env create --name shell --image %s --builder %s --poolsize 1 %s", images.Image, images.Builder, flags))
}

// function creates a function that answers "I am" and its name.
func (u *user) function(name string) {
	u.t.Helper()
	u.write(name+".sh", "echo I am "+name)
	u.run(fmt.Sprintf("fn create --name %s --env shell --code %[1]s.sh", name))
}

// settle waits until Lodge has no news of a function. The CLI does not retry a write that conflicts with its status.
func (u *user) settle(function string) {
	u.t.Helper()
	u.Cluster.AwaitCondition(u.t, framework.Function(u.tenant, function, ""), lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
}

// path is unique, since the CLI refuses a URL that any namespace has.
func (u *user) path(name string) string { return "/" + u.tenant + "/" + name }

func (u *user) token() string {
	u.t.Helper()
	if u.Username == "" {
		return ""
	}
	return strings.TrimSpace(u.run("token create --username " + u.Username + " --password " + u.Password))
}

// request is a call on the public port, logged in if need be.
func (u *user) request(path string) framework.Request {
	u.t.Helper()
	request := framework.Request{Tenant: u.tenant, Path: path}
	if token := u.token(); token != "" {
		request.Header = http.Header{"Authorization": {"Bearer " + token}}
	}
	return request
}

func (u *user) awaitAnswer(path string, status int, text string) {
	u.t.Helper()
	u.Cluster.AwaitResponse(u.t, u.request(path), func(r framework.Response) error {
		if r.Status != status || !strings.Contains(r.Body, text) {
			return fmt.Errorf("want %d %q", status, text)
		}
		return nil
	})
}
