package domain

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/model/membership"
)

const shop = "shop.example"

// world is a tenant that has claimed shop an hour ago, on an install with Ingresses.
type world struct {
	survey
	answers map[string]*answer
	way     entrance
}

func newWorld() *world {
	w := &world{answers: map[string]*answer{}, way: entrance{addresses: []string{"192.0.2.1"}}}
	w.survey = survey{
		Options: &Options{Policy: Policy{Expose: Ingress}, OwnHosts: []string{"api.platform.example"}},
		rules:   membership.Rules{Domain: "fn.example", ConsoleHost: "console.example"},
		tenant:  "acme", uid: "uid", status: &lodgev1.TenantStatus{}, clock: kube.Soonest{Now: time.Unix(1e9, 0)},
		taken:  func(string) bool { return false },
		latest: func(q question) *answer { return w.answers[q.record.Type] },
		open:   func(string) entrance { return w.way },
	}
	w.hosts.Claim(shop, w.clock.Now.Add(-time.Hour))
	return w
}

// step judges once, and keeps the outcome as the status.
func (w *world) step(host string) lodgev1.Domain {
	w.questions = nil
	got := w.judge(host)
	w.status.Domains = []lodgev1.Domain{got}
	return got
}

func (w *world) publish() { w.answers["TXT"] = &answer{found: true} }
func (w *world) rival()   { w.taken = func(string) bool { return true } }
func (w *world) expire()  { w.clock.Now = w.clock.Now.Add(membership.ClaimLifetime) }

func (w *world) hold() {
	w.publish()
	w.step(shop)
	w.status.Hosts = []string{shop}
}

func (w *world) point() {
	w.hold()
	w.answers[""] = &answer{found: true}
	w.step(shop)
}

func TestJudge(t *testing.T) {
	tests := map[string]struct {
		arrange       func(*world)
		reason, says  string
		proved, polls bool
	}{
		"new claim": {func(*world) {}, lodgev1.ReasonAwaitingProof, notLookedUp, false, true},
		"wrong record": {
			func(w *world) { w.answers["TXT"] = &answer{instead: `found "x"`} }, lodgev1.ReasonAwaitingProof, `found "x"`, false, true,
		},
		"a holder stays unknown without proof": {
			func(w *world) { w.rival(); w.answers["TXT"] = &answer{instead: "none"} }, lodgev1.ReasonAwaitingProof, "none", false, true,
		},
		"proved":           {(*world).publish, lodgev1.ReasonAwaitingGrant, "", true, true},
		"proved and taken": {func(w *world) { w.publish(); w.rival() }, lodgev1.ReasonHostTaken, "another tenant", true, true},
		"proof goes while it is taken": {
			func(w *world) { w.publish(); w.rival(); w.step(shop); w.answers["TXT"] = &answer{} }, lodgev1.ReasonAwaitingProof, "", false, true,
		},
		"expired": {
			func(w *world) { w.answers["TXT"] = &answer{}; w.expire(); w.step(shop); w.publish() }, lodgev1.ReasonClaimExpired, "7 days", false, false,
		},
		"expired while it is taken": {
			func(w *world) { w.publish(); w.rival(); w.step(shop); w.expire(); w.step(shop) }, lodgev1.ReasonClaimExpired, "", false, false,
		},
		"an old claim whose Tenant was lost": {func(w *world) { w.publish(); w.expire() }, lodgev1.ReasonAwaitingGrant, "", true, true},
		"not exposed":                        {func(w *world) { w.hold(); w.Expose = "" }, lodgev1.ReasonHostGranted, "not checked", true, false},
		"refused":                            {func(w *world) { w.hold(); w.way.refused = true }, lodgev1.ReasonIngressRefused, "operator", true, false},
		"no address":                         {func(w *world) { w.hold(); w.way = entrance{unrouted: "no"} }, lodgev1.ReasonAwaitingIngress, "no", true, false},
		"DNS unknown":                        {(*world).hold, lodgev1.ReasonAwaitingDNS, "192.0.2.1", true, true},
		"no certificate":                     {func(w *world) { w.point(); w.way.uncertified = "no" }, lodgev1.ReasonAwaitingCertificate, "no", true, true},
		"certificate ran out":                {func(w *world) { w.point(); w.way.notAfter = w.clock.Now }, lodgev1.ReasonAwaitingCertificate, "expired", true, true},
		"ready":                              {(*world).point, lodgev1.ReasonHostReady, "", true, false},
		"ready, long after, under a new leader": {
			func(w *world) { w.point(); w.expire(); clear(w.answers) }, lodgev1.ReasonHostReady, "", true, false,
		},
		"the platform's address changes": {
			func(w *world) { w.point(); clear(w.answers); w.way.addresses = []string{"lb.example"} }, lodgev1.ReasonAwaitingDNS, "lb.example", true, true,
		},
		"added again": {
			func(w *world) { w.point(); clear(w.answers); w.hosts.Claim(shop, w.clock.Now) }, lodgev1.ReasonAwaitingDNS, notLookedUp, true, true,
		},
		"the operator's grant is no proof": {
			func(w *world) {
				w.hosts.Grant(shop)
				w.status.Hosts = []string{shop}
				w.step(shop)
				w.hosts.CustomHosts = nil
			},
			lodgev1.ReasonAwaitingProof, "", false, true,
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			tt.arrange(w)
			got := w.step(shop)
			if got.Reason != tt.reason || !strings.Contains(got.Message, tt.says) || got.Proved != tt.proved {
				t.Errorf("the state is %+v, want %s with %q, proved %t", got, tt.reason, tt.says, tt.proved)
			}
			if polls := len(w.questions) > 0; polls != tt.polls {
				t.Errorf("it asks %+v", w.questions)
			}
		})
	}
}

func TestSomeHostsAreNeverClaimed(t *testing.T) {
	for host, want := range map[string]string{
		"fn.example": lodgev1.ReasonHostReserved, "a.b.fn.example": lodgev1.ReasonHostReserved, "console.example": lodgev1.ReasonHostReserved,
		"api.platform.example": lodgev1.ReasonHostReserved, "Shop.example": lodgev1.ReasonInvalidHost, "co.uk": lodgev1.ReasonInvalidHost,
		"myfn.example": lodgev1.ReasonAwaitingGrant,
	} {
		w := newWorld()
		w.publish()
		w.hosts.Claim(host, w.clock.Now)
		w.status.Domains = []lodgev1.Domain{{Host: host, Proved: true, ClaimedAt: &metav1.Time{Time: w.clock.Now}}}
		if got := w.step(host); got.Reason != want || got.Proved != (want == lodgev1.ReasonAwaitingGrant) {
			t.Errorf("%s is %+v, want %s", host, got, want)
		}
	}
}

func TestLookupsBackOffAndEnd(t *testing.T) {
	lookups := 0
	for waited := time.Duration(0); pause(waited) > 0 && lookups <= 1100; waited += pause(waited) {
		lookups++
	}
	if lookups > 1100 || pause(time.Minute) > 10*time.Second {
		t.Errorf("a claim costs %d lookups, with a pause of %s after a minute", lookups, pause(time.Minute))
	}
}

func TestNamesAreValidAndNoTenantsToUse(t *testing.T) {
	long := strings.Repeat("a.", 117)
	name := nameOf("acme", long+"example")
	if len(name) > 63 || strings.Contains(name, ".") || !strings.HasPrefix(name, "lodge-") {
		t.Errorf("the name is %q", name)
	}
	if name == nameOf("acme", long+"test") || name == nameOf("other", long+"example") {
		t.Error("two hosts share a name")
	}
}

func TestPolicyCheck(t *testing.T) {
	for cause, policy := range map[string]Policy{
		"not by":      {Expose: "ingress"},
		"parentRefs":  {Expose: HTTPRoute},
		"target is":   {Expose: HTTPRoute, ParentRefs: []map[string]any{{"name": "edge"}}},
		"and a port":  {Resolver: "192.0.2.53"},
		"a scheme":    {Targets: []string{"https://edge.example"}},
		"one name":    {Targets: []string{"a.example", "192.0.2.1"}},
		"annotations": {Annotations: map[string]string{"a b": ""}},
	} {
		if err := policy.Check(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v, want %q", policy, err, cause)
		}
	}
}
