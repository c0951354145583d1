package console_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

const logsTalker = `echo "said $REQUEST_URI." >&2; echo done`

func logsTalk(u functionsUser, word string) {
	u.t.Helper()
	got := u.Call(u.t, framework.Request{Tenant: u.tenant, Path: "/talker?" + word, Header: http.Header{"X-Request-Id": {"id-" + word}}})
	if got.Text() != "done" {
		u.t.Fatalf("the function answered %v", got)
	}
}

// logsOutput is written by a command while a test reads it.
type logsOutput struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *logsOutput) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *logsOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// once waits until each of texts has been printed exactly once.
func (o *logsOutput) once(t *testing.T, texts ...string) {
	t.Helper()
	framework.Eventually(t, func() error {
		for _, text := range texts {
			if printed := o.String(); strings.Count(printed, text) != 1 {
				return fmt.Errorf("want %q once in:\n%s", text, printed)
			}
		}
		return nil
	})
}

func logsFollow(u functionsUser, args ...string) *logsOutput {
	output, home, exit := &logsOutput{}, u.t.TempDir(), make(chan int, 1)
	go func() {
		exit <- streamLodge(u.t.Context(), home, u.token, strings.NewReader(""), output, output, append([]string{"logs", "-f"}, args...)...)
	}()
	u.t.Cleanup(func() { <-exit })
	return output
}

func TestLogsWithAToken(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.AwaitReady(t, u.Deploy(t, u.tenant, "talker", logsTalker))
	u.same("logs talker", "has no pod now")
	u.AwaitBody(t, u.tenant, "/talker", "done")
	for _, word := range []string{"one", "two", "three"} {
		logsTalk(u, word)
	}
	u.same("logs talker", "id-three 200")
	u.same("logs talker --timestamps --calls --tail 3", "?three.")
	u.same("logs talker --grep \\?tw. --calls=false", "?two.")
	u.same("logs --all --request-id id-one -o json", `"requestId":"id-one"`)
	u.same("logs talker --since 1h --until 30m", "exit 0")
	u.same("logs talker --grep (", "missing closing )")
	u.lodge(1, "", "logs nobody", `has no function "nobody"`)
	u.lodge(1, "", "logs nobody -f", `has no function "nobody"`)

	u.lodge(0, "", "invoke talker", "done")
	u.AwaitLines(t, u.tenant, journal.Query{Kinds: []journal.Kind{journal.Call}}, func(texts []string) bool { return slices.Contains(texts, "GET /") })

	search := manage.ListLogs{InTenant: u.inTenant(), Paging: manage.Paging{Limit: 1}, LogFilter: manage.LogFilter{
		Function: "talker", Search: `\?(one|two|three)`, Kinds: []string{string(journal.Output)},
	}}
	framework.Eventually(t, func() error {
		lines, err := manage.All(t.Context(), u.api, new(search))
		if err != nil || len(lines) != 3 || !strings.Contains(lines[0].Text, "three") || !strings.Contains(lines[2].Text, "one") {
			return fmt.Errorf("the pages have %+v: %w", lines, err)
		}
		return nil
	})
	search.Kinds = []string{"all"}
	functionsRefused(u, search, 422, "none of output")
}

func TestLogsTellOfAFailure(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	u := newFunctionsUser(t)
	u.DeployOn(t, "node", u.tenant, "unsound", "module.exports = (")
	u.AwaitResponse(t, framework.Request{Tenant: u.tenant, Path: "/unsound"}, func(got framework.Response) error {
		if got.Reason() != lodgev1.ReasonLoadFailed {
			return fmt.Errorf("it answers %v", got)
		}
		return nil
	})
	u.same("logs unsound", "[status] LoadFailed")
	u.same("logs unsound -o json", `"reason":"LoadFailed"`)
}

func TestLogsOfASharedSpareAreFollowed(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	u := functionsUserOf(t, c, c.Share(t, lodgev1.TenantPlanSpec{}).Tenant(t, "binary"))
	u.Deploy(t, u.tenant, "talker", logsTalker)
	u.AwaitBody(t, u.tenant, "/talker", "done")
	u.AwaitBorrowed(t, u.tenant, 1)
	logsTalk(u, "one")
	following := logsFollow(u, "talker")
	following.once(t, "?one.")
	logsTalk(u, "two")
	following.once(t, "?one.", "?two.", "id-two 200")
}

// It is not parallel, since it stops the console.
func TestLogsAreFollowedAcrossARestartOfTheConsole(t *testing.T) {
	u := newFunctionsUser(t)
	u.Deploy(t, u.tenant, "talker", logsTalker)
	u.AwaitBody(t, u.tenant, "/talker", "done")
	logsTalk(u, "old")
	logsTalk(u, "before")
	u.await("logs --all --calls", "id-before")
	u.await("logs --all", "?before.")
	whole, tail := logsFollow(u, "talker"), logsFollow(u, "talker", "--tail", "1", "--calls=false")
	whole.once(t, "?old.", "?before.")
	tail.once(t, "?before.")

	u.Lodge.Console.Stop()
	logsTalk(u, "meanwhile")
	u.Lodge.Restart(t, u.Lodge.Console)
	logsTalk(u, "after")
	whole.once(t, "?old.", "?before.", "?meanwhile.", "?after.", "id-before 200", "id-meanwhile 200", "id-after 200")
	tail.once(t, "?before.", "?meanwhile.", "?after.")
	if strings.Contains(tail.String(), "?old.") || !strings.Contains(tail.String(), "still trying") {
		t.Errorf("the tail has:\n%s", tail)
	}
}

func TestLogsStreamsAreBounded(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.Deploy(t, u.tenant, "talker", logsTalker)
	u.AwaitBody(t, u.tenant, "/talker", "done")
	request := manage.StreamLogs{InTenant: u.inTenant(), Tail: -1, Follow: true}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var begun sync.WaitGroup
	for range 8 {
		begun.Add(1)
		go func() {
			done := sync.OnceFunc(begun.Done)
			defer done()
			_ = manage.Follow(ctx, u.api, request, func(manage.LogEvent) { done() })
		}()
	}
	begun.Wait()
	request.Follow = false
	read := func() error { return manage.Follow(t.Context(), u.api, request, func(manage.LogEvent) {}) }
	if err := read(); err == nil || !strings.Contains(err.Error(), "8 streams") {
		t.Errorf("a ninth stream gave %v", err)
	}
	u.lodge(0, "", "list", "talker")
	stop()
	framework.Eventually(t, read)
}
