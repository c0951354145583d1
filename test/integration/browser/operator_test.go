package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
	"lodge.dev/lodge/test/sample"
)

func wantText(got, want string) error {
	if !strings.Contains(got, want) {
		return fmt.Errorf("got %q, want %q in it", got, want)
	}
	return nil
}

func TestOperatorsDay(t *testing.T) {
	p := startPlatform(t)
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan"))}
	p.Create(t, plan)
	other, name := p.Tenant(t), framework.Unique("customer")
	t.Cleanup(func() {
		_ = p.Client.Delete(context.Background(), &corev1.Namespace{ObjectMeta: framework.Meta("", name)})
		_ = p.Client.Delete(context.Background(), plan)
	})
	code, err := account.Client{URL: p.StorageURL, HTTP: p.HTTP}.Link(t.Context(), account.Owner{}, manage.Operator)
	framework.Must(t, err)

	b := newBrowser(t, p.PagesURL())
	b.open("/login/link?code=" + url.QueryEscape(code))
	b.follow("New tenant")
	b.fill("create", "name", other)
	b.follow("Create tenant")
	b.sees("That did not work")
	b.fill("create", "name", name)
	b.follow("Create tenant")
	b.sees(name + " is ready")
	b.inspect("real/signed-up")
	customer := newBrowser(t, p.PagesURL())
	customer.signIn(b.eval(`document.querySelector("#issued code").innerText`))
	customer.sees("Deploy your first function")
	for _, path := range []string{"/operator", "/t/" + other} {
		customer.open(path)
		customer.sees("Not found")
	}

	b.follow("Go to the tenant")
	b.fill("plan", "plan", plan.Name)
	b.follow("Change plan")
	b.sees("Moved " + name)
	const reason = "<b>The invoice</b> is overdue"
	b.fill("suspend", "reason", reason)
	b.confirm("Suspend", "Suspend")
	b.sees(name+" is suspended", reason)
	customer.open("/")
	customer.sees(reason, plan.Name)
	customer.lacks("New function")
	customer.inspect("real/suspended")

	b.follow("Tenants")
	b.sees(name, other)
	b.open("/operator?show=suspended")
	b.sees(name)
	b.lacks(other)
	b.open("/operator")
	b.enter("[name=search]", other)
	b.follow("Search")
	b.sees(other)
	b.lacks(name)
	for _, path := range sample.OperatorPages(name) {
		b.open(path)
		b.lacks("could not be")
		b.inspect("real" + strings.ReplaceAll(path, name, "tenant"))
	}

	b.follow("Tokens")
	b.fill("create", "name", "backend")
	b.follow("Create token")
	backend := manage.Client{URL: p.ConsoleURL(), Token: b.eval(`document.querySelector("#issued code").innerText`)}
	if who, err := manage.Call(t.Context(), backend, manage.GetIdentity{}); err != nil || !who.Operator {
		t.Errorf("the token is %+v: %v", who, err)
	}
	b.confirm("Revoke backend", "Revoke")
	b.follow("Audit log")
	b.sees("Create tenant", "Revoke operator token")

	b.open("/operator/tenants/" + name)
	b.follow("Resume")
	b.lacks("is suspended")
	framework.Must(t, wantText(b.download("Download CSV"), "calls"))
	b.follow("Its tokens")
	b.confirm("Revoke all tokens", "Revoke all tokens")
	b.sees("No tokens")
	customer.reloadsUntil("Sign in to Lodge")

	b.click("Tenant " + name + ": go elsewhere")
	b.follow("Manage this tenant")
	b.click("Remove tenant")
	b.click("Also delete all that it has, for good")
	b.enter("[name=confirm]", name)
	b.follow("Remove tenant")
	b.sees("Removed " + name)
	b.open("/operator/tenants/" + name)
	b.reloadsUntil("Not found")
}

func TestSingleSignOn(t *testing.T) {
	p := startPlatform(t)
	own, watched := p.Tenant(t), p.Tenant(t)
	b := newBrowser(t, p.PagesURL(), p.provider.Config.Issuer)

	p.provider.SignInAs("<i>stranger</i>@example.com", "sales")
	b.open("/")
	b.follow("Continue with single sign-on")
	b.sees("<i>stranger</i>@example.com is in no group")
	b.inspect("real/refused")

	p.provider.SignInAs("dev@example.com", "lodge:"+own+":deploy", "lodge:"+watched+":view")
	b.open("/t/" + own + "/secrets")
	b.follow("Continue with single sign-on")
	b.sees("dev@example.com", "Store a value")
	b.click("Tenant " + own + ": switch")
	b.inspect("real/switcher")
	b.follow(watched + "\nview")
	b.sees("Role: view", "No functions yet")
}

func TestCrossSitePostsAreRefused(t *testing.T) {
	p := startPlatform(t)
	tenant := p.Tenant(t)
	pages, err := url.Parse(p.PagesURL())
	framework.Must(t, err)
	var session []*http.Cookie
	post := func(host, site, path string, form url.Values) (int, []*http.Cookie) {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, p.ConsoleURL()+path, strings.NewReader(form.Encode()))
		framework.Must(t, err)
		req.Host, req.Header = host, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Sec-Fetch-Site": {site}}
		for _, cookie := range session {
			req.AddCookie(cookie)
		}
		resp, err := http.DefaultTransport.RoundTrip(req)
		framework.Must(t, err)
		defer resp.Body.Close()
		return resp.StatusCode, resp.Cookies()
	}
	login := url.Values{"token": {p.Token(t, tenant, manage.Deploy)}}
	if status, cookies := post("", "same-origin", "/login", login); status != http.StatusNotFound || len(cookies) != 0 {
		t.Errorf("on the API's host, signing in gives %d and %v", status, cookies)
	}
	_, session = post(pages.Host, "same-origin", "/login", login)

	secret := url.Values{"do": {"set"}, "name": {"planted"}, "key": {"KEY"}, "value": {"x"}}
	for _, site := range []string{"cross-site", "same-site"} {
		for path, form := range map[string]url.Values{"/login": login, "/logout": nil, "/t/" + tenant + "/secrets": secret} {
			if status, cookies := post(pages.Host, site, path, form); status != http.StatusForbidden || len(cookies) != 0 {
				t.Errorf("%s, %s: got %d and %v", site, path, status, cookies)
			}
		}
	}
	secret.Set("name", "own")
	post(pages.Host, "same-origin", "/t/"+tenant+"/secrets", secret)
	stored, err := manage.Call(t.Context(), p.API(t, tenant, manage.View), manage.ListSecrets{InTenant: manage.InTenant{Tenant: tenant}})
	if err != nil || len(stored.Items) != 1 || stored.Items[0].Name != "own" {
		t.Errorf("the secrets are %+v: %v", stored, err)
	}
}
