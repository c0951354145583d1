package api

import (
	"net/http"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/protocol/manage"
)

func TestCallsThatCannotBeMade(t *testing.T) {
	header := func(name, value string) manage.Invocation {
		return manage.Invocation{Headers: map[string][]string{name: {value}}}
	}
	for name, tt := range map[string]struct {
		in   manage.Invocation
		want string
	}{
		"a host":            {header("host", "x"), "Host is set by Lodge"},
		"an upgrade":        {header("UPGRADE", "websocket"), "Upgrade is set by Lodge"},
		"Lodge's own":       {header("x-lodge-token", "x"), "set by Lodge"},
		"as CGI spells it":  {header("X_Lodge_Pass", "x"), "set by Lodge"},
		"a name with space": {header("X A", "x"), "cannot be the name"},
		"two lines":         {header("X-A", "a\r\nb"), "line end"},
		"long headers":      {header("X-A", strings.Repeat("a", maxHeaderBytes)), "32 KiB"},
		"a path upward":     {manage.Invocation{Path: "/a/%2e%2e/b"}, "give a path"},
		"a whole URL":       {manage.Invocation{Path: "https://shop.example/a"}, "give a path"},
		"a bare percent":    {manage.Invocation{Path: "/100%"}, "starts no escape"},
		"two words":         {manage.Invocation{Method: "GET /"}, "method"},
		"a long body":       {manage.Invocation{Body: make([]byte, manage.MaxInvocationBytes+1)}, "6 MiB"},
	} {
		if _, err := callOf("f", tt.in); err == nil || classify(err) == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want a refusal with %q", name, err, tt.want)
		}
	}

	got, err := callOf("f", manage.Invocation{Version: "live", Path: "a?to=http://x/../y", Body: []byte("x"), Headers: map[string][]string{"x-lodge-delay": {"1s"}}})
	if err != nil || got.Function != "f:live" || got.Method != http.MethodPost || got.Header.Get("X-Lodge-Delay") != "1s" {
		t.Errorf("got %+v, %v", got, err)
	}
}
