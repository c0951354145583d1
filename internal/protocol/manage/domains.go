package manage

import (
	"net/http"
)

// Domain is a host that a tenant holds or has claimed.
type Domain struct {
	Host    string      `json:"host"`
	Granted bool        `json:"granted" doc:"Whether the tenant holds it."`
	State   State       `json:"state" doc:"What it waits for, until it is ready."`
	Records []DNSRecord `json:"records,omitempty" doc:"What to create at the domain's DNS provider."`
	URL     string      `json:"url,omitempty"`
}

// DNSRecord is a record that a domain needs.
type DNSRecord struct {
	Type    string `json:"type"`
	Name    string `json:"name"`
	Value   string `json:"value"`
	Purpose string `json:"purpose"`
}

// DomainSpec names a host.
type DomainSpec struct {
	Host string `json:"host" maxLength:"300" doc:"A DNS name, such as www.example.com. Adding one again renews its claim, and has its records looked up at once."`
}

// ListDomains lists a tenant's domains.
type ListDomains struct {
	Returns[Page[Domain]]
	InTenant
	Paging
}

// Op implements [Request].
func (ListDomains) Op() Op {
	return Op{
		ID: "listDomains", Method: http.MethodGet, Path: tenantPath + "/domains", Needs: View,
		Topic: "Domains", Summary: "List a tenant's domains",
	}
}

// AddDomain claims a domain, which is granted once its DNS record is found.
type AddDomain struct {
	Returns[Domain]
	InTenant
	Body DomainSpec
}

// Op implements [Request].
func (AddDomain) Op() Op {
	return Op{
		ID: "addDomain", Method: http.MethodPost, Path: tenantPath + "/domains", Needs: Deploy,
		Topic: "Domains", Summary: "Claim a domain, which is granted once its DNS record is found", Status: http.StatusCreated,
	}
}

// GetDomain reads a domain's state.
type GetDomain struct {
	Returns[Domain]
	InTenant
	Host string `path:"host"`
}

// Op implements [Request].
func (GetDomain) Op() Op {
	return Op{
		ID: "getDomain", Method: http.MethodGet, Path: tenantPath + "/domains/{host}", Needs: View,
		Topic: "Domains", Summary: "Read a domain's state",
	}
}

// DeleteDomain gives a domain up.
type DeleteDomain struct {
	Returns[None]
	InTenant
	Host string `path:"host"`
}

// Op implements [Request].
func (DeleteDomain) Op() Op {
	return Op{
		ID: "deleteDomain", Method: http.MethodDelete, Path: tenantPath + "/domains/{host}", Needs: Deploy,
		Topic: "Domains", Summary: "Give up a domain or a claim",
	}
}
