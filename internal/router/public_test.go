package router

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/apikey"
	"lodge.dev/lodge/internal/router/login"
)

const page = "https://shop.test"

// guard adds /safe, which the page may call with the key that is returned.
func (r *rig) guard() string {
	key, hash := apikey.New()
	r.table.SetTrigger(trigger("safe", fissionv1.HTTPTriggerSpec{
		Prefix:  "/safe",
		APIKeys: []fissionv1.APIKey{{Name: "empty", SHA256: apikey.Hash("")}, {Name: "ci", SHA256: hash}},
		CORS:    &fissionv1.CORS{AllowOrigins: []string{"https://Shop.test:443"}, ExposeHeaders: []string{"X-Total"}, AllowCredentials: true, MaxAge: "10m"},
	}))
	return key
}

func corsOf(a answer) map[string]string {
	fields := map[string]string{}
	for name, values := range a.header {
		if short, ok := strings.CutPrefix(name, "Access-Control-"); ok {
			fields[short] = strings.Join(values, " and ")
		}
	}
	return fields
}

// No pod is ever leased here, so a preflight that asked for one would not be answered.
func TestPreflight(t *testing.T) {
	r := newRig(t, Config{Login: login.Config{Username: "u", Password: "p", SigningKey: "k"}})
	r.guard()
	ask := func(path, origin, method string) answer {
		return do(t, r.public, "OPTIONS "+path, "", "Origin", origin, "Access-Control-Request-Method", method, "Access-Control-Request-Headers", "x-api-key")
	}
	want := map[string]string{"Allow-Origin": page, "Allow-Credentials": "true", "Allow-Methods": "GET, POST", "Allow-Headers": "x-api-key", "Max-Age": "600"}
	for _, method := range []string{"POST", "DELETE"} {
		if got := ask("/safe/x", page, method); got.status != http.StatusNoContent || !cmp.Equal(want, corsOf(got)) {
			t.Errorf("a preflight for %s gets %+v", method, got)
		}
	}
	if got := ask("/safe", "https://else.test", "POST"); got.status != http.StatusForbidden || got.reason() != "OriginNotAllowed" || len(corsOf(got)) > 0 {
		t.Errorf("another origin gets %+v", got)
	}
	if got := ask("/fn", page, "POST"); got.status != http.StatusMethodNotAllowed || len(corsOf(got)) > 0 {
		t.Errorf("a route without corsConfig gives %+v", got)
	}
}

func TestCORSMarksAnswersAndErrors(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		key := entry.guard()
		holder.serve(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/crash" {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Access-Control-Allow-Origin", "*")
		})
		if got := do(t, entry.public, "GET /safe", "", "Origin", "https://else.test", "X-Api-Key", key); got.status != http.StatusOK || len(corsOf(got)) > 0 {
			t.Errorf("another origin gets %+v", got)
		}
		if got := do(t, entry.public, "GET /fn", "", "Origin", page); corsOf(got)["Allow-Origin"] != "*" {
			t.Errorf("without corsConfig the function's word is lost: %+v", got)
		}
		want := map[string]string{"Allow-Origin": page, "Allow-Credentials": "true", "Expose-Headers": "X-Total"}
		marked := func(request, key, reason string) {
			t.Helper()
			got := do(t, entry.public, request, "", "Origin", page, "X-Api-Key", key, "Host", "acme.fn.test")
			if got.reason() != reason || !cmp.Equal(want, corsOf(got)) || got.header.Get("Vary") != "Origin" {
				t.Errorf("%s gets %+v, want reason %q", request, got, reason)
			}
		}
		marked("GET /safe", key, "")
		marked("GET /safe", "wrong", "KeyInvalid")
		marked("PUT /safe", key, "MethodNotAllowed")
		marked("GET /safe/crash", key, "NoAnswer")
		entry.table.RemoveFunction("acme", "fn")
		marked("GET /safe", key, "FunctionNotFound")
	})
}

func TestAPIKeys(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		key := entry.guard()
		holder.serve(echo)
		for name, tt := range map[string]struct {
			header        []string
			authorization string
		}{
			"bearer":               {header: []string{"Authorization", "bearer  " + key}},
			"header":               {header: []string{"X-Api-Key", key, "X-Lodge-Key-Name", "forged"}},
			"both":                 {header: []string{"X-Api-Key", key, "Authorization", "Bearer " + key}},
			"beside the app's own": {header: []string{"X-Api-Key", key, "Authorization", "Bearer user"}, authorization: "Bearer user"},
		} {
			a := do(t, entry.public, "GET /safe", "", tt.header...)
			got := decode[seen](t, a).Header
			if strings.Contains(a.body, key) || fmt.Sprint(got["X-Lodge-Key-Name"]) != "[ci]" || got.Get("Authorization") != tt.authorization {
				t.Errorf("%s: the function got %v", name, got)
			}
		}
	})
}

func TestCallWithoutAKeySpendsNothing(t *testing.T) {
	var log bytes.Buffer
	r := newRig(t, Config{Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	r.setTenant("acme", func(plan *membership.Plan) { plan.CallsPerSecond, plan.Burst = 1, 1 })
	key := r.guard()
	for _, tt := range [][]string{
		{"KeyMissing"}, {"KeyMissing", "X-Api-Key", ""}, {"KeyMissing", "Authorization", "Basic " + key},
		{"KeyInvalid", "Authorization", "Bearer"}, {"KeyInvalid", "X-Api-Key", key + "x"}, {"KeyInvalid", "X-Api-Key", apikey.Hash(key)},
	} {
		for _, got := range []answer{
			do(t, r.public, "GET /safe", "", tt[1:]...), do(t, r.internal, "GET /safe", "", tt[1:]...),
			do(t, r.public, "GET /safe", "", append(tt[1:], "Host", "acme.fn.test")...),
		} {
			if got.status != http.StatusUnauthorized || got.reason() != tt[0] {
				t.Errorf("%q gets %+v", tt[1:], got)
			}
		}
	}
	for _, host := range []string{"shared.test", "acme.fn.test"} {
		if got := do(t, r.public, "GET /fission-function/acme/fn", "", "Host", host); got.reason() != "RouteNotFound" {
			t.Errorf("a call by name on the public port of %s gets %+v", host, got)
		}
	}
	r.serve(echo)
	if got := do(t, r.public, "GET /safe", "", "X-Api-Key", key); got.status != http.StatusOK {
		t.Errorf("the plan's one call gets %+v", got)
	}
	r.public.Close()
	r.internal.Close()
	if !strings.Contains(log.String(), "KeyInvalid") || strings.Contains(log.String(), key) {
		t.Errorf("the log is %s", &log)
	}
}
