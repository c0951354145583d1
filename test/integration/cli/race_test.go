package cli_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// heldUpload is a deploy whose upload waits on its way to the gateway.
type heldUpload struct {
	*command
	release func()
}

// startHeld returns once the deploy has begun to upload.
func (u user) startHeld(c *framework.Cluster, args ...string) heldUpload {
	u.t.Helper()
	target, err := url.Parse(c.GatewayURL)
	framework.Must(u.t, err)
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive, release := sync.OnceFunc(func() { close(arrived) }), sync.OnceFunc(func() { close(released) })
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		arrive()
		select {
		case <-released:
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}))
	u.t.Cleanup(slow.Close)
	cmd := u.start(append(args, "--gateway", slow.URL)...)
	select {
	case <-arrived:
	case <-cmd.done:
		u.t.Fatalf("it ended before its upload: %s", cmd)
	}
	return heldUpload{cmd, release}
}

// app returns the arguments that deploy a script, with data beside it, as the function "app".
func app(t *testing.T, script, data string) []string {
	dir := t.TempDir()
	save(t, dir, "main.sh", script)
	save(t, dir, "blob", data)
	return []string{"deploy", dir, "--name", "app"}
}

func appPackage(t *testing.T, c *framework.Cluster, tenant string) *fissionv1.Package {
	return framework.Await(t, c, &fissionv1.Package{ObjectMeta: framework.Meta(tenant, "app")}, nil)
}

func TestDeployCancel(t *testing.T) {
	t.Parallel()
	t.Run("after another has succeeded", func(t *testing.T) {
		t.Parallel()
		c, tenant, me := newCustomer(t)
		args := app(t, "echo served", noise())
		a := me.startHeld(c, args...)
		me.ok(args...)
		before := appPackage(t, c, tenant)
		a.stop()
		a.exits(130)
		if after := appPackage(t, c, tenant); after.UID != before.UID || after.Generation != before.Generation {
			t.Errorf("the Package has changed: %+v", after.ObjectMeta)
		}
		me.ok("invoke", "app").prints("served")
	})
	t.Run("while another uploads", func(t *testing.T) {
		t.Parallel()
		c, tenant, me := newCustomer(t)
		a := me.startHeld(c, app(t, "echo a", noise())...)
		b := me.startHeld(c, app(t, "echo b", noise())...)
		before := appPackage(t, c, tenant)
		a.stop()
		a.exits(130)
		if after := appPackage(t, c, tenant); after.UID != before.UID || !maps.Equal(after.Annotations, before.Annotations) {
			t.Errorf("the Package has changed: %+v", after.ObjectMeta)
		}
		b.release()
		b.exits(0)
		me.ok("invoke", "app").prints("b")
	})
	t.Run("the later of two", func(t *testing.T) {
		t.Parallel()
		c, _, me := newCustomer(t)
		a := me.startHeld(c, app(t, "echo a", noise())...)
		b := me.startHeld(c, app(t, "echo b", noise())...)
		b.stop()
		b.exits(130)
		a.release()
		a.exits(0)
		me.ok("invoke", "app").prints("a")
	})
	t.Run("alone", func(t *testing.T) {
		t.Parallel()
		c, tenant, me := newCustomer(t)
		first := me.startHeld(c, app(t, "echo a", noise())...)
		first.stop()
		first.exits(130)
		if left := written(t, c, tenant); len(left) > 0 {
			t.Errorf("left behind: %q", left)
		}

		me.ok(app(t, "echo old", "")...)
		update := me.startHeld(c, app(t, "echo new", noise())...)
		update.stop()
		update.exits(130)
		if proof := appPackage(t, c, tenant).Annotations[lodgev1.AnnotationUpload]; proof != "" {
			t.Errorf("the Package still admits an upload")
		}
		me.ok("invoke", "app").prints("old")
	})
}

func TestDeployRace(t *testing.T) {
	t.Parallel()
	const overtaken = "another deploy has replaced this code"
	// A function that lacks a Secret keeps its deploy waiting for some seconds.
	waiting := func(me user, args ...string) *command {
		cmd := me.start(append(args, "--secret", "missing")...)
		cmd.awaits("function/app created")
		return cmd
	}

	t.Run("lost while uploading", func(t *testing.T) {
		t.Parallel()
		c, _, me := newCustomer(t)
		a := me.startHeld(c, app(t, "echo a", noise())...)
		me.ok(app(t, "echo b", noise())...)
		a.exits(1).says(overtaken)
		me.ok("invoke", "app").prints("b")
	})
	t.Run("lost while waiting", func(t *testing.T) {
		t.Parallel()
		_, _, me := newCustomer(t)
		a := waiting(me, app(t, "echo a", "")...)
		me.ok(append(app(t, "echo b", ""), "--secret=")...)
		a.exits(1).says(overtaken).omits("executor")
	})
	t.Run("lost to other settings", func(t *testing.T) {
		t.Parallel()
		_, _, me := newCustomer(t)
		args := app(t, "echo same", "")
		a := waiting(me, args...)
		me.ok(append(args, "--secret=")...)
		a.exits(1).says(`has changed or deleted function "app"`)
	})
	t.Run("lost to a deletion", func(t *testing.T) {
		t.Parallel()
		_, _, me := newCustomer(t)
		a := waiting(me, app(t, "echo a", "")...)
		me.ok("delete", "app")
		a.exits(1).says("has changed or deleted")
	})
	t.Run("code and entry point stay a pair", func(t *testing.T) {
		t.Parallel()
		_, _, me := newCustomer(t)
		var deploys []*command
		for i := range 5 {
			dir := t.TempDir()
			save(t, dir, fmt.Sprintf("entry%d.sh", i), fmt.Sprint("echo ", i))
			deploys = append(deploys, me.start("deploy", dir, "--name", "app"))
		}
		for _, cmd := range deploys {
			if <-cmd.done; cmd.status != 0 {
				cmd.says("another deploy")
			}
		}
		var winner int
		_, err := fmt.Sscan(me.ok("invoke", "app").stdout.String(), &winner)
		framework.Must(t, err)
		deploys[winner].exits(0)
	})
	for name, data := range map[string]string{"identical and small": "", "identical and uploaded": noise(), "identical and built": noise()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, _, me := newCustomer(t)
			args := app(t, "echo same", data)
			if strings.HasSuffix(name, "built") {
				save(t, args[1], "build.sh", "date +%N > made")
			}
			var deploys []*command
			for range 6 {
				deploys = append(deploys, me.start(args...))
			}
			for _, cmd := range deploys {
				cmd.exits(0).says("http://")
			}
			me.ok("invoke", "app").prints("same")
		})
	}
}
