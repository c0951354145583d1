package signin_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"lodge.dev/lodge/internal/console/signin"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

func TestRevocationIsAtMostTwoSecondsLate(t *testing.T) {
	f := newFixture(t, consoleURL, signin.OIDC{})
	wait := f.StopClock()
	token := f.token("ci")
	w, r := fresh()
	framework.Must(t, f.WithToken(w, r, " "+token+"\r\n"))
	secrets := []string{token, f.Secret(after(w, "/"))}
	for _, secret := range secrets {
		if who, err := f.Identify(t.Context(), secret); err != nil || who.RoleIn("acme", "uid-acme") != manage.Deploy {
			t.Fatalf("got %+v, %v", who, err)
		}
	}
	framework.Must(t, f.accounts.Revoke(t.Context(), acme(), "ci"))
	wait(2 * time.Second)
	for _, secret := range secrets {
		_, err := f.Identify(t.Context(), secret)
		wantRefusal(t, err, http.StatusUnauthorized, "")
	}
}

func TestBadTokensCostStorageNextToNothing(t *testing.T) {
	f := newFixture(t, consoleURL, signin.OIDC{})
	f.StopClock()
	valid, revoked := f.token("valid"), f.token("revoked")
	framework.Must(t, f.accounts.Revoke(t.Context(), acme(), "revoked"))
	before := f.asked.Load()
	var callers sync.WaitGroup
	for range 200 {
		callers.Go(func() {
			for _, secret := range []string{"", "hunter2", valid + "A", revoked, account.Stamp("guess").NewSecret(account.KindToken)} {
				_, err := f.Identify(t.Context(), secret)
				wantRefusal(t, err, http.StatusUnauthorized, "")
			}
			w, r := fresh()
			wantRefusal(t, f.WithLink(w, r, account.Stamp("guess").NewSecret(account.KindLink)), http.StatusUnauthorized, "link")
			if _, err := f.Identify(t.Context(), valid); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if asked := f.asked.Load() - before; asked != 3 {
		t.Errorf("storage was asked %d times, want once each for the stamp, the revoked token and the valid one", asked)
	}
}

func TestNewDatabaseNeedsNoRestart(t *testing.T) {
	f := newFixture(t, consoleURL, signin.OIDC{})
	wait := f.StopClock()
	for range 2 {
		_, err := f.Identify(t.Context(), f.token("ci"))
		framework.Must(t, err)
		f.newDatabase()
		wait(time.Second)
	}
}

func TestStorageThatIsAwayIsNoVerdict(t *testing.T) {
	f := newFixture(t, consoleURL, signin.OIDC{})
	f.StopClock()
	_, err := f.Identify(t.Context(), f.token("first"))
	framework.Must(t, err)
	token, storage := f.token("second"), f.storage.Swap(http.NewServeMux())
	w, r := fresh()
	wantRefusal(t, f.WithToken(w, r, token), http.StatusServiceUnavailable, "does not answer")
	f.storage.Store(storage)
	framework.Must(t, f.WithToken(w, r, token))
}

func TestCookieIsForTheConsoleAlone(t *testing.T) {
	for url, name := range map[string]string{consoleURL: "__Host-lodge_session", "http://console.localhost:8892": "lodge_session_8892"} {
		f := newFixture(t, url, signin.OIDC{})
		token := f.token("ci")
		w, r := fresh()
		framework.Must(t, f.WithToken(w, r, token))
		got, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
		framework.Must(t, err)
		guarded := got.HttpOnly && got.SameSite == http.SameSiteLaxMode && got.Domain == "" && got.Path == "/" && got.Secure == strings.HasPrefix(url, "https")
		if got.Name != name || !guarded || got.MaxAge > 12*3600 || got.Value == token {
			t.Errorf("%s sets %s", url, got)
		}
	}
}

func TestSessionEndsWithSignOutOrTheNextSignIn(t *testing.T) {
	f := newFixture(t, consoleURL, signin.OIDC{})
	code, err := f.accounts.Link(t.Context(), account.Owner{}, manage.Operator)
	framework.Must(t, err)
	_, err = f.Identify(t.Context(), code)
	wantRefusal(t, err, http.StatusUnauthorized, "not a token")

	first, r := fresh()
	framework.Must(t, f.WithLink(first, r, code))
	second, out := httptest.NewRecorder(), httptest.NewRecorder()
	framework.Must(t, f.WithLink(second, after(first, "/"), code))
	if who, err := f.Identify(t.Context(), f.Secret(after(second, "/"))); err != nil || !who.Operator {
		t.Errorf("got %+v, %v", who, err)
	}
	wantRefusal(t, f.WithToken(out, r, f.Secret(after(second, "/"))), http.StatusUnauthorized, "not a token")
	framework.Must(t, f.End(out, after(second, "/")))
	framework.Must(t, f.End(out, r))
	for _, answer := range []*httptest.ResponseRecorder{first, second} {
		_, here := f.Identify(t.Context(), f.Secret(after(answer, "/")))
		_, elsewhere := f.accounts.Verify(t.Context(), f.Secret(after(answer, "/")))
		wantRefusal(t, here, http.StatusUnauthorized, "ended")
		wantRefusal(t, elsewhere, http.StatusUnauthorized, "ended")
	}
	if !strings.Contains(out.Header().Get("Set-Cookie"), "Max-Age=0") {
		t.Errorf("signing out sets %q", out.Header().Get("Set-Cookie"))
	}
}
