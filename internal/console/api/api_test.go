package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"

	"lodge.dev/lodge/internal/protocol/manage"
)

type echoed struct {
	Name  string    `json:"name"`
	Kinds []string  `json:"kinds"`
	Since time.Time `json:"since"`
	Text  string    `json:"text"`
}

type echo struct {
	manage.Returns[echoed]
	Name  string    `path:"name"`
	Kinds []string  `query:"kind,explode"`
	Since time.Time `query:"since"`
	Body  struct {
		Text string `json:"text" maxLength:"5"`
	}
}

func (echo) Op() manage.Op {
	return manage.Op{ID: "echo", Method: http.MethodPost, Path: "/echo/{name}", Needs: manage.Anyone, ChangesNothing: true}
}

type countBytes struct {
	manage.Returns[manage.Stream[int]]
	manage.Upload
}

func (countBytes) Op() manage.Op {
	return manage.Op{ID: "count", Method: http.MethodPut, Path: "/count", Needs: manage.Anyone, ChangesNothing: true, Media: "text/plain", MaxBodyBytes: 8}
}

func testAPI(t *testing.T) manage.Client {
	s := New(Config{
		Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(),
		Identify: func(context.Context, string) (manage.Identity, error) { return manage.Identity{Name: "ci"}, nil },
	})
	handle(s, func(_ context.Context, _ *call, in *echo) (echoed, error) {
		if in.Body.Text == "fail" {
			return echoed{}, errors.New("dial 10.0.0.1: refused")
		}
		return echoed{in.Name, in.Kinds, in.Since, in.Body.Text}, nil
	})
	handleStream(s, func(_ context.Context, _ *call, in *countBytes, send func(int)) error {
		data, err := io.ReadAll(in.Content)
		if err != nil {
			return err
		}
		send(len(data))
		if string(data) == "late" {
			return conflict("too late")
		}
		return nil
	})
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return manage.Client{URL: server.URL, Token: "secret"}
}

func TestRequestArrivesAsSent(t *testing.T) {
	in := echo{Name: "a/b c?", Kinds: []string{"x,y", "z"}, Since: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)}
	in.Body.Text = "héllo"
	got, err := manage.Call(t.Context(), testAPI(t), in)
	if diff := cmp.Diff(echoed{in.Name, in.Kinds, in.Since, in.Body.Text}, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestRefusalsHaveOneShape(t *testing.T) {
	client := testAPI(t)
	for name, tt := range map[string]struct {
		method, path, body string
		status             int
		has, lacks         string
	}{
		"a value is not repeated":      {"POST", "/echo/a", `{"text":"hunter22"}`, 422, "body.text", "hunter22"},
		"an unknown field":             {"POST", "/echo/a", `{"text":"","txet":""}`, 422, "txet", "\x00"},
		"an unknown parameter":         {"POST", "/echo/a?knid=1", `{"text":""}`, 422, "knid", "\x00"},
		"not JSON":                     {"POST", "/echo/a", `{hunter22`, 400, "body", "hunter22"},
		"a large body":                 {"POST", "/echo/a", strings.Repeat(" ", manage.DefaultBodyBytes+1), 413, "large", "\x00"},
		"a large upload":               {"PUT", "/count", "123456789", 413, "8 bytes", "\x00"},
		"the platform's insides":       {"POST", "/echo/a", `{"text":"fail"}`, 503, "operator", "10.0.0.1"},
		"an unknown path":              {"GET", "/nothing", "", 404, "openapi.json", "\x00"},
		"a method that the path lacks": {"GET", "/count", "", 405, "PUT", "\x00"},
	} {
		t.Run(name, func(t *testing.T) {
			req, _ := http.NewRequest(tt.method, client.URL+manage.Prefix+tt.path, strings.NewReader(tt.body))
			req.Header.Set("Authorization", "Bearer secret")
			resp, err := http.DefaultClient.Do(req)
			if err != nil {
				t.Fatal(err)
			}
			defer resp.Body.Close()
			body, _ := io.ReadAll(resp.Body)
			var got manage.Error
			_ = json.Unmarshal(body, &got)
			shaped := resp.Header.Get("Content-Type") == "application/problem+json" && got.Reason != "" && got.RequestID != ""
			if resp.StatusCode != tt.status || !shaped || !strings.Contains(got.Detail, tt.has) || strings.Contains(string(body), tt.lacks) {
				t.Errorf("got %d %v %s", resp.StatusCode, resp.Header, body)
			}
		})
	}
}

func TestStreamEndsWithItsOutcome(t *testing.T) {
	client := testAPI(t)
	for body, want := range map[string]string{"fine": "", "late": "too late"} {
		var got []int
		err := manage.Follow(t.Context(), client, countBytes{Upload: manage.Upload{Content: strings.NewReader(body)}}, func(n int) { got = append(got, n) })
		var message string
		if err != nil {
			message = err.Error()
		}
		if message != want || !cmp.Equal(got, []int{4}) {
			t.Errorf("%s: got %v and %v", body, got, err)
		}
	}
}

func TestThrottleIsForEachTenant(t *testing.T) {
	limits, now := newThrottle(), time.Now()
	of := func(tenant string) *call {
		return &call{Who: manage.Identity{Grants: []manage.Grant{{Tenant: tenant}}}}
	}
	admitted := func(c *call, stay bool) (n int) {
		for range 1000 {
			if leave, err := limits.enter(c, now); err == nil {
				if n++; !stay {
					leave()
				}
			}
		}
		return n
	}
	got := []int{admitted(of("a"), false), admitted(of("a"), false), admitted(of("b"), true)}
	if want := []int{requestBurst, 0, requestsAtOnce}; !cmp.Equal(got, want) {
		t.Errorf("admitted %v, want %v", got, want)
	}
}

func TestPagesSurviveADeletion(t *testing.T) {
	itself := func(s string) string { return s }
	first, _ := paged([]string{"c", "a", "b"}, manage.Paging{Limit: 2}, itself)
	second, _ := paged([]string{"c", "b"}, manage.Paging{Limit: 2, Page: first.Next}, itself)
	if got := slices.Concat(first.Items, second.Items); !cmp.Equal(got, []string{"a", "b", "c"}) || second.Next != "" {
		t.Errorf("got %v, and then %q", got, second.Next)
	}
}
