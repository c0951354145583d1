package browser_test

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
	"lodge.dev/lodge/test/sample"
)

// greeter says what it is sent, in its answer and in its log. It fails while BROKEN is set.
const greeter = `module.exports = async function (context) {
  const said = String(context.request.query.say ?? "");
  console.log("heard " + said);
  if (process.env.BROKEN) return { status: 500, body: "broken" };
  return { status: 200, headers: { "Content-Type": "text/html" }, body: "Bye " + (process.env.WHO ?? "nobody") + said };
};
`

// customer is one who has only a browser. Each step of its day goes on from the one before.
type customer struct {
	*browser
	platform
	tenant string
}

func TestCustomersDay(t *testing.T) {
	p := startPlatform(t)
	c := customer{newBrowser(t, p.PagesURL()), p, p.Tenant(t)}
	c.signIn("lodge_wrong")
	c.until(`document.querySelector("[role=alert]")`)
	c.signIn(p.Token(t, c.tenant, manage.Deploy))
	if cookies := c.eval("document.cookie"); cookies != "" {
		t.Errorf("script can read %s", cookies)
	}

	for _, step := range []struct {
		name string
		take func(customer)
	}{
		{"deploy", customer.deploysAndEdits}, {"variables", customer.setsVariables}, {"hostile text", customer.readsHostileText},
		{"rollback", customer.rollsBack}, {"triggers", customer.addsTriggers}, {"dead letter", customer.redrives},
		{"upload", customer.uploads}, {"domain", customer.addsDomain}, {"usage", customer.readsUsage},
		{"every page", customer.looksAround}, {"delete", customer.deletes}, {"tokens", customer.sharesAndRevokes},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.take(customer{&browser{t, c.ctx, c.origin}, p, c.tenant}) }) {
			return
		}
	}
}

func (c customer) looksAround() {
	c.visit("/calls")
	call := c.eval(firstCall)
	for _, path := range sample.CustomerPages(c.tenant, "hello", call) {
		c.open(path)
		c.lacks("could not be")
		// Logs have what the runtime prints, such as the paths of its files.
		if word := c.eval(`document.body.innerText.match(/kubernetes|kubectl|namespace|\bpods?\b/i) ?? ""`); word != "" && !strings.HasSuffix(path, "/logs") {
			c.t.Errorf("%s speaks of %q", path, word)
		}
		c.inspect("real" + strings.NewReplacer(c.tenant, "tenant", call, "call").Replace(path))
	}
}

func (c customer) visit(path string) { c.open("/t/" + c.tenant + path) }

func (c customer) deploysAndEdits() {
	c.follow("Get started")
	c.eval(`document.querySelector("[name=starter][value=node]").click()`)
	c.fill("starter", "name", "hello")
	c.follow("Deploy starter")
	c.sees("Deployed hello", "Ready", "/hello")
	c.AwaitBody(c.t, c.tenant, "/hello", "Hello, world!")

	c.follow("Code")
	c.fill("edit", "text", "module.exports = (")
	c.follow("Deploy")
	c.sees("That did not work")
	c.inspect("real/failed-deploy")
	if kept := c.eval(fieldOf+".value", "edit", "text"); kept != "module.exports = (" {
		c.t.Errorf("the editor has %q", kept)
	}
	c.fill("edit", "text", greeter)
	c.follow("Deploy")
	c.sees("Deployed hello")
	c.AwaitBody(c.t, c.tenant, "/hello", "Bye nobody")
	if code := c.download("Download"); code != greeter {
		c.t.Errorf("downloaded %q", code)
	}
}

// download returns what a link leads to, which must be a file to be saved.
func (b *browser) download(label string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string](script(`fetch([...document.links].find(a => a.innerText == %s))
		.then(answer => answer.headers.get("Content-Disposition").startsWith("attachment") && answer.text())`, label), chromedp.EvalAwaitPromise))
}

func (c customer) setsVariables() {
	c.follow("Secrets")
	c.fill("set", "name", "people", "key", "WHO", "value", "hunter22")
	c.follow("Store")
	c.sees("Stored WHO in people")
	c.lacks("hunter22")

	c.visit("/functions/hello/variables")
	c.fill("link", "name", "WHO")
	c.follow("Use secret")
	c.sees("From the secret people")
	c.AwaitBody(c.t, c.tenant, "/hello", "Bye hunter22")

	c.follow("Secrets")
	c.confirm("Delete people", "Delete")
	c.sees("That did not work", "hello")
}

func (c customer) readsHostileText() {
	const markup, shown = "<img src=x onerror=alert(1)>", `<img src=x onerror=alert(1)>\u202e`
	c.visit("/functions/hello/call")
	c.fill("call", "path", "/?say="+c.eval(`encodeURIComponent(%s)`, markup+"\u202e"))
	c.follow("Send")
	c.sees("200 OK", "Bye hunter22"+shown)
	c.inspect("real/answer")

	c.follow("Logs")
	c.enter("[name=search]", "HEARD <img")
	c.follow("Search")
	c.reloadsUntil("heard " + shown)
	c.lacks("heard \n")
	c.inspect("real/found")

	c.visit("/functions/hello/logs")
	c.follow("Live")
	c.awaits("heard " + shown)
	c.Get(c.t, c.tenant, "/hello?say=just-now")
	c.awaits("heard just-now")
	c.inspect("real/live")
}

func (c customer) rollsBack() {
	c.visit("/functions/hello/releases")
	serving := c.eval(`document.querySelector("tr:has(.badge) strong").innerText`)
	c.confirm("Roll back "+c.eval(`document.querySelector("tbody tr:last-child strong").innerText`), "Roll back")
	c.sees("Rolled back to")
	c.AwaitBody(c.t, c.tenant, "/hello", "Hello, world!")
	c.confirm("Roll back "+serving, "Roll back")
	c.AwaitBody(c.t, c.tenant, "/hello", "Bye hunter22")
}

func (c customer) addsTriggers() {
	c.follow("Triggers")
	c.click("Add a route")
	c.fill("route", "path", "/greet/{name}", "methods", "get, post")
	c.follow("Add route")
	c.AwaitBody(c.t, c.tenant, "/greet/you", "Bye hunter22")

	c.click("Add a schedule")
	c.fill("schedule", "cron", "at dawn")
	c.follow("Add schedule")
	c.sees("That did not work")
	c.fill("schedule", "cron", "0 3 1 1 *")
	c.follow("Add schedule")
	c.sees("Added the schedule", "0 3 1 1 *")
}

const firstCall = `document.querySelector("#calls code").innerText`

func (c customer) redrives() {
	c.follow("Variables")
	c.fill("set", "name", "BROKEN", "value", "yes")
	c.follow("Set variable")
	c.follow("Call")
	c.click("Queue the call, and do not wait for its answer")
	c.follow("Send")
	c.sees("202 Accepted")
	c.follow("Follow it under Queued calls")
	c.awaits("Redrive")
	call := c.eval(firstCall)
	c.follow("Overview")
	c.sees("Needs attention", "To mend it")
	c.inspect("real/attention")

	c.visit("/functions/hello/variables")
	c.confirm("Remove BROKEN", "Remove")
	c.follow("Queued calls")
	c.follow("Dead")
	c.follow("Redrive")
	c.visit("/calls/" + call)
	c.awaits("Succeeded")
	c.sees("Bye hunter22")
}

func (c customer) uploads() {
	upload := func(files map[string]string) {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for name, text := range files {
			entry, _ := archive.Create(name) // a buffer takes all
			_, _ = io.WriteString(entry, text)
		}
		path := filepath.Join(c.t.TempDir(), "My project.zip")
		framework.Must(c.t, archive.Close())
		framework.Must(c.t, os.WriteFile(path, data.Bytes(), 0o600))
		run(c.browser, chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}))
		c.follow("Upload and deploy")
	}
	project := map[string]string{"index.js": `const body = require("./words"); module.exports = async () => ({ status: 200, body });`, "words.js": `module.exports = "zipped";`}
	c.visit("/new")
	c.fill("upload", "name", "hello")
	upload(project)
	c.sees("called hello already")
	c.fill("upload", "name", "zipped")
	upload(map[string]string{"index.js": project["index.js"]})
	c.sees("That did not work")
	upload(project)
	c.sees("Deployed zipped")
	c.AwaitBody(c.t, c.tenant, "/zipped", "zipped")
	c.follow("Code")
	c.sees("cannot be edited here")
}

func (c customer) addsDomain() {
	host := c.tenant + ".example.org"
	c.follow("Domains")
	c.fill("add", "host", host)
	c.follow("Add domain")
	c.sees("Pending", "TXT")
	c.inspect("real/claim")
	const record = `[...document.querySelectorAll("tbody tr")].find(row => row.innerText.startsWith("TXT")).querySelectorAll("code")`
	c.dns.Set(c.t, "TXT", c.eval(record+"[0].innerText"), c.eval(record+"[1].innerText"))
	c.follow("Check now")
	c.awaits("Granted")
	c.AwaitResponse(c.t, framework.Request{Host: host, Path: "/zipped"}, func(r framework.Response) error { return wantText(r.Text(), "zipped") })
}

func (c customer) readsUsage() {
	c.follow("Usage")
	c.reloadsUntil("hello")
	c.sees("Limits", "Functions")
	framework.Must(c.t, wantText(c.download("Download CSV"), ",hello,"))
	c.follow("Audit log")
	c.sees("Deploy code", "Rollback", "Add domain")
	c.lacks("hunter22")
}

func (c customer) deletes() {
	c.visit("/functions/zipped/settings")
	c.click("Delete function")
	c.enter("[name=confirm]", "zipped")
	c.follow("Delete function")
	c.sees("Deleted zipped")
	c.AwaitStatus(c.t, c.tenant, "/zipped", http.StatusNotFound)
	c.visit("/functions/zipped")
	c.sees("Not found")
	c.inspect("real/not-found")
}

func (c customer) sharesAndRevokes() {
	c.follow("Tokens")
	c.fill("create", "name", "colleague", "role", "view")
	c.follow("Create token")
	colleague := newBrowser(c.t, c.origin)
	colleague.signIn(c.eval(`document.querySelector("#issued code").innerText`))
	colleague.sees("hello", "Role: view")
	colleague.lacks("New function")

	c.confirm("Revoke colleague", "Revoke")
	colleague.reloadsUntil("Sign in to Lodge")
	c.follow("Sign out")
	c.sees("You have signed out")
	c.visit("")
	c.sees("Sign in to Lodge")
}
