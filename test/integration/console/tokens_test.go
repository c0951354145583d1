package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/console"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

func tokensCall[Out any](t *testing.T, api manage.Client, in manage.Request[Out]) Out {
	t.Helper()
	out, err := manage.Call(t.Context(), api, in)
	if err != nil {
		t.Fatalf("%s: %v", in.Op().ID, err)
	}
	return out
}

func tokensRefused(err error, status int) error {
	if p := problem.As(err); p == nil || p.Status != status {
		return fmt.Errorf("want a refusal with %d, got: %w", status, err)
	}
	return nil
}

// tokensAwaitEnd waits until a console refuses these secrets.
func tokensAwaitEnd(t *testing.T, url string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		framework.Eventually(t, func() error {
			_, err := manage.Call(t.Context(), manage.Client{URL: url, Token: secret}, manage.GetIdentity{})
			return tokensRefused(err, http.StatusUnauthorized)
		})
	}
}

// tokensAwaitTenant waits until a console knows a tenant, and lets the client in.
func tokensAwaitTenant(t *testing.T, api manage.Client, tenant string) {
	t.Helper()
	framework.Eventually(t, func() error {
		_, err := manage.Call(t.Context(), api, manage.ListTokens{InTenant: manage.InTenant{Tenant: tenant}})
		return err
	})
}

// tokensCLI runs `lodge token` with one user's variables.
type tokensCLI struct {
	t   *testing.T
	env map[string]string
}

func (l tokensCLI) ok(args string) (stdout, stderr string) {
	l.t.Helper()
	stdout, stderr, exit := runLodge(l.t, l.env, "", strings.Fields("token "+args)...)
	if exit != 0 {
		l.t.Fatalf("lodge token %s: %s", args, stderr)
	}
	return stdout, stderr
}

func (l tokensCLI) create(args string) string {
	l.t.Helper()
	stdout, _ := l.ok("create " + args)
	secret := strings.TrimSuffix(stdout, "\n")
	if account.KindOf(secret) != account.KindToken {
		l.t.Fatalf("lodge token create %s printed %q, want a token alone", args, stdout)
	}
	return secret
}

func (l tokensCLI) list(args string) (described []string) {
	l.t.Helper()
	var tokens []manage.Token
	stdout, _ := l.ok("list -o json " + args)
	framework.Must(l.t, json.Unmarshal([]byte(stdout), &tokens))
	for _, token := range tokens {
		described = append(described, token.Describe()+" by "+token.CreatedBy)
	}
	return described
}

func (l tokensCLI) fails(args, want string) {
	l.t.Helper()
	if stdout, stderr, exit := runLodge(l.t, l.env, "", strings.Fields("token "+args)...); exit != 1 || stdout != "" || !strings.Contains(stderr, want) {
		l.t.Errorf("lodge token %s: exit %d, %q, %q; want a failure with %q", args, exit, stdout, stderr, want)
	}
}

func tokensWith(t *testing.T, c *framework.Cluster, token string) tokensCLI {
	return tokensCLI{t, map[string]string{manage.EnvURL: c.ConsoleURL(), manage.EnvToken: token}}
}

func TestTokensWithAToken(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	operator := tokensWith(t, c, c.Token(t, "", manage.Operator))
	tokensAwaitTenant(t, c.API(t, "", manage.Operator), tenant)
	operator.fails("create first", "-n")
	operator.fails("revoke --all", "-n")
	first := operator.create("first --expires 2999-01-01 -n " + tenant)

	user := tokensWith(t, c, first)
	viewer := tokensWith(t, c, user.create("viewer --role view"))
	user.create("short --expires 2998-01-01")
	user.fails("create long --expires 2999-01-02", "cannot make one that lasts longer")
	user.fails("create short", "already")
	user.fails("create root --role operator", "needs the role operator")
	user.fails("list --operator", "needs the role operator")
	user.fails("revoke none", `no token "none"`)
	viewer.fails("create more --role view", "needs the role deploy")
	viewer.fails("revoke short", "needs the role deploy")
	_, err := manage.Call(t.Context(), manage.Client{URL: c.ConsoleURL(), Token: first},
		manage.CreateToken{InTenant: manage.InTenant{Tenant: tenant}, Body: manage.TokenSpec{Name: "root", Role: manage.Operator}})
	framework.Must(t, tokensRefused(err, http.StatusUnprocessableEntity))
	want := []string{
		"first (deploy, until 2999-01-01T00:00:00Z) by operator",
		"short (deploy, until 2998-01-01T00:00:00Z) by token:first",
		"viewer (view, until 2999-01-01T00:00:00Z) by token:first",
	}
	if diff := cmp.Diff(want, viewer.list("")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	name := framework.Unique("backend")
	made := operator.create(name + " --role operator")
	operator.ok("revoke " + name)
	tokensAwaitEnd(t, c.ConsoleURL(), made)

	framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) {
		ns.Annotations = map[string]string{lodgev1.Suspended: "true"}
	})
	framework.Eventually(t, func() error {
		_, err := manage.Call(t.Context(), manage.Client{URL: c.ConsoleURL(), Token: first},
			manage.CreateToken{InTenant: manage.InTenant{Tenant: tenant}, Body: manage.TokenSpec{Name: "first"}})
		return tokensRefused(err, http.StatusForbidden)
	})
	user.ok("revoke short")
	user.ok("revoke --all")
	tokensAwaitEnd(t, c.ConsoleURL(), first, viewer.env[manage.EnvToken])
}

func TestTokensAreOutOfPodsReach(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, other := c.Tenant(t), c.Tenant(t)
	token := func(namespace string, account rights.Component, audiences ...string) string {
		token, err := install.AccountToken(t.Context(), c.REST, namespace, string(account), audiences...)
		framework.Must(t, err)
		return token
	}
	mounted, path := token(tenant, rights.Fetcher), "/v1/namespaces/"+tenant+account.PathTokens
	atGateway := func(token string) framework.Request {
		return framework.Request{BaseURL: c.GatewayURL, Path: path, Header: http.Header{headers.Token: {token}}}
	}
	atStorage := func(token string) framework.Request {
		return framework.Request{BaseURL: c.StorageURL, Path: account.Prefix + account.PathTokens, Header: http.Header{"Authorization": {"Bearer " + token}}}
	}
	consoles := token(framework.LodgeNamespace, rights.Console, "lodge")
	c.AwaitResponse(t, atGateway(token(tenant, rights.Fetcher, account.TokensAudience)), func(r framework.Response) error {
		if r.Status != http.StatusOK {
			return fmt.Errorf("the right token got %v", r)
		}
		return nil
	})
	for name, tt := range map[string]struct {
		request framework.Request
		status  int
	}{
		"the token that fetchers and connectors mount": {atGateway(mounted), 401},
		"the token that goes with calls":               {atGateway(token(tenant, rights.Fetcher, "lodge")), 401},
		"another account's":                            {atGateway(token(tenant, "default", account.TokensAudience)), 401},
		"another tenant's":                             {atGateway(token(other, rights.Fetcher, account.TokensAudience)), 403},
		"the internal port":                            {framework.Request{Internal: true, Path: path}, 404},
		"storage, with the mounted token":              {atStorage(mounted), 403},
		"storage, with the token that goes with calls": {atStorage(token(tenant, rights.Fetcher, "lodge")), 401},
		"storage, with the console's claims, unsigned": {atStorage(consoles[:strings.LastIndex(consoles, ".")+1] + "AAAA"), 401},
		"storage, as the console":                      {atStorage(consoles), 200},
	} {
		if got := c.Call(t, tt.request); got.Status != tt.status {
			t.Errorf("%s: got %v, want %d", name, got, tt.status)
		}
	}
	pod := tokensCLI{t, map[string]string{"KUBECONFIG": framework.WriteKubeconfig(t, c.AccountIn(t, tenant, string(rights.Fetcher)), tenant)}}
	pod.fails("create mine", "forbidden")
	pod.fails("create mine --role operator", "operator's rights")
}

func TestTenantMadeAgainInheritsNoToken(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	in, old := manage.InTenant{Tenant: tenant}, c.API(t, tenant, manage.Deploy)
	tokensAwaitTenant(t, old, tenant)
	ns := &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}
	c.Delete(t, ns)
	c.AwaitGone(t, ns)
	ns = &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}
	framework.Managed(ns)
	c.Create(t, ns)

	operator := c.API(t, "", manage.Operator)
	tokensAwaitTenant(t, operator, tenant)
	if _, err := manage.Call(t.Context(), old, manage.ListTokens{InTenant: in}); err == nil {
		t.Error("the old token works in the new tenant")
	}
	tokens, log := tokensCall(t, operator, manage.ListTokens{InTenant: in}), tokensCall(t, operator, manage.ListAudit{InTenant: in})
	if len(tokens.Items)+len(log.Items) > 0 {
		t.Errorf("the new tenant has %v and %v", tokens, log)
	}
	tokensAwaitEnd(t, c.ConsoleURL(), old.Token)
}

// tokensReplica runs another console until the test ends, and returns its URL.
func tokensReplica(t *testing.T, config console.Config) string {
	for _, listener := range []*net.Listener{&config.Public, &config.Metrics} {
		var err error
		*listener, err = net.Listen("tcp", "127.0.0.1:0")
		framework.Must(t, err)
	}
	ended := make(chan error, 1)
	go func() { ended <- console.Run(t.Context(), config) }()
	t.Cleanup(func() { framework.Must(t, <-ended) })
	return "http://" + config.Public.Addr().String()
}

// TestTokensAcrossServers has a cluster of its own, since it stops servers and ends all of the operator's tokens.
func TestTokensAcrossServers(t *testing.T) {
	t.Parallel()
	c := framework.NewCluster(t)
	configs := make(chan console.Config, 1)
	lodge := c.StartLodge(t, framework.Options{Console: true, Routers: 1, Tuning: stack.Tuning{Console: func(config *console.Config) {
		select {
		case configs <- *config:
		default:
		}
	}}})
	tenant := c.Tenant(t)
	in := manage.InTenant{Tenant: tenant}
	developer := tokensCLI{t, map[string]string{
		"KUBECONFIG": framework.WriteKubeconfig(t, c.User(t, tenant, "lodge-developer"), tenant), "FISSION_STORAGESVC_URL": c.StorageURL,
	}}
	admin := tokensCLI{t, map[string]string{"KUBECONFIG": c.Kubeconfig, "FISSION_STORAGESVC_URL": c.StorageURL}}

	t.Log("a kubeconfig needs no console")
	lodge.Console.Stop()
	ci, kept := developer.create("ci"), admin.create("kept --role view -n "+tenant)
	developer.create("brief --expires 1h")
	developer.ok("revoke brief")
	developer.fails("create root --role operator", "operator's rights")
	developer.fails("list -n default", "forbidden")
	backend := admin.create("backend --role operator")
	if _, notes := admin.ok("create wide --role operator -n " + tenant); !strings.Contains(notes, "-n does not confine") {
		t.Errorf("an operator's token with -n comes with %q", notes)
	}
	admin.fails("revoke wide -n "+tenant, "--operator")
	admin.fails("revoke wide --operator -n "+tenant, "either")
	admin.ok("revoke wide --operator")
	want := []string{"ci (deploy, no expiry) by kubeconfig", "kept (view, no expiry) by kubeconfig", "backend (operator, no expiry) by operator"}
	if diff := cmp.Diff(want, slices.Concat(developer.list(""), admin.list("--operator"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	t.Log("those changes are in the audit logs")
	framework.Must(t, lodge.Console.Start())
	operator := manage.Client{URL: c.ConsoleURL(), Token: backend}
	tokensAwaitTenant(t, operator, tenant)
	var changes []string
	for _, entry := range slices.Concat(tokensCall(t, operator, manage.ListAudit{InTenant: in}).Items, tokensCall(t, operator, manage.ListOperatorAudit{}).Items) {
		changes = append(changes, fmt.Sprint(entry.Actor, " ", entry.Operation, " ", entry.Status))
	}
	want = []string{
		"kubeconfig revokeToken 404", "kubeconfig revokeToken 204", "kubeconfig createToken 201", "kubeconfig createToken 201", "kubeconfig createToken 201",
		"operator revokeOperatorToken 204", "operator createOperatorToken 201", "operator createOperatorToken 201",
	}
	if diff := cmp.Diff(want, changes); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	t.Log("a revocation reaches every replica, with its sessions and streams")
	replica := tokensReplica(t, <-configs)
	accounts := account.Client{URL: c.StorageURL, HTTP: c.HTTP}
	session, err := accounts.Begin(t.Context(), account.Visitor{Secret: ci})
	framework.Must(t, err)
	c.Deploy(t, tenant, "hello", "#!/bin/sh\necho called >&2\necho hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	awaitEnd := func(secret string) func() {
		api := manage.Client{URL: replica, Token: secret}
		tokensAwaitTenant(t, api, tenant)
		ctx, cancel := context.WithTimeout(t.Context(), framework.Timeout)
		open, opened := context.WithCancel(ctx)
		ended := make(chan error, 1)
		go func() {
			defer cancel()
			ended <- manage.Follow(ctx, api, manage.StreamLogs{InTenant: in, Tail: -1, Follow: true}, func(manage.LogEvent) { opened() })
		}()
		if <-open.Done(); ctx.Err() != nil {
			t.Fatalf("the stream did not open: %v", <-ended)
		}
		return func() { framework.Must(t, tokensRefused(<-ended, http.StatusUnauthorized)) }
	}
	tokensStream, sessionsStream := awaitEnd(ci), awaitEnd(session.Secret)
	tokensCall(t, operator, manage.RevokeToken{InTenant: in, Name: "ci"})
	tokensStream()
	sessionsStream()
	tokensAwaitEnd(t, replica, ci, session.Secret)
	tokensAwaitEnd(t, c.ConsoleURL(), ci, session.Secret)

	t.Log("storage that is away is no verdict on a token")
	viewer := manage.Client{URL: c.ConsoleURL(), Token: kept}
	lodge.Storage.Stop()
	_, err = manage.Call(t.Context(), viewer, manage.GetIdentity{})
	framework.Must(t, tokensRefused(err, http.StatusServiceUnavailable))
	developer.fails("list", "storage does not answer")
	framework.Must(t, lodge.Storage.Start())
	tokensAwaitTenant(t, viewer, tenant)

	t.Log("--all is for one owner, and takes a person's part in it")
	admin.ok("revoke --all --operator")
	tokensAwaitEnd(t, replica, backend)
	grant := tokensCall(t, viewer, manage.GetIdentity{}).Grants[0]
	elsewhere := manage.Grant{Tenant: "default", Role: manage.View, UID: string(framework.Await(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", "default")}, nil).UID)}
	session, err = accounts.Begin(t.Context(), account.Visitor{Person: manage.Identity{Name: "ann", Grants: []manage.Grant{grant, elsewhere}}})
	framework.Must(t, err)
	personsStream := awaitEnd(session.Secret)
	developer.ok("revoke --all")
	personsStream()
	tokensAwaitEnd(t, replica, kept)
	tokensAwaitTenant(t, manage.Client{URL: replica, Token: session.Secret}, elsewhere.Tenant)
}
