package console_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

const invokeMirror = `module.exports = async ({request: {method, url, query, headers, body}}) => ({
	status: Number(query.status || 200),
	headers: {"X-Seen": method},
	body: query.size ? "x".repeat(query.size) : JSON.stringify(query.headers ? headers : {url, body, said: headers.authorization}),
})`

func TestInvokeWithAToken(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	u := newFunctionsUser(t)
	u.DeployOn(t, "node", u.tenant, "mirror", invokeMirror)
	u.DeployOn(t, "node", u.tenant, "unsound", "module.exports = (")
	u.AwaitStatus(t, u.tenant, "/mirror", http.StatusOK)

	u.same(`invoke mirror -i -X put --path /a%2Fb?c=d -d {"item":"tea"}`, "X-Seen: PUT")
	u.same("invoke mirror --path ?status=503", "the function answered 503 Service Unavailable")
	u.same("invoke mirror -i -X HEAD", "200 OK")
	u.lodge(0, "", "invoke mirror -H Authorization:mine", `"said":"mine"`)
	u.lodge(1, "", "invoke unsound", lodgev1.ReasonLoadFailed, "SyntaxError", "(status ")
	u.lodge(1, "", "invoke nobody", lodgev1.ReasonFunctionNotFound)
	u.lodge(1, "", "invoke mirror -H x-lodge-token:mine", "X-Lodge-Token is set by Lodge")
	u.lodge(1, strings.Repeat("x", manage.MaxInvocationBytes+1), "invoke mirror -d @-", "a call's body may have 6 MiB")
	if long := u.lodge(0, "", "invoke mirror --path ?size=7000000"); len(long) != 7_000_000 {
		t.Errorf("the command printed %d bytes", len(long))
	}

	call := func(path string) manage.Answer {
		return functionsCall(u, manage.Invoke{InFunction: u.in("mirror"), Body: manage.Invocation{Path: path}})
	}
	if failing := call("?status=401"); failing.Status != http.StatusUnauthorized || len(failing.Body) == 0 {
		t.Errorf("a failing answer is %+v", failing)
	}
	if long := call("?size=7000000"); !long.Truncated || len(long.Body) != manage.MaxInvocationBytes {
		t.Errorf("a long answer has %d bytes, truncated: %v", len(long.Body), long.Truncated)
	}
	seen := strings.ToLower(string(call("?headers=1").Body))
	if !strings.Contains(seen, "x-request-id") || strings.Contains(seen, "authorization") || strings.Contains(seen, "x-lodge-token") {
		t.Errorf("the function got these headers: %s", seen)
	}
}

func TestInvokePassesAStreamOnAsItArrives(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	u := newFunctionsUser(t)
	streaming := func(fn *fissionv1.Function) { fn.Spec.Streaming = &fissionv1.Streaming{} }
	u.AwaitReady(t,
		u.DeployOn(t, "node", u.tenant, "endless", `module.exports = ({response}) => { response.write("first\n") }`, streaming),
		u.DeployOn(t, "node", u.tenant, "cut", `module.exports = ({response}) => { response.write("half"); setTimeout(() => response.destroy(), 300) }`, streaming))
	u.await("invoke cut", "half")
	u.lodge(1, "", "invoke cut", "half", "the function's answer broke off")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	home, exit := t.TempDir(), make(chan int, 1)
	go func() {
		exit <- streamLodge(ctx, home, u.token, strings.NewReader(""), stdout, stdout, "invoke", "endless")
		stdout.Close()
	}()
	if line, err := bufio.NewReader(printed).ReadString('\n'); line != "first\n" {
		t.Errorf("the answer begins with %q, %v", line, err)
	}
	interrupt()
	if rest, _ := io.ReadAll(printed); <-exit != 130 {
		t.Errorf("Ctrl-C ends it otherwise than with 130: %s", rest)
	}
}

func TestInvokeQueuesCalls(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	u := newFunctionsUser(t)
	u.DeployOn(t, "node", u.tenant, "mirror", invokeMirror)
	u.AwaitStatus(t, u.tenant, "/mirror", http.StatusOK)
	queue := func(flags string) string { return strings.TrimSpace(u.lodge(0, "", "invoke mirror --async "+flags)) }
	done, dead, later := queue("-d [1]"), queue("--path ?status=400"), queue("--delay 1h --dedup-key once")
	if again := queue("--dedup-key once"); again != later {
		t.Errorf("one key gave the calls %s and %s", later, again)
	}
	u.same("calls show "+done, "succeeded")
	u.same("calls list --state dead -o name", dead)
	u.same("calls list mirror --limit 2", "These are the newest 2")
	u.same("calls list -o json", later)
	u.await("doctor", "DeadLetters")
	if summary := functionsCall(u, manage.GetQueue{InTenant: u.inTenant()}); summary.Queued != 1 || summary.Dead != 1 {
		t.Errorf("the queue has %+v", summary)
	}
	all, err := manage.All(t.Context(), u.api, &manage.ListCalls{InTenant: u.inTenant(), Paging: manage.Paging{Limit: 1}})
	if err != nil || len(all) != 3 {
		t.Errorf("the pages have %+v, %v", all, err)
	}

	u.lodge(1, "", "calls cancel summary "+later, "cancelled", `"summary" is not a call's id`)
	var redriven []delivery.Call
	framework.Must(t, json.Unmarshal([]byte(u.lodge(0, "", "calls redrive -o json "+dead)), &redriven))
	if len(redriven) != 1 || redriven[0].State == delivery.Dead {
		t.Errorf("the redrive gave %+v", redriven)
	}
	u.lodge(1, "", "calls list --state done", "state")
}

func TestInvokePublishesToTopics(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.same("topic list", "No topic has an event")
	u.lodge(0, "", `topic publish orders -d {"item":"tea"}`, "event 1 published to orders")
	u.lodge(0, "\x00\xff", "topic publish orders -d @- --content-type image/png", "event 2 published")
	u.same("topic list", "orders")
	u.same("topic peek orders", `{"item":"tea"}`)
	u.same("topic peek orders --limit 1 -o json", `"payload": "AP8="`)
	u.same("topic peek orders --before 2", "application/json")
	u.same("topic peek or%ders", "a topic's name has")
	u.lodge(1, strings.Repeat("x", 2<<20), "topic publish orders -d @-", "at most 256 KiB")
	u.lodge(0, "", "topic purge orders", "events deleted: 2")
}
