package domain

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/model/hostname"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
)

const notLookedUp = "it has not been looked up yet"

// survey decides the state of one tenant's hosts, and collects the questions and the deadline that those depend on.
type survey struct {
	*Options
	rules  membership.Rules
	tenant string
	uid    types.UID
	hosts  membership.Hosts
	status *lodgev1.TenantStatus

	// taken reports whether another tenant holds a host.
	taken  func(host string) bool
	latest func(question) *answer
	open   func(host string) entrance

	clock     kube.Soonest
	questions []question
}

// judgement is the state of one host as it is being decided.
type judgement struct {
	lodgev1.Domain
	claim membership.Claim
	// before is the last state, or the zero value if that was about an earlier claim.
	before lodgev1.Domain
}

func (j *judgement) is(reason, format string, args ...any) {
	j.Reason, j.Message = reason, fmt.Sprintf(format, args...)
}

func (s *survey) judge(host string) lodgev1.Domain {
	claim, claimed := s.hosts.ClaimOf(host)
	j := &judgement{Domain: lodgev1.Domain{Host: host}, claim: claim}
	if !claim.Since.IsZero() {
		j.ClaimedAt = &metav1.Time{Time: claim.Since}
	}
	last := s.status.Domain(host)
	if last.ClaimedAt.Equal(j.ClaimedAt) {
		j.before = *last.DeepCopy()
	}
	granted, held := slices.Contains(s.hosts.CustomHosts, host), slices.Contains(s.status.Hosts, host)
	if s.refuse(j, granted) {
		return j.Domain
	}

	j.Proved = claimed && last.Proved
	if j.Proved || !granted {
		j.Records = []lodgev1.DNSRecord{hostname.Proof(s.uid, host)}
	}
	// A host that is held stays, whatever becomes of its record.
	settled := held && j.Proved
	switch {
	case !granted && !settled && !s.prove(j):
	case held:
		s.serve(j)
	case s.taken(host):
		j.is(lodgev1.ReasonHostTaken, "another tenant holds this host; it passes to this one when that one gives it up")
	default:
		j.is(lodgev1.ReasonAwaitingGrant, "the host is about to be granted")
	}
	return j.Domain
}

// refuse reports whether a host can never be the tenant's. The operator may grant more than a tenant may claim.
func (s *survey) refuse(j *judgement, granted bool) bool {
	var invalid error
	switch {
	case slices.Contains(s.hosts.BadHosts, j.Host):
		_, invalid = hostname.Granted(j.Host)
	case s.isReserved(j.Host, granted):
		j.is(lodgev1.ReasonHostReserved, "host %q belongs to the platform; use a domain of your own", j.Host)
		return true
	case !granted:
		var host string
		if host, invalid = hostname.Claimable(j.Host); invalid == nil && host != j.Host {
			invalid = fmt.Errorf("host %q must be written as %s", j.Host, host)
		}
	}
	if invalid != nil {
		j.is(lodgev1.ReasonInvalidHost, "%v", invalid)
	}
	return invalid != nil
}

func (s *survey) isReserved(host string, granted bool) bool {
	if s.rules.IsConsoleHost(host) {
		return true
	}
	inDomain := s.rules.Domain != "" && strings.HasSuffix("."+host, "."+routing.NormalHost(s.rules.Domain))
	platforms := inDomain || slices.Contains(s.OwnHosts, host)
	return platforms && !granted
}

// prove reports whether a claim stands proved. Until then its state says nothing of other tenants.
func (s *survey) prove(j *judgement) bool {
	expired := s.clock.Reached(j.claim.Expires())
	if expired && j.before.Reason == lodgev1.ReasonClaimExpired {
		j.Domain = j.before
		return false
	}
	// Even a claim that has run out gets one lookup, which gives a host back after its Tenant was lost.
	proof := j.Records[0]
	got := s.ask(j, proof)
	switch {
	case got != nil:
		j.Proved = got.found
	case j.before.Reason == lodgev1.ReasonAwaitingProof:
		j.Domain = j.before
		return false
	case j.Proved:
		return true
	default:
		j.is(lodgev1.ReasonAwaitingProof, "waiting for the TXT record %s: %s", proof.Name, notLookedUp)
		return false
	}
	inVain := !j.Proved || s.taken(j.Host)
	switch {
	case expired && inVain:
		j.Proved, j.Records = false, nil
		j.is(lodgev1.ReasonClaimExpired, "the claim was not granted within %d days; add the domain again", membership.ClaimLifetime/(24*time.Hour))
	case !j.Proved:
		j.is(lodgev1.ReasonAwaitingProof, "waiting for the TXT record %s: %s", proof.Name, got.instead)
	}
	return j.Proved
}

// serve follows a host that the tenant holds along the way that a call takes.
func (s *survey) serve(j *judgement) {
	if s.Expose == "" {
		targets := s.Targets
		if len(targets) == 0 && s.rules.Domain != "" {
			targets = []string{routing.NormalHost(s.tenant + "." + s.rules.Domain)}
		}
		j.URL, j.Records = routing.URLOf(s.PublicURL, j.Host), append(j.Records, pointing(j.Host, targets)...)
		j.is(lodgev1.ReasonHostGranted, "calls that reach the platform with this host are served; its operator sees to the way in and the certificate, which are not checked")
		return
	}
	way, targets := s.open(j.Host), s.Targets
	if len(targets) == 0 {
		targets = way.addresses
	}
	j.URL, j.Records = "http://"+j.Host, append(j.Records, pointing(j.Host, targets)...)
	if s.needsCertificate() {
		j.URL = "https://" + j.Host
	}
	if !way.notAfter.IsZero() && s.clock.Reached(way.notAfter) {
		way.uncertified = "the certificate has expired, and has not been renewed"
	}
	// An idle tenant is not polled for, so DNS is taken as it was while all else is.
	stillReady := j.before.Reason == lodgev1.ReasonHostReady && way.uncertified == "" && slices.Equal(j.before.Records, j.Records)
	switch {
	case way.refused:
		j.is(lodgev1.ReasonIngressRefused, "the platform could not open a way in for the host; its operator finds the cause in the executor's log")
	case way.unrouted != "":
		j.is(lodgev1.ReasonAwaitingIngress, "%s", way.unrouted)
	case !stillReady && !s.pointsHere(j, targets):
	case way.uncertified != "":
		j.is(lodgev1.ReasonAwaitingCertificate, "%s", way.uncertified)
	default:
		j.is(lodgev1.ReasonHostReady, "")
	}
}

func (s *survey) pointsHere(j *judgement, targets []string) bool {
	got := s.ask(j, lodgev1.DNSRecord{Name: j.Host, Value: strings.Join(targets, ",")})
	if got == nil && slices.Equal(j.before.Records, j.Records) {
		// A new leader has no answers yet, and repeats the last one's.
		switch j.before.Reason {
		case lodgev1.ReasonAwaitingDNS:
			j.is(j.before.Reason, "%s", j.before.Message)
			return false
		case lodgev1.ReasonAwaitingCertificate, lodgev1.ReasonHostReady:
			return true
		}
	}
	if got = cmp.Or(got, &answer{instead: notLookedUp}); !got.found {
		j.is(lodgev1.ReasonAwaitingDNS, "waiting for %s to point at %s: %s", j.Host, strings.Join(targets, ", "), got.instead)
	}
	return got.found
}

func (s *survey) ask(j *judgement, record lodgev1.DNSRecord) *answer {
	q := question{tenant: s.tenant, record: record, claimed: j.claim.Since}
	s.questions = append(s.questions, q)
	return s.latest(q)
}

// pointing returns the records that lead a host to the targets. A name can have only one CNAME, and nothing beside it.
func pointing(host string, targets []string) (records []lodgev1.DNSRecord) {
	for _, target := range targets {
		switch address, err := netip.ParseAddr(target); {
		case err != nil:
			return []lodgev1.DNSRecord{{Type: "CNAME", Name: host, Value: target}}
		case address.Is4():
			records = append(records, lodgev1.DNSRecord{Type: "A", Name: host, Value: target})
		default:
			records = append(records, lodgev1.DNSRecord{Type: "AAAA", Name: host, Value: target})
		}
	}
	return records
}
