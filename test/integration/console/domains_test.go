package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/console"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// domainOwner is a customer with a token.
type domainOwner struct {
	api manage.Client
	in  manage.InTenant
}

func domainOwnerOf(t *testing.T, c *framework.Cluster, edits ...func(*corev1.Namespace)) domainOwner {
	t.Helper()
	tenant := c.Tenant(t, edits...)
	o := domainOwner{c.API(t, tenant, manage.Deploy), manage.InTenant{Tenant: tenant}}
	framework.Eventually(t, func() error {
		_, err := manage.Call(t.Context(), o.api, manage.ListDomains{InTenant: o.in})
		return err
	})
	return o
}

func (o domainOwner) add(t *testing.T, host string) (manage.Domain, error) {
	return manage.Call(t.Context(), o.api, manage.AddDomain{InTenant: o.in, Body: manage.DomainSpec{Host: host}})
}

func (o domainOwner) await(t *testing.T, host, reason, says string) (got manage.Domain) {
	t.Helper()
	framework.Eventually(t, func() (err error) {
		got, err = manage.Call(t.Context(), o.api, manage.GetDomain{InTenant: o.in, Host: host})
		if err == nil && got.State.Reason == reason && strings.Contains(got.State.Message, says) {
			return nil
		}
		return fmt.Errorf("the domain is %+v, want %s with %q: %w", got, reason, says, err)
	})
	return got
}

func (o domainOwner) lodge(t *testing.T, wantExit int, says string, args ...string) {
	t.Helper()
	domainCommand(t, map[string]string{manage.EnvURL: o.api.URL, manage.EnvToken: o.api.Token}, wantExit, says, args...)
}

func domainCommand(t *testing.T, env map[string]string, wantExit int, says string, args ...string) {
	t.Helper()
	stdout, stderr, exit := runLodge(t, env, "", append([]string{"domain"}, args...)...)
	if t.Logf("lodge domain %s\n%s%s", strings.Join(args, " "), stdout, stderr); exit != wantExit || !strings.Contains(stdout+stderr, says) {
		t.Fatalf("it exits with %d, want %d and %q", exit, wantExit, says)
	}
}

func TestDomainWithAToken(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	owner, rival := domainOwnerOf(t, c), domainOwnerOf(t, c)
	c.Deploy(t, owner.in.Tenant, "shop", "echo mine")
	zone := framework.Unique("zone") + ".example"
	pasted, host := " Bücher."+strings.ToUpper(zone)+".", "xn--bcher-kva."+zone

	owner.lodge(t, 0, "No domains", "list")
	owner.lodge(t, 0, "_lodge-challenge."+host, "add", pasted)
	proof := owner.await(t, host, lodgev1.ReasonAwaitingProof, "no such record").Records[0]
	nameServer.Set(t, "TXT", proof.Name, "lodge-verify=mistyped")
	if got := owner.await(t, host, lodgev1.ReasonAwaitingProof, "lodge-verify=mistyped"); got.Granted || got.State.Health != manage.Pending {
		t.Errorf("without proof, the domain is %+v", got)
	}
	nameServer.Set(t, "TXT", proof.Name, proof.Value)
	owner.lodge(t, 0, "is granted", "wait", pasted)
	for router := range c.RouterURLs {
		c.AwaitResponse(t, framework.Request{Host: host, Path: "/shop", Router: router}, func(r framework.Response) error {
			if r.Text() != "mine" {
				return fmt.Errorf("want %q", "mine")
			}
			return nil
		})
	}

	// To the rival, a host that is held looks like any other, and the holder's record proves nothing.
	claimed, err := rival.add(t, host)
	framework.Must(t, err)
	rival.await(t, host, lodgev1.ReasonAwaitingProof, proof.Value)
	nameServer.Set(t, "TXT", proof.Name, claimed.Records[0].Value)
	if got := rival.await(t, host, lodgev1.ReasonHostTaken, ""); got.Granted || strings.Contains(fmt.Sprint(got), owner.in.Tenant) {
		t.Errorf("the rival sees %+v", got)
	}
	rival.lodge(t, 1, "another tenant holds", "wait", host)
	owner.lodge(t, 0, "HostGranted", "list")

	owner.lodge(t, 0, "removed", "remove", pasted)
	owner.lodge(t, 1, "has no domain", "remove", host)
	owner.lodge(t, 1, "has no domain", "wait", host)
	rival.await(t, host, lodgev1.ReasonHostGranted, "")
}

func TestDomainRefusals(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	owner := domainOwnerOf(t, c)
	for host, cause := range map[string]string{
		"https://b.example/": "without a scheme", "*.b.example": "wildcard", "192.0.2.1": "IP address", "co.uk": "public suffix", " ": "empty",
		"other." + c.Domain: "reserved", console.LocalHost: "reserved", "a.example,b.example": "DNS name",
	} {
		if _, err := owner.add(t, host); problem.As(err) == nil || problem.As(err).Status != http.StatusUnprocessableEntity || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want a refusal with %q", host, err, cause)
		}
	}
	owner.lodge(t, 0, "No domains", "list")

	developer := map[string]string{"KUBECONFIG": framework.WriteKubeconfig(t, c.User(t, owner.in.Tenant, "lodge-developer"), owner.in.Tenant)}
	host := framework.Unique("shop") + ".example"
	domainCommand(t, developer, 1, "use a token", "add", host)
	owner.lodge(t, 0, `"type": "TXT"`, "add", host, "-o", "json")
	domainCommand(t, developer, 0, "lodge-verify=", "show", host)
}

func TestDomainLimit(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan"))}
	plan.Spec.Limits.Domains = new(int32(3))
	c.Create(t, plan)
	zone := framework.Unique("zone") + ".example"
	owner := domainOwnerOf(t, c, func(ns *corev1.Namespace) {
		ns.Annotations[lodgev1.AnnotationPlan], ns.Annotations[lodgev1.AnnotationHosts] = plan.Name, "granted."+zone
		ns.Annotations[lodgev1.AnnotationHostClaims] = "old." + zone + "=2020-01-01T00:00:00Z"
	})
	owner.await(t, "old."+zone, lodgev1.ReasonClaimExpired, "add the domain again")

	// The console holds no lock, so these meet only in the API server, as those of two replicas would.
	var adding sync.WaitGroup
	var added atomic.Int32
	for i := range 6 {
		adding.Go(func() {
			if _, err := owner.add(t, fmt.Sprintf("h%d.%s", i, zone)); err == nil {
				added.Add(1)
			} else if p := problem.As(err); p == nil || p.Limit != "domains" {
				t.Errorf("want the plan's limit, got %v", err)
			}
		})
	}
	adding.Wait()
	all, err := manage.All(t.Context(), owner.api, &manage.ListDomains{InTenant: owner.in, Paging: manage.Paging{Limit: 2}})
	if err != nil || added.Load() != 2 || len(all) != 3 {
		t.Fatalf("%d were added, and the tenant has %+v: %v", added.Load(), all, err)
	}
	owner.lodge(t, 0, "is pending", "add", all[2].Host)
	owner.lodge(t, 0, "removed", "remove", "granted."+zone)
	owner.lodge(t, 0, "is pending", "add", "old."+zone)
	owner.lodge(t, 1, "limits domains to 3", "add", "more."+zone)
}
