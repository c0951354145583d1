// Package sample serves the console's pages over a stand-in for the management API.
//
// It puts every page in the states that a real install reaches only with time or trouble:
// a month of traffic, nothing at all, an outage, a stall, and hostile text in every field.
package sample

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/console/web"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Hostile is what every free text begins with in the mood [Attacking].
const Hostile = "\"'></textarea><script>document.title='owned'</script><img src=//x.invalid onerror=alert(1)>\u202e\x1b]0;"

// Mood is how the stand-in answers the reads of a page's panels.
type Mood string

// The moods.
const (
	Busy      Mood = "busy"
	Empty     Mood = "empty"
	Failing   Mood = "failing"
	Attacking Mood = "attacking"
)

// Console is the pages and their stand-in. The token of each role is the role's name.
type Console struct {
	URL string

	mood Mood
	api  *http.ServeMux
	// overrides answers before api does.
	overrides *http.ServeMux
}

// Start serves the pages on loopback until the test ends. What they log fails the test.
func Start(t testing.TB, mood Mood) *Console {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	c := &Console{URL: "http://" + server.Listener.Addr().String(), mood: mood, api: http.NewServeMux(), overrides: http.NewServeMux()}
	c.overrides.Handle("/", c.api)
	c.answerCustomer()
	c.answerOperator()
	pages, err := web.New(web.Config{URL: c.URL, API: c.overrides, Sessions: Sessions{}, Log: slog.New(slog.NewTextHandler(complaints{t}, nil))})
	if err != nil {
		t.Fatal(err)
	}
	server.Config.Handler = pages
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return c
}

type complaints struct{ t testing.TB }

func (c complaints) Write(line []byte) (int, error) {
	c.t.Errorf("the pages logged: %s", line)
	return len(line), nil
}

// Handle has a test answer an operation itself.
func (c *Console) Handle(op manage.Op, handler http.HandlerFunc) {
	c.overrides.Handle(pattern(op), handler)
}

// Answer answers as the stand-in would have.
func (c *Console) Answer(w http.ResponseWriter, r *http.Request) { c.api.ServeHTTP(w, r) }

// Refuse answers with a refusal.
func Refuse(w http.ResponseWriter, refusal *manage.Error) {
	w.Header().Set(problem.HeaderReason, refusal.Reason)
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(refusal)
}

func pattern(op manage.Op) string { return op.Method + " " + manage.Prefix + op.Path }

func answer[Out any](c *Console, in manage.Request[Out], out Out) {
	op := in.Op()
	// Without these there is no page to have panels.
	frame := op.ID == manage.GetTenant{}.Op().ID || op.ID == manage.GetFunction{}.Op().ID
	c.api.HandleFunc(pattern(op), func(w http.ResponseWriter, _ *http.Request) {
		var value any
		data, _ := json.Marshal(out)
		_ = json.Unmarshal(data, &value)
		switch {
		case c.mood == Attacking:
			value = attack("", value)
		case frame:
		case c.mood == Empty && op.ID == manage.GetCall{}.Op().ID:
			Refuse(w, manage.Errorf(http.StatusNotFound, manage.ReasonNotFound, "there is no such call, or it is no longer kept"))
			return
		case c.mood == Empty:
			value = struct{}{}
		case c.mood == Failing:
			refusal := manage.Errorf(http.StatusServiceUnavailable, manage.ReasonUnavailable, "a part of the platform does not answer as it should")
			refusal.RequestID = "x7k2m9q4w8z5b6c3d2fh"
			Refuse(w, refusal)
			return
		}
		_ = json.NewEncoder(w).Encode(value)
	})
}

// attack replaces the text of every field that a tenant or its function can write.
func attack(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = attack(key, item)
		}
	case []any:
		for i, item := range value {
			value[i] = attack(key, item)
		}
	case string:
		free := []string{"message", "remedy", "detail", "text", "description", "actor", "createdBy", "path", "keys", "cron", "value", "requestId", "filename"}
		if key == "url" || key == "urls" {
			return "javascript://x/%0aalert(1)"
		}
		if slices.Contains(free, key) {
			return Hostile + value
		}
	}
	return value
}

// Sessions takes a role's name for its token.
type Sessions struct{}

// Cookie is the name of the session's.
const Cookie = "session"

// Secret implements [web.Sessions].
func (Sessions) Secret(r *http.Request) string {
	cookie, err := r.Cookie(Cookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// Identify implements [web.Sessions].
func (Sessions) Identify(_ context.Context, secret string) (manage.Identity, error) {
	switch role := manage.Role(secret); role {
	case manage.Operator:
		return manage.Identity{Name: "ops@example.com", Operator: true}, nil
	case manage.Deploy, manage.View:
		return manage.Identity{Name: "dev@example.com", Grants: []manage.Grant{{Tenant: "acme", Role: role}, {Tenant: "acme-staging", Role: role}}}, nil
	default:
		return manage.Identity{}, manage.Errorf(http.StatusUnauthorized, manage.ReasonUnauthenticated, "this token is not valid")
	}
}

// WithToken implements [web.Sessions].
func (s Sessions) WithToken(w http.ResponseWriter, r *http.Request, token string) error {
	_, err := s.Identify(r.Context(), token)
	if err == nil {
		http.SetCookie(w, &http.Cookie{Name: Cookie, Value: token, Path: "/", HttpOnly: true})
	}
	return err
}

// WithLink implements [web.Sessions].
func (s Sessions) WithLink(w http.ResponseWriter, r *http.Request, code string) error {
	return s.WithToken(w, r, code)
}

// OffersOIDC implements [web.Sessions].
func (Sessions) OffersOIDC() bool { return true }

// BeginOIDC implements [web.Sessions].
func (Sessions) BeginOIDC(http.ResponseWriter, *http.Request, string) error { return errNoProvider() }

// FinishOIDC implements [web.Sessions].
func (Sessions) FinishOIDC(http.ResponseWriter, *http.Request) (string, error) {
	return "", errNoProvider()
}

func errNoProvider() error {
	return manage.Errorf(http.StatusServiceUnavailable, manage.ReasonUnavailable, "the provider does not answer")
}

// End implements [web.Sessions].
func (Sessions) End(w http.ResponseWriter, _ *http.Request) error {
	http.SetCookie(w, &http.Cookie{Name: Cookie, Path: "/", MaxAge: -1})
	return nil
}

// CustomerPages are the paths of all the pages of a tenant that has this function and this queued call.
func CustomerPages(tenant, function, call string) (paths []string) {
	for _, path := range []string{"", "/new", "/logs", "/calls", "/calls/" + call, "/secrets", "/domains", "/usage", "/tokens", "/audit"} {
		paths = append(paths, "/t/"+tenant+path)
	}
	for _, path := range []string{"", "/logs", "/releases", "/variables", "/triggers", "/code", "/call", "/settings"} {
		paths = append(paths, "/t/"+tenant+"/functions/"+function+path)
	}
	return paths
}

// OperatorPages are the paths of all the operator's pages.
func OperatorPages(tenant string) (paths []string) {
	for _, path := range []string{"", "/new", "/tenants/" + tenant, "/usage", "/plans", "/runtimes", "/health", "/tokens", "/audit"} {
		paths = append(paths, "/operator"+path)
	}
	return paths
}

// Pages are the paths of the stand-in's pages, by the role that they are for.
func Pages() map[manage.Role][]string {
	return map[manage.Role][]string{manage.Deploy: CustomerPages("acme", "checkout", deadCall), manage.Operator: OperatorPages("acme")}
}
