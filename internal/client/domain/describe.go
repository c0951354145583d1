package domain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/hostname"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

// reasonNotReported is the doctor's word too.
const reasonNotReported = "NotReported"

// named lists what the Namespace names, so a change shows before the executor has acted on it.
func named(ns *corev1.Namespace, report *lodgev1.Tenant) []manage.Domain {
	domains := []manage.Domain{}
	for _, host := range membership.HostsOf(ns).Named() {
		domains = append(domains, describe(ns, report, host))
	}
	return domains
}

func reported(report *lodgev1.Tenant) []manage.Domain {
	domains := []manage.Domain{}
	for _, state := range report.Status.Domains {
		domains = append(domains, view(report, state))
	}
	return domains
}

func describe(ns *corev1.Namespace, report *lodgev1.Tenant, host string) manage.Domain {
	claim, claimed := membership.HostsOf(ns).ClaimOf(host)
	state := report.Status.Domain(host)
	if !isAbout(state, claim) {
		state = lodgev1.Domain{Host: host, Reason: reasonNotReported, Message: "the platform has not looked at the domain yet"}
		if claimed {
			state.Records = []lodgev1.DNSRecord{hostname.Proof(ns.UID, host)}
		}
	}
	return view(report, state)
}

// isAbout reports whether the executor has seen a claim as it is now. The zero value stands for none.
func isAbout(state lodgev1.Domain, claim membership.Claim) bool {
	if state.ClaimedAt == nil {
		return state.Host != "" && claim.Since.IsZero()
	}
	return state.ClaimedAt.Time.Equal(claim.Since)
}

func view(report *lodgev1.Tenant, state lodgev1.Domain) manage.Domain {
	domain := manage.Domain{
		Host: state.Host, Granted: slices.Contains(report.Status.Hosts, state.Host) && state.Reason != lodgev1.ReasonHostReserved, URL: state.URL,
		State: manage.State{Reason: state.Reason, Message: state.Message},
	}
	domain.State.Health, domain.State.Remedy = judge(state.Reason)
	// Whatever else is in order, the routers answer no call of a tenant that is not.
	if ready := status.Ready(report); ready.Reason == lodgev1.ReasonSuspended && domain.Granted {
		domain.State = manage.State{Health: manage.Suspended, Reason: ready.Reason, Message: ready.Message}
	}
	for _, record := range state.Records {
		domain.Records = append(domain.Records, manage.DNSRecord{Type: record.Type, Name: record.Name, Value: record.Value, Purpose: purpose(record)})
	}
	return domain
}

// judge returns what a reason means to a customer, and what a customer can do about it.
func judge(reason string) (manage.Health, string) {
	switch reason {
	case lodgev1.ReasonHostReady:
		return manage.Ready, ""
	case lodgev1.ReasonAwaitingProof:
		return manage.Pending, "Create the TXT record at your DNS provider. It is found by itself, which can take some minutes."
	case lodgev1.ReasonAwaitingDNS:
		return manage.Pending, "Create the record at your DNS provider, and delete the host's other A, AAAA and CNAME records."
	case lodgev1.ReasonClaimExpired:
		return manage.Broken, "Add the domain again, or remove it."
	case lodgev1.ReasonHostTaken:
		return manage.Broken, "If the other tenant is yours, remove the domain there. If not, ask the platform's operator."
	case lodgev1.ReasonInvalidHost, lodgev1.ReasonHostReserved:
		return manage.Broken, "Remove the domain."
	case lodgev1.ReasonIngressRefused:
		return manage.Broken, "Tell the platform's operator."
	default:
		return manage.Pending, ""
	}
}

func purpose(record lodgev1.DNSRecord) string {
	switch record.Type {
	case "TXT":
		return "Proves that the domain is yours. Keep it."
	case "CNAME":
		return "Leads calls here. At the top of a zone, use your provider's ALIAS or ANAME."
	default:
		return "Leads calls here."
	}
}
