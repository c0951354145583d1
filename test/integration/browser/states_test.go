package browser_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/sample"
)

func TestEveryPageInEveryMood(t *testing.T) {
	for _, mood := range []sample.Mood{sample.Busy, sample.Empty, sample.Failing, sample.Attacking} {
		t.Run(string(mood), func(t *testing.T) {
			b := newBrowser(t, sample.Start(t, mood).URL)
			for role, paths := range sample.Pages() {
				b.open("/login/link?code=" + string(role))
				for _, path := range paths {
					b.open(path)
					b.inspect(string(mood) + path)
				}
			}
		})
	}
}

func TestLoadingStates(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	stalled := func(op manage.Op) (release func()) {
		released := make(chan struct{})
		c.Handle(op, func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-released:
				c.Answer(w, r)
			case <-r.Context().Done():
			}
		})
		return func() { close(released) }
	}
	b := newBrowser(t, c.URL)
	b.signIn("deploy")
	b.inspect("state/tenants")

	release := stalled(manage.GetTraffic{}.Op())
	run(b, chromedp.Navigate(c.URL+"/t/acme"))
	b.until(`document.querySelector("#traffic .skeleton")`)
	b.inspect("state/loading")
	release()
	b.loaded()
	b.sees("Mean latency", "checkout")

	// The browser lets nothing look at a page that it is leaving, so this form is kept from being sent.
	b.open("/t/acme/functions/checkout/releases")
	b.eval(`addEventListener("submit", event => event.preventDefault())`)
	b.click("Roll back checkout-v11")
	b.click("Roll back")
	b.until(`document.querySelector("dialog[open] button[aria-disabled]")?.innerText == "Rolling back…"`)
	b.inspect("state/busy")
}

func TestReloadRepeatsNothing(t *testing.T) {
	c := sample.Start(t, sample.Busy)
	var made atomic.Int32
	c.Handle(manage.CreateToken{}.Op(), func(w http.ResponseWriter, r *http.Request) {
		made.Add(1)
		c.Answer(w, r)
	})
	b := newBrowser(t, c.URL)
	b.signIn("deploy")
	b.open("/t/acme/tokens")
	b.fill("create", "name", "ci")
	b.follow("Create token")
	b.sees("lodge_sample")
	b.inspect("state/issued")
	b.reload()
	b.lacks("lodge_sample")
	if made.Load() != 1 {
		t.Errorf("made %d tokens", made.Load())
	}
}

func TestEditOutlivesItsSession(t *testing.T) {
	b := newBrowser(t, sample.Start(t, sample.Busy).URL)
	b.signIn("deploy")
	b.open("/t/acme/functions/checkout/code")
	b.fill("edit", "text", "an hour's work")
	run(b, chromedp.Evaluate[int](`fetch("/logout", { method: "POST" }).then(answer => answer.status)`, chromedp.EvalAwaitPromise))
	b.follow("Deploy")
	b.sees("nothing was changed")
	b.enter("[name=token]", "deploy")
	b.follow("Sign in")
	b.sees("has not been deployed")
	if kept := b.eval(fieldOf+".value", "edit", "text"); kept != "an hour's work" {
		t.Errorf("the editor has %q", kept)
	}
}

func TestKeyboardAndTheme(t *testing.T) {
	b := newBrowser(t, sample.Start(t, sample.Busy).URL)
	b.open("/t/acme/functions/checkout/code")
	b.inspect("state/sign-in")
	b.eval("window.left = true")
	b.enter("[name=token]", "deploy"+kb.Enter)
	b.loaded()

	press := func(keys, focused string) {
		t.Helper()
		run(b, chromedp.KeyEvent(keys))
		b.until(`document.activeElement.matches(%s)`, focused)
	}
	press(kb.Tab, ".skip")
	press(kb.Enter, "main")

	ground := `getComputedStyle(document.body).backgroundColor`
	light := b.eval(ground)
	b.click("Switch between light and dark")
	b.reload()
	if b.eval(ground) == light {
		t.Errorf("after a reload the ground is %s again", light)
	}

	b.open("/t/acme/functions/checkout/settings")
	b.click("Delete function")
	b.until(`document.activeElement.name == "confirm"`)
	press(kb.Escape, "[data-ask]")

	b.follow("Code")
	b.eval(`document.querySelector("[data-editor]").focus()`)
	press(kb.Tab, "[data-editor]")
	press(kb.Escape+kb.Tab, "button.primary")
}
