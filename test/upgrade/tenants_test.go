//go:build e2e

package upgrade_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

const (
	// cliTenant has what the CLI deploys, and a custom domain.
	cliTenant    = "acme"
	customDomain = "www.acme.example"
	// exampleTenant has the release's examples.
	exampleTenant = "examples"
	// billedTenant is suspended, so that its usage stands still.
	billedTenant = "billed"
	billedCalls  = 5
)

// writeProjects returns a file or folder to deploy for each way in which code is stored.
func writeProjects(t *testing.T) map[string]string {
	ballast := make([]byte, 2*fissionv1.MaxLiteralBytes)
	rand.Read(ballast)
	dir := t.TempDir()
	framework.Must(t, os.CopyFS(dir, fstest.MapFS{
		"inline.js": {Data: []byte(`module.exports = async () => ({ status: 200, body: "inline" })`)},

		"uploaded/ballast": {Data: ballast},
		"uploaded/index.js": {Data: []byte(`const ballast = require("fs").readFileSync(__dirname + "/ballast");
			module.exports = async () => ({ status: 200, body: require("crypto").createHash("sha256").update(ballast).digest("hex") })`)},

		// No two builds give the same answer.
		"built/build.sh": {Data: []byte("od -An -N8 -tx8 /dev/urandom >stamp\n")},
		"built/main.sh":  {Data: []byte(`cat "$(dirname "$0")/stamp"` + "\n")},
	}))
	return map[string]string{
		"inline": filepath.Join(dir, "inline.js"), "uploaded": filepath.Join(dir, "uploaded"), "built": filepath.Join(dir, "built"),
	}
}

func (l lodge) deployAll(t *testing.T, projects map[string]string) {
	for _, project := range projects {
		l.run(t, "deploy", project, "-n", cliTenant, "--secret", "db")
	}
}

// fill stores objects of every kind, archives and usage.
func (l lodge) fill(t *testing.T, projects map[string]string) {
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", "paid")}
	plan.Spec.Limits.Pods, plan.Spec.Limits.Spares = new(int32(20)), new(int32(1))
	plan.Spec.Resources.DefaultLimits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("256Mi")}
	l.Create(t, plan)

	l.run(t, "tenant", "add", cliTenant, "--plan", plan.Name, "--host", customDomain)
	l.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(cliTenant, "db"), StringData: map[string]string{"password": "secret"}})
	l.deployAll(t, projects)
	l.Deploy(t, cliTenant, "steady", "echo steady", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	l.Create(t, &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(cliTenant, "orders"), Spec: fissionv1.MessageQueueTriggerSpec{
		Topic: "orders", FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "inline"},
	}})
	l.Create(t, storedQueue())

	l.run(t, "tenant", "add", exampleTenant)
	examples, err := filepath.Glob(filepath.Join(l.programs, "examples", "*", "manifests.yaml"))
	framework.Must(t, err)
	for _, example := range examples {
		manifests, err := os.ReadFile(example)
		framework.Must(t, err)
		for _, obj := range decode(t, manifests) {
			obj.SetNamespace(exampleTenant)
			framework.Must(t, client.IgnoreAlreadyExists(l.Client.Create(t.Context(), obj)))
		}
	}

	l.run(t, "tenant", "add", billedTenant, "--plan", plan.Name)
	l.run(t, "deploy", projects["inline"], "-n", billedTenant)
	l.callBilled(t)
	l.run(t, "tenant", "suspend", billedTenant)
	framework.Eventually(t, func() error {
		var pods corev1.PodList
		err := l.Client.List(t.Context(), &pods, client.InNamespace(billedTenant))
		if len(pods.Items) > 0 {
			return errors.New("the suspended tenant still has pods")
		}
		return err
	})
	// The canary takes its first step, and then waits for calls.
	framework.Await(t, l.Cluster, framework.HTTPTrigger(exampleTenant, "shop", ""), func(route *fissionv1.HTTPTrigger) error {
		if route.Spec.FunctionReference.FunctionWeights["shop-v2"] == 0 {
			return errors.New("the rollout has not begun")
		}
		return nil
	})
}

func storedQueue() *fissionv1.MessageQueueTrigger {
	return &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(cliTenant, "refunds"), Spec: fissionv1.MessageQueueTriggerSpec{
		MessageQueueType: fissionv1.QueueBuiltIn, Topic: "refunds",
		FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "inline"},
	}}
}

func (l lodge) checkConsent(t *testing.T) {
	queue := storedQueue()
	l.AwaitNotReady(t, queue, lodgev1.ReasonAwaitsConsent)
	framework.Update(t, l.Cluster, queue, func(queue *fissionv1.MessageQueueTrigger) {
		queue.Annotations = map[string]string{lodgev1.AnnotationConsume: "true"}
	})
	l.AwaitReady(t, queue)
}

func (l lodge) callBilled(t *testing.T) {
	request := framework.Request{Tenant: billedTenant, Method: http.MethodPost, Path: "/inline", Body: "abc"}
	// The first call is repeated only while it is refused at the door, where it does not count.
	for range billedCalls {
		l.AwaitResponse(t, request, answered)
	}
}

func answered(r framework.Response) error {
	if r.Status != http.StatusOK || r.Text() == "" {
		return errors.New("want 200 with a body")
	}
	return nil
}

// callAll returns the answers of functions of each executor type and each kind of archive.
func (l lodge) callAll(t *testing.T) map[string]string {
	answers := map[string]string{}
	for _, request := range []framework.Request{
		{Tenant: cliTenant, Path: "/inline"},
		{Tenant: cliTenant, Path: "/uploaded"},
		{Tenant: cliTenant, Path: "/built"},
		{Tenant: cliTenant, Path: "/steady"},
		{Host: customDomain, Path: "/inline"},
		{Tenant: exampleTenant, Path: "/motto"},
		{Tenant: exampleTenant, Path: "/welcome"},
		{Tenant: exampleTenant, Path: "/count", Method: http.MethodPost, Body: "three short words"},
	} {
		answers[request.Host+request.Path] = l.AwaitResponse(t, request, answered).Text()
	}
	return answers
}

// checkTriggers has the examples' timer and watch fire, and their canary finish the rollout that the release began.
func (l lodge) checkTriggers(t *testing.T) {
	began := time.Now().Truncate(time.Second)
	succeeded := func(result *fissionv1.Delivery) error {
		if result == nil || result.Reason != lodgev1.ReasonSucceeded || result.Time.Time.Before(began) {
			return fmt.Errorf("the last result is %+v", result)
		}
		return nil
	}
	service := &corev1.Service{ObjectMeta: framework.Meta(exampleTenant, "demo"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	service.Labels = map[string]string{"app": "demo"}
	l.Create(t, service)

	framework.Await(t, l.Cluster, &fissionv1.CanaryConfig{ObjectMeta: framework.Meta(exampleTenant, "shop")}, func(canary *fissionv1.CanaryConfig) error {
		if answer := l.Get(t, exampleTenant, "/shop"); canary.Status.Status != fissionv1.CanarySucceeded {
			return fmt.Errorf("is %s, and its route answers %s", canary.Status.Status, answer)
		}
		return nil
	})
	framework.Await(t, l.Cluster, &fissionv1.TimeTrigger{ObjectMeta: framework.Meta(exampleTenant, "tick")}, func(timer *fissionv1.TimeTrigger) error {
		return succeeded(timer.Status.LastResult)
	})
	framework.Await(t, l.Cluster, &fissionv1.KubernetesWatchTrigger{ObjectMeta: framework.Meta(exampleTenant, "services")}, func(watch *fissionv1.KubernetesWatchTrigger) error {
		return succeeded(watch.Status.LastResult)
	})
}
