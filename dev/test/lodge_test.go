package test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/test/framework"
)

func start(t *testing.T, dir string, args ...string) *framework.Child {
	t.Helper()
	child, err := framework.StartChild(dir, nil, args...)
	framework.Must(t, err)
	t.Cleanup(func() { child.Stop() })
	return child
}

// alone puts lodge-dev in a folder without its helper programs, as make install does.
func alone(t *testing.T) string {
	t.Helper()
	program, err := framework.LodgeDev()
	framework.Must(t, err)
	installed := filepath.Join(t.TempDir(), "lodge-dev")
	if os.Link(program, installed) != nil {
		framework.Must(t, exec.Command("cp", program, installed).Run())
	}
	return installed
}

func wantRefusal(t *testing.T, child *framework.Child, want string) {
	t.Helper()
	if code := child.Wait(); code != 1 || !strings.Contains(child.Output(), want) {
		t.Errorf("lodge-dev ended with %d and %q, want 1 and %q", code, child.Output(), want)
	}
}

// TestLife is one story, because each start takes seconds.
func TestLife(t *testing.T) {
	program := alone(t)
	project := t.TempDir()
	framework.Must(t, os.WriteFile(filepath.Join(project, "package.json"), []byte(`{"type": "module"}`), 0o600))
	dir := filepath.Join(project, "it's mine")
	first := framework.StartDev(t, program, dir, "--demo")
	checkOutput(t, first)
	checkEnv(t, first)
	checkConsole(t, first)
	wantRefusal(t, start(t, dir, "--port", strconv.Itoa(framework.ReserveDevPorts(t))), "is in use by another lodge-dev")

	// The namespace "default" is a tenant without the label.
	const ns = corev1.NamespaceDefault
	processes := newWitness(t)
	deployUploaded(t, first, ns, "stored")
	first.Deploy(t, ns, "steady", "echo steady", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	once, always := newPod(ns, corev1.RestartPolicyNever, shell("main", processes.script()+"wait")), newPod(ns, corev1.RestartPolicyAlways, shell("main", processes.script()+"wait"))
	first.Create(t, once, always)
	first.AwaitBody(t, ns, "/stored", "stored")
	first.AwaitBody(t, ns, "/steady", "steady")
	awaitPhase(t, first.Cluster, once, corev1.PodRunning)
	awaitPhase(t, first.Cluster, always, corev1.PodRunning)
	processes.await(t, true)
	if got := first.Call(t, framework.Request{Internal: true, Path: "/fission-function/steady"}); got.Text() != "steady" {
		t.Errorf("the internal port answers %s", got)
	}

	checkNode(t, first, ns)

	framework.Must(t, first.Cmd.Process.Kill())
	first.Wait()
	processes.await(t, false)

	// On other ports, too, everything that was stored comes back.
	second := framework.StartDev(t, program, dir)
	awaitPhase(t, second.Cluster, once, corev1.PodFailed)
	awaitContainer(t, second.Cluster, always, func(s corev1.ContainerStatus) bool { return s.Ready && s.RestartCount == 1 })
	checkConsole(t, second)
	second.AwaitBody(t, ns, "/stored", "stored")
	second.AwaitBody(t, ns, "/steady", "steady")
	processes.await(t, true)

	framework.Must(t, second.Cmd.Process.Signal(syscall.SIGINT))
	if code := second.Wait(); code != 0 {
		t.Errorf("Ctrl-C gave exit code %d:\n%s", code, second.Output())
	}
	processes.await(t, false)
}

func checkOutput(t *testing.T, d framework.Dev) {
	t.Helper()
	framework.Eventually(t, func() error {
		for _, want := range []string{"not isolated", "PASS=5 FAIL=0", "curl ", "ms, on a shared spare"} {
			if !strings.Contains(d.Output(), want) {
				return fmt.Errorf("the output lacks %q:\n%s", want, d.Output())
			}
		}
		return nil
	})
	var triggers fissionv1.HTTPTriggerList
	framework.Must(t, d.Client.List(t.Context(), &triggers))
	if len(triggers.Items) != 1 {
		t.Fatalf("the demo left %d triggers, want 1", len(triggers.Items))
	}
	d.AwaitBody(t, "layer1", triggers.Items[0].Spec.RelativeURL, "hello from layer1")
	if log, err := os.ReadFile(filepath.Join(d.Dir, "lodge.log")); err != nil || !strings.Contains(string(log), "component=executor") {
		t.Errorf("lodge.log has nothing from the executor: %v", err)
	}
}

func checkEnv(t *testing.T, d framework.Dev) {
	t.Helper()
	const script = `. "$1" && sh -c 'echo "$KUBECONFIG $FISSION_NAMESPACE $FISSION_ROUTER_URL $FISSION_STORAGESVC_URL $LODGE_GATEWAY_URL"'`
	got, err := exec.Command("sh", "-c", script, "sh", filepath.Join(d.Dir, "env")).CombinedOutput()
	tenant := framework.TenantOf(corev1.NamespaceDefault)
	d.Cluster.AwaitReady(t, tenant)
	if want := fmt.Sprintln(d.Kubeconfig, "fission", d.InternalURLs[0], d.StorageURL, tenant.Status.GatewayURL); err != nil || string(got) != want {
		t.Errorf("env gives %q and %v, want %q", got, err, want)
	}
}

// checkNode runs CommonJS code, whatever the project around the folder uses.
func checkNode(t *testing.T, d framework.Dev, namespace string) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		return
	}
	d.Create(t,
		d.Environment(namespace, "node", func(env *fissionv1.Environment) { env.Spec.Runtime.Image = "node-env" }),
		framework.Package(namespace, "common", "node", `module.exports = async () => ({status: 200, body: "common"})`),
		framework.Function(namespace, "common", "node"),
		framework.HTTPTrigger(namespace, "common", "/common"))
	d.AwaitBody(t, namespace, "/common", "common")
}

// deployUploaded deploys a function that prints its name, from an archive in storage.
func deployUploaded(t *testing.T, d framework.Dev, namespace, name string) {
	t.Helper()
	answer := d.Call(t, framework.Request{BaseURL: d.StorageURL, Method: http.MethodPost, Path: "/v1/archive", Body: "echo " + name})
	var receipt struct{ URL string }
	if err := json.Unmarshal([]byte(answer.Body), &receipt); err != nil || receipt.URL == "" {
		t.Fatalf("the upload gave %s", answer)
	}
	d.Create(t,
		d.Environment(namespace, "binary"),
		framework.Package(namespace, name, "binary", "", func(p *fissionv1.Package) {
			p.Spec.Deployment = fissionv1.Archive{Type: fissionv1.ArchiveURL, URL: receipt.URL}
		}),
		framework.Function(namespace, name, "binary"),
		framework.HTTPTrigger(namespace, name, "/"+name))
}

func TestTakenPort(t *testing.T) {
	t.Parallel()
	first := framework.ReserveDevPorts(t)
	listener, err := net.Listen("tcp4", port.Address(first+2))
	framework.Must(t, err)
	defer listener.Close()
	wantRefusal(t, start(t, t.TempDir(), "--port", strconv.Itoa(first)), fmt.Sprintf("port %d, for storage, is in use", first+2))
}

func TestForeignState(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{"version": `holds state of version "99"`, "thesis": "was not made by lodge-dev"} {
		dir := t.TempDir()
		framework.Must(t, os.Mkdir(filepath.Join(dir, "state"), 0o700))
		framework.Must(t, os.WriteFile(filepath.Join(dir, "state", file), []byte("99\n"), 0o600))
		wantRefusal(t, start(t, dir, "--bare"), want)
	}
}
