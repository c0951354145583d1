package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

func TestTenantRevoke(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, other := c.Tenant(t), c.Tenant(t)
	env := c.Environment(tenant, "binary", func(env *fissionv1.Environment) { env.Spec.Poolsize = 1 })
	c.Create(t, env, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "db"), StringData: map[string]string{"password": "x"}})
	c.Deploy(t, tenant, "warm", "echo warm")
	c.AwaitBody(t, tenant, "/warm", "warm")
	var warm []corev1.Pod
	framework.Eventually(t, func() error {
		warm = c.Pods(t, tenant, map[string]string{fissionv1.LabelFunctionName: "warm"})
		if pods := c.Pods(t, tenant, nil); len(warm) != 1 || len(pods) != 2 {
			return fmt.Errorf("%d of %d pods are warm, want one and a spare", len(warm), len(pods))
		}
		return nil
	})
	fetcher := &corev1.ServiceAccount{ObjectMeta: framework.Meta(tenant, string(rights.Fetcher))}
	framework.Update(t, c, fetcher, func(sa *corev1.ServiceAccount) {
		sa.Annotations = map[string]string{"example.com/role": "kept"}
	})

	developer := c.User(t, tenant, "lodge-developer")
	yearsToken := func(audiences ...string) string {
		request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: audiences, ExpirationSeconds: new(int64(365 * 24 * 3600))}}
		issued, err := kubernetes.NewForConfigOrDie(developer).CoreV1().ServiceAccounts(tenant).CreateToken(t.Context(), fetcher.Name, request, metav1.CreateOptions{})
		framework.Must(t, err)
		return issued.Status.Token
	}
	holder := rest.AnonymousClientConfig(c.REST)
	holder.BearerToken = yearsToken()
	readSecret := func() error {
		_, err := kubernetes.NewForConfigOrDie(holder).CoreV1().Secrets(tenant).Get(t.Context(), "db", metav1.GetOptions{})
		return err
	}
	atGateway := func(path, token string) framework.Request {
		return framework.Request{BaseURL: c.GatewayURL, Path: "/v1/namespaces/" + tenant + path, Header: http.Header{headers.Token: {token}}}
	}
	requests := []framework.Request{atGateway("/functions/warm", yearsToken("lodge")), atGateway(account.PathTokens, yearsToken(account.TokensAudience))}
	own, others := c.API(t, tenant, manage.Deploy), c.API(t, other, manage.Deploy)
	expect := func(valid bool, status int) {
		t.Helper()
		switch err := readSecret(); {
		case valid && err != nil, !valid && !apierrors.IsUnauthorized(err):
			t.Errorf("reading a Secret gave %v", err)
		}
		for _, request := range requests {
			if got := c.Call(t, request); got.Status != status {
				t.Errorf("%s answered %s, want %d", request.Path, got, status)
			}
		}
		if _, err := manage.Call(t.Context(), own, &manage.GetTenant{InTenant: manage.InTenant{Tenant: tenant}}); (err == nil) != valid {
			t.Errorf("Lodge's token gave %v", err)
		}
	}

	for want, env := range map[string]map[string]string{
		"forbidden":                {"KUBECONFIG": framework.WriteKubeconfig(t, developer, tenant)},
		"lodge token revoke --all": {manage.EnvURL: c.ConsoleURL(), manage.EnvToken: own.Token},
	} {
		if _, notes, exit := runLodge(t, env, "", "tenant", "revoke", tenant); exit != 1 || !strings.Contains(notes, want) {
			t.Errorf("a customer's revoke ended with %d and %q, want %q", exit, notes, want)
		}
	}
	expect(true, http.StatusOK)

	out, notes, exit := runLodge(t, map[string]string{"KUBECONFIG": c.Kubeconfig, "LODGE_GATEWAY_URL": c.GatewayURL}, "", "tenant", "revoke", tenant)
	if exit != 0 || !strings.Contains(out, "credentials revoked") || !strings.Contains(notes, "these RoleBindings stay") {
		t.Fatalf("revoke ended with %d: %s%s", exit, out, notes)
	}
	expect(false, http.StatusUnauthorized)
	_, err := manage.Call(t.Context(), others, &manage.GetTenant{InTenant: manage.InTenant{Tenant: other}})
	framework.Must(t, err)

	if got := c.Get(t, tenant, "/warm"); got.Text() != "warm" {
		t.Errorf("the warm function answered %s", got)
	}
	if pod := framework.Await(t, c, &warm[0], nil); pod.DeletionTimestamp != nil {
		t.Error("the warm pod is being replaced")
	}
	if got := framework.Await(t, c, fetcher, nil).Annotations; got["example.com/role"] != "kept" {
		t.Errorf("the account has the annotations %v", got)
	}
	// The old spare could not have read this Secret.
	c.Deploy(t, tenant, "cold", "echo cold", func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Namespace: tenant, Name: "db"}} })
	c.AwaitRouted(t, framework.Request{Tenant: tenant, Path: "/cold"})
	if got := c.Get(t, tenant, "/cold"); got.Text() != "cold" {
		t.Errorf("a first call answered %s", got)
	}
}
