package signin_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/console/signin"
	"lodge.dev/lodge/test/framework"
)

// toProvider begins a sign-in, and returns the request with which the provider sends the browser back.
func (f *fixture) toProvider(next string) *http.Request {
	f.t.Helper()
	w, r := fresh()
	framework.Must(f.t, f.BeginOIDC(w, r, next))
	req, err := http.NewRequest(http.MethodGet, w.Header().Get("Location"), nil)
	framework.Must(f.t, err)
	resp, err := http.DefaultTransport.RoundTrip(req)
	framework.Must(f.t, err)
	defer resp.Body.Close()
	back := resp.Header.Get("Location")
	if !strings.HasPrefix(back, consoleURL+signin.PathCallback+"?") {
		f.t.Fatalf("the provider answered %s, and leads to %q", resp.Status, back)
	}
	return after(w, back)
}

// finish returns who is signed in, or else the refusal.
func (f *fixture) finish(back *http.Request) string {
	f.t.Helper()
	w := httptest.NewRecorder()
	_, err := f.FinishOIDC(w, back)
	secret := f.Secret(after(w, "/"))
	if err != nil {
		if secret != "" {
			f.t.Error("a refusal came with a session")
		}
		return err.Error()
	}
	who, err := f.Identify(f.t.Context(), secret)
	framework.Must(f.t, err)
	return fmt.Sprint(who.Kind, " ", who.Name, " ", who.Operator, " ", who.Grants)
}

func TestGroupsGiveRights(t *testing.T) {
	provider := framework.StartProvider(t)
	config := provider.Config
	config.Groups = []string{"cn=web,dc=corp=shop:deploy", "support=acme:view", "support=shop:view"}
	f := newFixture(t, consoleURL, config)
	type claims = map[string]any
	for name, tt := range map[string]struct {
		claims claims
		want   string
	}{
		"by the pattern":            {claims{"email": "a@x.test", "groups": []string{"lodge:acme:deploy", "other"}}, "person a@x.test false [{acme uid-acme deploy}]"},
		"the stronger role":         {claims{"groups": []string{"cn=web,dc=corp", "support"}}, "person subject false [{acme uid-acme view} {shop uid-shop deploy}]"},
		"one group as text":         {claims{"groups": "lodge:shop:view"}, "false [{shop uid-shop view}]"},
		"an operator":               {claims{"groups": []string{"lodge:acme:view", "lodge:operators"}}, "true []"},
		"a doubtful address":        {claims{"email": "boss@x.test", "email_verified": false, "groups": "support"}, "person subject"},
		"no operator by pattern":    {claims{"email": "a@x.test", "groups": "lodge:acme:operator"}, "a@x.test is in no group"},
		"the pattern is whole":      {claims{"groups": []string{"x-lodge:acme:deploy", "lodge:acme:deployers"}}, "in no group"},
		"a tenant that is not here": {claims{"groups": "lodge:later:deploy"}, "in no group"},
		"no claim":                  {claims{}, `no claim "groups"`},
		"the provider says no":      {nil, "access_denied"},
		"another nonce":             {claims{"groups": "support", "nonce": "old"}, "did not confirm"},
		"another client":            {claims{"groups": "support", "aud": "wiki"}, "did not confirm"},
		"another issuer":            {claims{"groups": "support", "iss": "https://other.test"}, "did not confirm"},
		"an expired token":          {claims{"groups": "support", "exp": 1}, "did not confirm"},
	} {
		provider.SignInWith(tt.claims)
		if got := f.finish(f.toProvider("/")); !strings.Contains(got, tt.want) {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestCallbackIsForItsOwnBrowserOnce(t *testing.T) {
	provider := framework.StartProvider(t)
	provider.SignInAs("a@x.test", "lodge:acme:view")
	f := newFixture(t, consoleURL, provider.Config)
	ours, theirs := f.toProvider("/t/acme?tab=logs"), f.toProvider("/")

	noCookie := httptest.NewRequest(http.MethodGet, theirs.URL.String(), nil)
	otherState := ours.Clone(t.Context())
	otherState.URL = theirs.URL
	otherCode := ours.Clone(t.Context())
	otherCode.URL.RawQuery = "state=" + ours.URL.Query().Get("state") + "&code=" + theirs.URL.Query().Get("code")
	for back, want := range map[*http.Request]string{noCookie: "another browser", otherState: "another browser", otherCode: "did not confirm"} {
		if got := f.finish(back); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if next, err := f.FinishOIDC(httptest.NewRecorder(), ours); err != nil || next != "/t/acme?tab=logs" {
		t.Errorf("got %q, %v", next, err)
	}
	if got := f.finish(ours); !strings.Contains(got, "did not confirm") {
		t.Errorf("a second use gives %q", got)
	}
	if next, err := f.FinishOIDC(httptest.NewRecorder(), f.toProvider("https://other.test/")); err != nil || next != "/" {
		t.Errorf("got %q, %v", next, err)
	}
}

func TestProviderThatIsDownStopsOnlyItself(t *testing.T) {
	provider := framework.StartProvider(t)
	provider.Down.Store(true)
	f := newFixture(t, consoleURL, provider.Config)
	w, r := fresh()
	wantRefusal(t, f.BeginOIDC(w, r, "/"), http.StatusServiceUnavailable, "identity provider")
	framework.Must(t, f.WithToken(w, r, f.token("ci")))
	provider.Down.Store(false)
	framework.Eventually(t, func() error { return f.BeginOIDC(w, r, "/") })
}

func TestNextIsOnlyALocalPath(t *testing.T) {
	for _, next := range []string{"", "x", "https://other.test", "//other.test", "///other.test", `/\other.test`, `/a/../\other.test`,
		"/\t/other.test", "/%2Fother.test", "/a\r\nSet-Cookie: a=b", "javascript:alert(1)", "/" + strings.Repeat("a", 2000)} {
		if got := signin.LocalPath(next); got != "/" {
			t.Errorf("LocalPath(%q) = %q", next, got)
		}
	}
}

func TestHalfAConfigurationIsRefused(t *testing.T) {
	for want, edit := range map[string]func(*signin.Config){
		"client's id":         func(c *signin.Config) { c.OIDC.ClientID = "" },
		"both the issuer":     func(c *signin.Config) { c.OIDC.Issuer = "" },
		"not an https URL":    func(c *signin.Config) { c.OIDC.Issuer = "http://id.test" },
		"console's URL":       func(c *signin.Config) { c.URL = "" },
		"nobody could":        func(c *signin.Config) { c.OIDC.GroupPattern = "" },
		"{role} once each":    func(c *signin.Config) { c.OIDC.GroupPattern = "lodge:{tenant}" },
		"GROUP=TENANT:deploy": func(c *signin.Config) { c.OIDC.Groups = []string{"admins=acme:operator"} },
	} {
		config := signin.Config{URL: consoleURL, OIDC: signin.OIDC{Issuer: "https://id.test", ClientID: "lodge", GroupPattern: "{tenant}-{role}"}}
		edit(&config)
		if _, err := signin.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
