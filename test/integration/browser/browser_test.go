package browser_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"lodge.dev/lodge/test/framework"
)

const chromium = "/usr/bin/chromium"

var screenshots = flag.String("screenshots", "", "write pictures of every page into this `directory`") //nolint:gochecknoglobals // a test's flags must exist before it runs

// browser is a person at a console. Anything that a page logs, or asks of another host, fails the test.
type browser struct {
	t      *testing.T
	ctx    context.Context
	origin string
}

func newBrowser(t *testing.T, origin string, alsoAllowed ...string) *browser {
	t.Helper()
	if _, err := os.Stat(chromium); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("this needs Debian's package chromium: %v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
	)
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		watching.Wait()
	})
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	watching.Go(func() {
		for message, err := range messages {
			// A page that tells of a refusal has its status, and the browser remarks on that.
			refusal := message.Source == "network" && !strings.Contains(message.URL, "/assets/")
			if err == nil && !refusal && message.Type != chromedp.ConsoleDebug {
				t.Errorf("%s logged %s", message.URL, message)
			}
		}
	})
	watching.Go(func() {
		for event, err := range requests {
			if err != nil {
				return
			}
			u, _ := url.Parse(event.Request.URL)
			if asked := u.Scheme + "://" + u.Host; asked != origin && !slices.Contains(alsoAllowed, asked) {
				t.Errorf("%s asked for %s", event.DocumentURL, u)
			}
		}
	})
	b := &browser{t, ctx, origin}
	b.resize(1280, 800)
	return b
}

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := try(b, action)
	framework.Must(b.t, err)
	return value
}

func try[T any](b *browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, framework.Timeout)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// script fills a script's %s with strings.
func script(format string, texts ...string) string {
	var quoted []any
	for _, text := range texts {
		data, _ := json.Marshal(text)
		quoted = append(quoted, data)
	}
	return fmt.Sprintf(format, quoted...)
}

func (b *browser) eval(format string, texts ...string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string]("String("+script(format, texts...)+")"))
}

func (b *browser) until(format string, texts ...string) {
	b.t.Helper()
	condition := script(format, texts...)
	framework.Eventually(b.t, func() error {
		if met, err := try(b, chromedp.Evaluate[bool]("Boolean("+condition+")")); err != nil || met {
			return err
		}
		shown, _ := try(b, chromedp.Evaluate[string](`location.href + "\n" + document.body?.innerText`))
		return fmt.Errorf("want %s at %s", condition, shown)
	})
}

func (b *browser) resize(width, height int64) { run(b, chromedp.EmulateViewport(width, height)) }

func (b *browser) loaded() {
	b.t.Helper()
	b.until(`!window.left && document.readyState == "complete" && !document.querySelector("[data-loading]")`)
}

func (b *browser) open(path string) {
	b.t.Helper()
	run(b, chromedp.Navigate(b.origin+path))
	b.loaded()
}

func (b *browser) reload() {
	b.t.Helper()
	run(b, chromedp.Reload())
	b.loaded()
}

// click presses the first visible control that has this text or label. An open dialog comes first, and then the page's content.
func (b *browser) click(label string) {
	b.t.Helper()
	const find = `[document.querySelector("dialog[open]"), document.querySelector("main"), document]
		.flatMap(part => [...part?.querySelectorAll("a, button, summary, label") ?? []])
		.find(e => e.checkVisibility() && [e.innerText.trim(), e.ariaLabel].includes(%s))`
	b.until(find, label)
	run(b, chromedp.Click(chromedp.JSPath(script(find, label))))
}

// follow clicks, and waits for the next page.
func (b *browser) follow(label string) {
	b.t.Helper()
	b.eval("window.left = true")
	b.click(label)
	b.loaded()
}

// confirm presses a dangerous button, and answers its question.
func (b *browser) confirm(button, answer string) {
	b.t.Helper()
	b.click(button)
	b.until(`document.querySelector("dialog[open]")`)
	b.follow(answer)
}

const fieldOf = `document.querySelector("form:has([name=do][value=" + %s + "]) [name=" + %s + "]:not([type=hidden])")`

// fill sets fields of the form that does this, given as names and values.
func (b *browser) fill(do string, fields ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(fields, 2) {
		b.eval(fieldOf+`.value = %s`, do, pair[0], pair[1])
	}
}

func (b *browser) enter(selector, keys string) {
	b.t.Helper()
	run(b, chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func (b *browser) sees(texts ...string) {
	b.t.Helper()
	shown := b.eval("document.body.innerText")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Fatalf("%s does not show %q:\n%s", b.eval("location.href"), text, shown)
		}
	}
}

func (b *browser) lacks(text string) {
	b.t.Helper()
	if shown := b.eval("document.body.innerText"); strings.Contains(shown, text) {
		b.t.Fatalf("%s shows %q:\n%s", b.eval("location.href"), text, shown)
	}
}

// awaits waits for a text that the page must come to show by itself.
func (b *browser) awaits(text string) {
	b.t.Helper()
	b.until(`document.body.innerText.includes(%s)`, text)
}

// reloadsUntil waits for a text that takes a reload.
func (b *browser) reloadsUntil(text string) {
	b.t.Helper()
	framework.Eventually(b.t, func() error {
		if shown := b.eval("document.body.innerText"); !strings.Contains(shown, text) {
			b.reload()
			return fmt.Errorf("want %q in:\n%s", text, shown)
		}
		return nil
	})
}

func (b *browser) signIn(token string) {
	b.t.Helper()
	b.open("/login")
	b.enter("[name=token]", token)
	b.follow("Sign in")
}

// flaws lists what is wrong with the page at its present width.
const flaws = `[
	document.documentElement.scrollWidth > document.documentElement.clientWidth && "it scrolls sideways",
	document.querySelectorAll("h1").length != 1 && "it has not one h1",
	(document.scripts.length != 1 || document.querySelector("img[onerror]")) && "text has become markup",
	...[...document.querySelectorAll(".card")].map(e => e.scrollWidth > e.clientWidth + 1 && "a card cuts off: " + e.innerText),
	...[...document.querySelectorAll("input:not([type=hidden]), select, textarea")].map(e => !e.labels.length && !e.ariaLabel && "no label: " + e.outerHTML),
	...[...document.querySelectorAll("a, button, summary")].map(e => !e.textContent.trim() && !e.ariaLabel && "no name: " + e.outerHTML),
	...[...document.links].map(e => !/^https?:$/.test(e.protocol) && "a link to " + e.href),
	...[...document.querySelectorAll("[data-loading], [data-changing]")].map(e => !e.closest("[data-panel][id]") && "no panel: " + e.outerHTML),
].filter(Boolean).join("\n")`

// inspect checks the page on a desk and on a phone, and takes its pictures if asked to.
func (b *browser) inspect(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"narrow", 375, 740}, {"wide", 1280, 800}} {
		b.resize(screen.width, screen.height)
		if found := b.eval(flaws); found != "" {
			b.t.Errorf("%s, %s: %s", name, screen.name, found)
		}
		if *screenshots == "" {
			continue
		}
		for _, theme := range []string{"dark", "light"} {
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
				{Name: "prefers-color-scheme", Value: theme}, {Name: "prefers-reduced-motion", Value: "reduce"},
			}})
			framework.Must(b.t, err)
			file := filepath.Join(*screenshots, fmt.Sprintf("%s.%s.%s.png", strings.ReplaceAll(name, "/", "-"), screen.name, theme))
			framework.Must(b.t, os.MkdirAll(*screenshots, 0o755))
			framework.Must(b.t, os.WriteFile(file, run(b, chromedp.FullScreenshot(100)), 0o644))
		}
	}
}
