package domains_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/domain"
	"lodge.dev/lodge/test/framework"
)

func TestDomainMove(t *testing.T) {
	p := start(t, framework.Shared(t), domain.Policy{})
	older, newer := p.serving(t, "a"), p.serving(t, "b")
	const granted, claimed = "granted.example", "claimed.example"
	wantText(t, p.lodge(t, 0, "tenant", "add", newer, "--host", "Granted.Example."), "is ready")
	p.publish(t, p.claim(t, newer, claimed))
	p.await(t, newer, claimed, lodgev1.ReasonHostGranted, "")

	for _, host := range []string{granted, claimed, newer + ".localhost"} {
		wantText(t, p.lodge(t, 1, "tenant", "add", older, "--host", host), host, "held by tenant", newer)
	}
	wantText(t, p.lodge(t, 1, "tenant", "add", older, "--host", "https://b.example"), "without a scheme")
	if ns := framework.Await(t, p.Cluster, &corev1.Namespace{ObjectMeta: framework.Meta("", older)}, nil); len(ns.Annotations) > 0 {
		t.Errorf("the refusals have left %v", ns.Annotations)
	}

	// Once the routers serve the last item, they have seen the others.
	p.grant(t, older, granted+","+claimed+",https://b.example,own.example")
	stays := func() {
		t.Helper()
		p.awaitServed(t, "own.example", older)
		p.expectServed(t, granted, newer)
		p.expectServed(t, claimed, newer)
	}
	p.awaitServed(t, claimed, newer)
	stays()
	if state := p.await(t, older, granted, lodgev1.ReasonHostTaken, ""); strings.Contains(state.Message, newer) {
		t.Errorf("%q names the holder", state.Message)
	}
	p.await(t, older, "https://b.example", lodgev1.ReasonInvalidHost, "without a scheme")
	if hosts := framework.Await(t, p.Cluster, framework.TenantOf(older), nil).Status.Hosts; !slices.Equal(hosts, []string{older + ".localhost", "own.example"}) {
		t.Errorf("the older tenant has %v", hosts)
	}
	wantText(t, p.lodge(t, 0, "domain", "list", "-n", older), "HostTaken", "InvalidHost", "HostGranted")

	// Nothing is left of what any process remembered, or of the proof.
	p.dns.Set(t, "TXT", "_lodge-challenge."+claimed)
	for _, server := range slices.Concat(p.Lodge.Executors, p.Lodge.Routers) {
		p.Lodge.Restart(t, server)
	}
	p.lodge(t, 0, "tenant", "add", older, "--host", "later.example", "--remove-host", "https://b.example")
	p.await(t, older, "https://b.example", "", "")
	p.await(t, older, claimed, lodgev1.ReasonHostTaken, "")
	stays()

	p.lodge(t, 0, "tenant", "add", newer, "--remove-host", claimed)
	p.awaitServed(t, claimed, older)
	p.Unlabel(t, newer)
	p.await(t, older, granted, lodgev1.ReasonHostGranted, "")
	p.awaitServed(t, granted, older)
}

func TestTwoProveAtOnce(t *testing.T) {
	p := start(t, framework.Shared(t), domain.Policy{})
	tenants := []string{p.Tenant(t), p.Tenant(t)}
	proofs := map[string][]string{}
	for i := range 8 {
		for _, tenant := range tenants {
			record := p.claim(t, tenant, fmt.Sprintf("both-%d.example", i))
			proofs[record.Name] = append(proofs[record.Name], record.Value)
		}
	}
	// The next leader finds every record at the same moment.
	p.Lodge.Executors[0].Stop()
	for name, values := range proofs {
		p.dns.Set(t, "TXT", name, values...)
	}
	changes, err := p.Client.Watch(t.Context(), &lodgev1.TenantList{})
	framework.Must(t, err)
	defer changes.Stop()
	p.Lodge.Restart(t, p.Lodge.Executors[0])

	// Every status that is ever written counts, so a host that was held for a moment would show.
	holders, latest := map[string]string{}, map[string][]lodgev1.Domain{}
	framework.Eventually(t, func() error {
		for more := true; more; {
			select {
			case change := <-changes.ResultChan():
				report, ok := change.Object.(*lodgev1.Tenant)
				if !ok {
					t.Fatalf("the watch has ended: %v", change)
				}
				latest[report.Name] = report.Status.Domains
				for _, host := range report.Status.Hosts {
					if holder, held := holders[host]; held && holder != report.Name {
						t.Fatalf("%s went to %s and to %s", host, holder, report.Name)
					}
					holders[host] = report.Name
				}
			default:
				more = false
			}
		}
		reasons := map[string]int{}
		for _, state := range slices.Concat(latest[tenants[0]], latest[tenants[1]]) {
			reasons[state.Reason]++
		}
		if reasons[lodgev1.ReasonHostGranted] != len(proofs) || reasons[lodgev1.ReasonHostTaken] != len(proofs) {
			return fmt.Errorf("the states are %v", reasons)
		}
		return nil
	})
}

func TestHostComesBackAfterItsTenantIsDeleted(t *testing.T) {
	p := start(t, framework.Shared(t), domain.Policy{})
	tenant := p.serving(t, "a")
	const host = "lost.example"
	p.publish(t, p.claim(t, tenant, host))
	p.await(t, tenant, host, lodgev1.ReasonHostGranted, "")
	framework.Update(t, p.Cluster, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) {
		ns.Annotations[lodgev1.AnnotationHostClaims] = host + "=2020-01-01T00:00:00Z"
	})
	p.Delete(t, framework.TenantOf(tenant))
	p.await(t, tenant, host, lodgev1.ReasonHostGranted, "")
}
