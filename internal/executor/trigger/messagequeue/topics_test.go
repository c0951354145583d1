package messagequeue

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/broker"
)

func TestStorageThatHasLostASubscriptionDisagrees(t *testing.T) {
	taken := []broker.Trigger{{UID: "a", Generation: 2}}
	if !agree(taken, map[string]broker.State{"a": {Generation: 2}}) {
		t.Error("the same triggers disagree")
	}
	for _, states := range []map[string]broker.State{nil, {"a": {Generation: 1}}, {"a": {Generation: 2}, "deleted": {Generation: 1}}} {
		if agree(taken, states) {
			t.Errorf("%v agrees", states)
		}
	}
}

func TestStorageFault(t *testing.T) {
	if got := storageFault(problem.New(http.StatusNotImplemented, lodgev1.ReasonDatabaseOff, "none")); got.Reason != lodgev1.ReasonDatabaseOff {
		t.Errorf("got %v", got)
	}
	got := storageFault(&url.Error{Op: "Put", URL: "https://storage/path", Err: errors.New("refused")})
	if got.Reason != lodgev1.ReasonDatabaseAway || strings.Contains(got.Detail, "/path") {
		t.Errorf("got %v", got)
	}
}
