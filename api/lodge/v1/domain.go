package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AnnotationHostClaims on a Namespace lists the hosts that the tenant has claimed itself, as
// HOST=TIME in RFC 3339, separated by commas. A claim gives nothing until its TXT record is found.
const AnnotationHostClaims = "lodge.dev/host-claims"

// What marks the Ingress or HTTPRoute of a custom domain.
const (
	// RoleDomain is its value of LabelRole.
	RoleDomain = "domain"
	// LabelTenant names its tenant.
	LabelTenant = "lodge.dev/tenant"
	// AnnotationTLSSecret names the Secret, and the Certificate, that the host's certificate is expected in.
	AnnotationTLSSecret = "lodge.dev/tls-secret"
)

// Reasons of a [Domain], in the order in which they are met. ReasonIngressRefused is one too.
const (
	// ReasonInvalidHost: what the Namespace names is no host.
	ReasonInvalidHost = "InvalidHost"
	// ReasonHostReserved: the host is the platform's own.
	ReasonHostReserved = "HostReserved"
	// ReasonAwaitingProof: the claim's TXT record has not been found.
	ReasonAwaitingProof = "AwaitingProof"
	// ReasonClaimExpired: the claim was not granted in time, and is no longer looked at.
	ReasonClaimExpired = "ClaimExpired"
	// ReasonHostTaken: the tenant may have the host, but another holds it.
	ReasonHostTaken = "HostTaken"
	// ReasonAwaitingGrant: the tenant may have the host, and is about to get it.
	ReasonAwaitingGrant = "AwaitingGrant"
	// ReasonHostGranted: the routers serve the host. The install leaves its way in and its certificate to the operator.
	ReasonHostGranted = "HostGranted"
	// ReasonAwaitingIngress: no controller has taken the host's Ingress or HTTPRoute up.
	ReasonAwaitingIngress = "AwaitingIngress"
	// ReasonAwaitingDNS: the host does not resolve to the platform.
	ReasonAwaitingDNS = "AwaitingDNS"
	// ReasonAwaitingCertificate: cert-manager has no valid certificate for the host.
	ReasonAwaitingCertificate = "AwaitingCertificate"
	// ReasonHostReady: nothing is left to wait for.
	ReasonHostReady = "HostReady"
)

// Domain is the state of a host that a Namespace names, by the operator's grant or the tenant's
// claim. The tenant holds it if it is among the Tenant's hosts.
type Domain struct {
	// Host is the domain's name.
	Host string `json:"host"`
	// Reason is what the host waits for, or HostReady.
	Reason string `json:"reason"`
	// Message says more about the reason.
	// +optional
	Message string `json:"message,omitempty"`
	// ClaimedAt is the time of the claim that this state is about.
	// +optional
	ClaimedAt *metav1.Time `json:"claimedAt,omitempty"`
	// Proved is true once the claim's TXT record has been found.
	// +optional
	Proved bool `json:"proved,omitempty"`
	// Records are what the host needs at its DNS provider.
	// +optional
	Records []DNSRecord `json:"records,omitempty"`
	// URL is where a host that the tenant holds is called.
	// +optional
	URL string `json:"url,omitempty"`
}

// DNSRecord is a record in a domain's zone.
type DNSRecord struct {
	// Type is TXT for the proof, and CNAME, A or AAAA for the way to the platform.
	Type string `json:"type"`
	// Name is the record's full name.
	Name string `json:"name"`
	// Value is what the record must hold.
	Value string `json:"value"`
}

// Domain returns the state of a host, or the zero value.
func (s *TenantStatus) Domain(host string) Domain {
	for _, domain := range s.Domains {
		if domain.Host == host {
			return domain
		}
	}
	return Domain{}
}

// HeldHosts returns the hosts in the status of a Tenant, which may be nil.
func (o *Tenant) HeldHosts() []string {
	if o == nil {
		return nil
	}
	return o.Status.Hosts
}
