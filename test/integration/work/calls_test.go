package work_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/test/framework"
)

// jobOwner runs the command line with the role lodge-developer in one tenant.
type jobOwner struct {
	t                  *testing.T
	c                  *framework.Cluster
	tenant, kubeconfig string
}

func newJobOwner(t *testing.T, c *framework.Cluster, tenant string) jobOwner {
	return jobOwner{t, c, tenant, framework.WriteKubeconfig(t, c.User(t, tenant, "lodge-developer"), tenant)}
}

func (o jobOwner) try(args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	root := cli.New(func(name string) string { return map[string]string{"KUBECONFIG": o.kubeconfig}[name] })
	root.SetArgs(args)
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	if cli.Execute(o.t.Context(), root) != 0 {
		return "", fmt.Errorf("lodge %q: %s%s", args, &stdout, &stderr)
	}
	return strings.TrimSpace(stdout.String()), nil
}

// lodge repeats a command until it prints all of texts, since each server's cache may be behind.
func (o jobOwner) lodge(command string, texts ...string) (out string) {
	o.t.Helper()
	framework.Eventually(o.t, func() (err error) {
		out, err = o.try(strings.Fields(command)...)
		for _, text := range texts {
			if err == nil && !strings.Contains(out, text) {
				err = fmt.Errorf("lodge %s prints no %q:\n%s", command, text, out)
			}
		}
		return err
	})
	return out
}

func (o jobOwner) refused(command, reason string) {
	o.t.Helper()
	framework.Eventually(o.t, func() error {
		if out, err := o.try(strings.Fields(command)...); err == nil || !strings.Contains(err.Error(), reason) {
			return fmt.Errorf("want %s, got %q and %w", reason, out, err)
		}
		return nil
	})
}

// post returns the id of the call that a route has stored.
func (o jobOwner) post(path string) string {
	o.t.Helper()
	return o.c.AwaitResponse(o.t, framework.Request{Tenant: o.tenant, Method: http.MethodPost, Path: path}, wantCallStatus(http.StatusAccepted)).Header.Get(headers.InvocationID)
}

func wantCallStatus(status int) func(framework.Response) error {
	return func(r framework.Response) error {
		if r.Status != status {
			return fmt.Errorf("want %d", status)
		}
		return nil
	}
}

const jobCode = `module.exports = async ({request: r}) => ({status: 200, body: "done " + (r.headers["x-lodge-timer-slot"] ?? "")})`

func TestJobExample(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	o := newJobOwner(t, c, c.Tenant(t))
	o.lodge("deploy ../../../examples/job")
	good, bad := o.post("/invoices/7"), o.post("/invoices/%C2%9Bnone")
	o.lodge("calls show "+good, "succeeded", "3 of 5", "sent the invoice for order 7")
	if out := o.lodge("calls show "+bad, "dead", "1 of 5", "there is no order"); strings.Contains(out, "\u009b") {
		t.Errorf("a control character is printed: %q", out)
	}
	alert := o.lodge("calls list alert --state succeeded", "1/3")
	o.lodge("calls show "+strings.Fields(strings.Split(alert, "\n")[1])[0], "call "+bad+" failed: Http4xx")
	o.lodge("doctor "+o.tenant, "DeadLetters")
	o.lodge("calls redrive "+o.lodge("calls list --state dead -o name", bad), bad)
	o.refused("calls redrive "+good, lodgev1.ReasonWrongCallState)
}

func TestDeployKeepsHowCallsAreStored(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	o := newJobOwner(t, c, c.Tenant(t))
	const deploy = "deploy ../../../examples/job/invoice.js "
	o.refused(deploy+"--attempts 101", "from 1 to 100")
	o.lodge(deploy + "--route-mode async --attempts 7 --max-age 90m --on-failure nobody --schedule @yearly --schedule-mode async")
	o.lodge(deploy + "--route /other --schedule @monthly --on-success topic/done")
	framework.Await(t, c, &fissionv1.TimeTrigger{ObjectMeta: framework.Meta(o.tenant, "invoice")}, func(timer *fissionv1.TimeTrigger) error {
		if timer.Spec.Cron != "@monthly" || timer.Spec.InvocationMode != fissionv1.InvokeAsync {
			return fmt.Errorf("the timer is %+v", timer.Spec)
		}
		return nil
	})
	o.lodge("calls show "+o.post("/other"), "of 7")
	o.lodge("doctor "+o.tenant, "DestinationNotFound", "nobody")
}

func TestCallsAreTheirTenantsAlone(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	o, other := newJobOwner(t, c, c.Tenant(t)), newJobOwner(t, c, c.Tenant(t))
	c.DeployOn(t, "node", o.tenant, "job", jobCode)
	const invoke = "invoke job --async --delay 1h --dedup-key k"
	id := o.lodge(invoke)
	o.lodge(invoke, id)

	for _, verb := range []string{"show", "cancel", "redrive"} {
		other.refused("calls "+verb+" "+id, lodgev1.ReasonCallNotFound)
	}
	if out := other.lodge("calls list -o json"); out != "[]" {
		t.Errorf("another tenant lists %s", out)
	}
	path := delivery.TenantPath(o.tenant) + "/calls/" + id
	c.AwaitResponse(t, framework.Request{Tenant: o.tenant, Path: path}, wantCallStatus(http.StatusNotFound))
	c.AwaitResponse(t, framework.Request{BaseURL: c.GatewayURL, Path: path}, wantCallStatus(http.StatusUnauthorized))
	c.AwaitResponse(t, framework.Request{Internal: true, Path: path, Header: http.Header{"Origin": {"https://page.test"}}}, wantCallStatus(http.StatusForbidden))
	c.AwaitResponse(t, framework.Request{Internal: true, Path: path}, wantCallStatus(http.StatusOK))
	o.lodge("calls show "+id, "queued")
	o.lodge("calls cancel "+id, "cancelled")
}

func TestSuspendedTenantsCallsWait(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	o := newJobOwner(t, c, c.Tenant(t))
	c.DeployOn(t, "node", o.tenant, "job", jobCode)
	id := o.lodge("invoke job --async --delay 1h")
	framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", o.tenant)}, func(ns *corev1.Namespace) {
		metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.Suspended, "true")
	})
	o.lodge("calls show "+id, "queued", lodgev1.ReasonSuspended, "0 of 3")
	o.refused("invoke job --async --delay 1h", lodgev1.ReasonSuspended)
}

func TestNamesakeSeesNoCalls(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	o := newJobOwner(t, c, c.Tenant(t))
	c.DeployOn(t, "node", o.tenant, "job", jobCode)
	id := o.lodge("invoke job --async --delay 1h")
	namespace := &corev1.Namespace{ObjectMeta: framework.Meta("", o.tenant)}
	c.Delete(t, namespace)
	c.AwaitGone(t, namespace)
	o = newJobOwner(t, c, c.Tenant(t, func(ns *corev1.Namespace) { ns.Name = o.tenant }))
	o.refused("calls show "+id, lodgev1.ReasonCallNotFound)
}

// It stops storage and the executors, and so runs alone.
func TestTimerAndCallsWhileStorageIsStopped(t *testing.T) {
	c := framework.Shared(t)
	o := newJobOwner(t, c, c.Tenant(t))
	c.DeployOn(t, "node", o.tenant, "job", jobCode)
	timer := &fissionv1.TimeTrigger{ObjectMeta: framework.Meta(o.tenant, "tick"), Spec: fissionv1.TimeTriggerSpec{
		Cron: "* * * * * *", InvocationMode: fissionv1.InvokeAsync, FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "job"},
	}}
	awaitResult := func(reason string) *fissionv1.Delivery {
		return framework.Await(t, c, timer, func(timer *fissionv1.TimeTrigger) error {
			if last := timer.Status.LastResult; last == nil || last.Reason != reason {
				return fmt.Errorf("the last result is %+v, want %s", last, reason)
			}
			return nil
		}).Status.LastResult.DeepCopy()
	}
	c.Create(t, timer)
	o.lodge("calls show "+awaitResult(lodgev1.ReasonCallStored).CallID, "succeeded")

	t.Cleanup(func() {
		if t.Failed() {
			c.Lodge.Restart(t, c.Lodge.Storage)
		}
	})
	c.Lodge.Storage.Stop()
	o.refused("invoke job --async", "status 503")
	o.lodge("invoke job", "done")
	missed := awaitResult(lodgev1.ReasonStorageFailed).Time
	for _, executor := range c.Lodge.Executors {
		c.Lodge.Restart(t, executor)
	}
	c.Lodge.Restart(t, c.Lodge.Storage)
	framework.Eventually(t, func() error {
		if last := awaitResult(lodgev1.ReasonCallStored); !last.Time.After(missed.Time) {
			return fmt.Errorf("the timer is at %v", last.Time)
		}
		return nil
	})
	c.Delete(t, timer)

	slots := map[int64]bool{}
	var first, last int64
	for _, id := range strings.Fields(o.lodge("calls list -o name --limit 1000")) {
		var call delivery.Call
		answer := c.AwaitResponse(t, framework.Request{Internal: true, Path: delivery.TenantPath(o.tenant) + "/calls/" + id}, wantCallStatus(http.StatusOK))
		framework.Must(t, json.Unmarshal([]byte(answer.Body), &call))
		var slot metav1.Time
		framework.Must(t, slot.UnmarshalQueryParameter(call.Request.Header.Get(lodgev1.HeaderTimerSlot)))
		if slots[slot.Unix()] {
			t.Errorf("the slot %v was stored twice", slot)
		}
		if len(slots) == 0 {
			first = slot.Unix()
		}
		slots[slot.Unix()], first, last = true, min(first, slot.Unix()), max(last, slot.Unix())
	}
	if int64(len(slots)) != last-first+1 || !slots[missed.Unix()] {
		t.Errorf("%d slots were stored of those from %d to %d", len(slots), first, last)
	}
}
