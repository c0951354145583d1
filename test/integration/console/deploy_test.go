package console_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

func deploySave(t *testing.T, dir string, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		name := filepath.Join(dir, pairs[i])
		framework.Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		framework.Must(t, os.WriteFile(name+"~", []byte(pairs[i+1]), 0o644))
		framework.Must(t, os.Rename(name+"~", name))
	}
}

func (u codeUser) env() map[string]string {
	return map[string]string{manage.EnvURL: u.api.URL, manage.EnvToken: u.api.Token}
}

// deployText may be read while it is written.
type deployText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (d *deployText) Write(data []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.text.Write(data)
}

func (d *deployText) String() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.text.String()
}

// deployInBackground returns the output of a command as it comes, and its Ctrl-C, which returns the exit status.
func deployInBackground(t *testing.T, env map[string]string, args ...string) (output *deployText, interrupt func() int) {
	ctx, cancel := context.WithCancel(t.Context())
	output, exit, home := &deployText{}, make(chan int, 1), t.TempDir()
	go func() { exit <- streamLodge(ctx, home, env, strings.NewReader(""), output, output, args...) }()
	interrupt = sync.OnceValue(func() int { cancel(); return <-exit })
	t.Cleanup(func() { interrupt() })
	return output, interrupt
}

func (d *deployText) await(t *testing.T, text string) {
	t.Helper()
	framework.Eventually(t, func() error {
		if all := d.String(); !strings.Contains(all, text) {
			return fmt.Errorf("want %q in:\n%s", text, all)
		}
		return nil
	})
}

var (
	// deployNoise depends on timing, such as which of the two tenants has a path first, or on the width of a table.
	deployNoise = regexp.MustCompile(`(?m)^(loading|building: .*|waiting: .*|note: on the shared host.*)\n|after [0-9.]+ ?m?s| +`)
	// deployPod is in the messages of builds and loads.
	deployPod = regexp.MustCompile(`pod "?[-a-z0-9]+"?`)
)

// TestDeployIsTheSameWithAToken makes each deploy in two tenants, with a kubeconfig and with a token.
func TestDeployIsTheSameWithAToken(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	u, dir := newCodeUser(t), t.TempDir()
	twin := u.c.Tenant(t)
	envs := map[string]map[string]string{
		u.tenant: u.env(),
		twin:     {"KUBECONFIG": framework.WriteKubeconfig(t, u.c.User(t, twin, "lodge-developer"), twin), "LODGE_GATEWAY_URL": u.c.GatewayURL},
	}
	both := func(wantExit int, want, line string) {
		t.Helper()
		var (
			running sync.WaitGroup
			outputs sync.Map
		)
		for tenant, env := range envs {
			running.Go(func() {
				stdout, stderr, exit := runLodge(t, env, "", strings.Fields(strings.ReplaceAll(line, "@/", dir+"/"))...)
				all := fmt.Sprintf("%s---\n%sexit %d", stdout, stderr, exit)
				if exit != wantExit || !strings.Contains(all, want) {
					t.Errorf("lodge %s in %s: want exit %d and %q in:\n%s", line, tenant, wantExit, want, all)
				}
				// A token's user is told of no namespace, and needs no -n.
				all = strings.NewReplacer(`namespace "`, `tenant "`, " -n "+tenant, "", "doctor "+tenant, "doctor", tenant, "TENANT").Replace(all)
				outputs.Store(tenant, deployNoise.ReplaceAllString(deployPod.ReplaceAllString(all, "pod"), ""))
			})
		}
		running.Wait()
		direct, _ := outputs.Load(twin)
		remote, _ := outputs.Load(u.tenant)
		if diff := cmp.Diff(direct, remote); diff != "" {
			t.Errorf("lodge %s (-kubeconfig +token):\n%s", line, diff)
		}
	}

	deploySave(t, dir, "hello.sh", "echo hello $WHO", "prod.env", "\ufeffPORT=1\r\nWHO=you\r\n")
	flags := " --var-file @/prod.env --route /hi/{id} --method get --cors * --schedule @hourly --call-timeout 20s --attempts 5 --max-age 1h --calls-per-pod 2"
	both(0, "function/hello created (dry run)", "deploy @/hello.sh --dry-run")
	both(0, "value: you", "deploy @/hello.sh --dry-run -o yaml"+flags)
	both(0, "PORT is left out", "deploy @/hello.sh"+flags)
	u.c.AwaitBody(t, u.tenant, "/hi/1", "hello you")
	both(0, "function/hello unchanged", "deploy @/hello.sh")
	both(0, `"functionTimeout": 20`, "deploy @/hello.sh --dry-run -o json --var WHO=me")
	both(0, "timetrigger/hello deleted", "deploy @/hello.sh --schedule= --unset-var WHO --force")
	both(0, "echo hello $WHO", "download hello -o -")

	both(1, "8Mi or more", "deploy @/hello.sh --memory 256")
	both(1, "lodge secret set", "deploy @/hello.sh --var-secret absent")
	both(1, "has no Environment", "deploy @/hello.sh --env absent")
	both(1, "choose another path", "deploy @/hello.sh --name other --route /hi/{id}")
	both(1, "--runtime", "deploy @/prod.env")

	deploySave(t, dir, "ts/index.ts", `import {w} from "./w"; export default async () => ({status: 200, body: w})`, "ts/w.ts", `export const w: string = "typed"`,
		"ts/ballast", codeBallast(), "ts/.gitignore", "w.ts")
	both(0, "uploading", "deploy @/ts")
	u.c.AwaitBody(t, u.tenant, "/ts", "typed")
	both(0, "package/ts unchanged", "deploy @/ts")
	both(0, "PK", "download ts -o -")
	deploySave(t, dir, "ts/w.ts", "export const = 1")
	both(1, "w.ts:1:", "deploy @/ts")

	deploySave(t, dir, "a/index.sh", "echo a", "b/index.sh", "echo b")
	both(0, "index is live", "deploy @/a/index.sh")
	both(1, "give one with --name", "deploy @/b/index.sh")

	deploySave(t, dir, "built.zip", codeZip("main.sh", "cat made", "build.sh", "echo built > made"))
	both(0, "built is live", "deploy @/built.zip")
	deploySave(t, dir, "built.zip", codeZip("main.sh", "cat made", "build.sh", "echo no compiler here; exit 1"))
	both(1, "| no compiler here", "deploy @/built.zip")

	deploySave(t, dir, "web/serve.js", `require("http").createServer((q, r) => r.end("served")).listen(process.env.PORT)`, "web/other.js", "", "web/run", "#!/bin/sh\nexec node serve.js")
	framework.Must(t, os.Chmod(filepath.Join(dir, "web/run"), 0o755))
	both(0, "web is live", "deploy @/web --runtime node --command ./run")
	both(0, "function/web unchanged", "deploy @/web")

	const head = "name: shop\nstages:\n  staging:\nfunctions:\n  api:\n    source: api.sh\n    routes: [/api]\n"
	deploySave(t, dir, "shop/api.sh", "echo api", "shop/job.sh", "echo job", "shop/lodge.yaml", head+"  job:\n    source: job.sh\n")
	both(0, "function/api-staging created (dry run)", "deploy @/shop --stage staging --dry-run")
	both(0, "job-staging", "deploy @/shop --stage staging")
	deploySave(t, dir, "shop/lodge.yaml", head)
	both(0, "left over", "deploy @/shop --stage staging --dry-run")
	both(0, "removed", "deploy @/shop --stage staging --prune")
	deploySave(t, dir, "shop/lodge.yaml", strings.Replace(head, "[/api]", "[/ts]", 1))
	both(1, "lodge.yaml:7: route /ts is taken", "deploy @/shop")
	deploySave(t, dir, "shop/lodge.yaml", head+"    variablesFromSecrets: [absent]\n")
	both(1, "lodge.yaml:5: api: SecretNotFound", "deploy @/shop")
	deploySave(t, dir, "shop/lodge.yaml", head, "shop/api.sh", "")
	both(1, "lodge.yaml:6: the source", "deploy @/shop")
}

func TestDeploySendsNothingThatIsLeftOut(t *testing.T) {
	t.Parallel()
	u, dir := newCodeUser(t), t.TempDir()
	console, _ := url.Parse(u.api.URL)
	var sent deployText
	tap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = sent.Write(body)
		if archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body))); err == nil {
			for _, file := range archive.File {
				_, _ = io.WriteString(&sent, "packed "+file.Name+"\n")
			}
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		httputil.NewSingleHostReverseProxy(console).ServeHTTP(w, r)
	}))
	defer tap.Close()
	u.api.URL = tap.URL
	deploySave(t, dir, "main.sh", "echo 1", ".env", "A=private", ".git/private", "x", "private.txt", "x", "prod.env", "A=private", ".lodgeignore", "private.txt",
		"lodge.yaml", "name: shop\nfunctions:\n  api:\nstages:\n  prod:\n    defaults:\n      variableFiles: [prod.env]\n")
	if _, stderr, exit := runLodge(t, u.env(), "", "deploy", dir); exit != 0 {
		t.Fatal(stderr)
	}
	if all := sent.String(); strings.Count(all, "packed ") != 1 || !strings.Contains(all, "packed main.sh") || strings.Contains(all, "private") {
		t.Errorf("it sent:\n%q", all)
	}
}

func TestDeployPreviewReadsNoValueBack(t *testing.T) {
	t.Parallel()
	u, dir := newCodeUser(t), t.TempDir()
	deploySave(t, dir, "app.sh", "echo 1")
	if _, stderr, exit := runLodge(t, u.env(), "", "deploy", dir+"/app.sh", "--var", "OLD=hunter22"); exit != 0 {
		t.Fatal(stderr)
	}
	framework.Update(t, u.c, u.c.Environment(u.tenant, "binary"), func(env *fissionv1.Environment) {
		env.Spec.Runtime.Container = &corev1.Container{Name: "binary", Env: []corev1.EnvVar{{Name: "NEW", Value: "hunter22"}}}
	})
	stdout, stderr, exit := runLodge(t, u.env(), "", "deploy", dir+"/app.sh", "--var", "NEW=fresh", "--dry-run", "-o", "yaml")
	if exit != 0 || strings.Contains(stdout+stderr, "hunter22") || strings.Count(stdout, "(hidden)") != 2 || !strings.Contains(stdout, "fresh") || !strings.Contains(stderr, "OLD") {
		t.Errorf("exit %d:\n%s\n%s", exit, stdout, stderr)
	}
}

func TestDeployThatIsCutShortIsPutBack(t *testing.T) {
	t.Parallel()
	u, dir := newCodeUser(t), t.TempDir()
	args := []string{"deploy", dir, "--name", "app"}
	deploySave(t, dir, "main.sh", "echo one")
	watching, stop := deployInBackground(t, u.env(), append(args, "--watch")...)
	watching.await(t, "Watching for changes")
	deploySave(t, dir, "main.sh", "echo two")
	watching.await(t, "as version app-v2")
	stop()

	deploySave(t, dir, "main.sh", "echo three", "build.sh", "sleep 600")
	output, interrupt := deployInBackground(t, u.env(), args...)
	output.await(t, "building")
	if exit := interrupt(); exit != 130 || !strings.Contains(output.String(), "app is put back as it was") {
		t.Errorf("after Ctrl-C, exit %d:\n%s", exit, output)
	}
	_, stderr, exit := runLodge(t, u.env(), "", append(args, "--timeout", "5s")...)
	if exit != 1 || !strings.Contains(stderr, "timed out") {
		t.Errorf("after a timeout, exit %d:\n%s", exit, stderr)
	}
	u.c.AwaitBody(t, u.tenant, "/app", "two")
	if source, err := manage.Call(t.Context(), u.api, manage.GetSource{InFunction: u.in("app")}); err != nil || source.Text != "echo two" {
		t.Errorf("the code is now %+v, %v", source, err)
	}
}

func TestDeployRefusesAMisshapenForm(t *testing.T) {
	t.Parallel()
	u := newCodeUser(t)
	const code = "echo 1"
	function := fmt.Sprintf(`{"name": "a", "code": {"language": "binary", "size": %d, "sha256": "%x"}}`, len(code), sha256.Sum256([]byte(code)))
	spec := `{"functions": [` + function + `]}`
	send := func(cut int, parts ...string) error {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		for i := 0; i < len(parts); i += 2 {
			framework.Must(t, form.WriteField(parts[i], parts[i+1]))
		}
		framework.Must(t, form.Close())
		body.Truncate(body.Len() - cut)
		return manage.Follow(t.Context(), u.api, manage.RunDeploy{
			InTenant: manage.InTenant{Tenant: u.tenant}, Upload: manage.Upload{Content: &body, ContentType: form.FormDataContentType()},
		}, func(manage.DeployEvent) {})
	}
	for want, parts := range map[string][]string{
		"first part":        {"code", code},
		"not JSON":          {"spec", "{"},
		"spec.forse":        {"spec", `{"functions": [], "forse": true}`},
		"exactly one":       {"spec", `{"functions": []}`},
		"twice":             {"spec", `{"project": {"name": "p"}, "functions": [` + function + "," + function + `]}`},
		"lacks the code":    {"spec", spec},
		"sha256 and size":   {"spec", spec, "code", "echo 2"},
		"come once":         {"spec", spec, "code", code, "code", code},
		"no runtime":        {"spec", strings.Replace(spec, "binary", "a/b", 1), "code", code},
		"lower-case letter": {"spec", strings.Replace(spec, `"a"`, `"A/b"`, 1), "code", code},
	} {
		codeRefused(t, send(0, parts...), http.StatusUnprocessableEntity, want)
	}
	codeRefused(t, send(20, "spec", spec, "code", code), http.StatusBadRequest, "not a whole form")
	framework.Must(t, send(0, "spec", spec, "code", code))
	u.c.AwaitBody(t, u.tenant, "/a", "1")
}
