package manage

import (
	"net/http"
	"time"
)

// AuditEntry is one change, or one attempt at it.
type AuditEntry struct {
	ID        string    `json:"id" doc:"The request's id."`
	Time      time.Time `json:"time"`
	Actor     string    `json:"actor"`
	Operation string    `json:"operation"`
	Path      string    `json:"path"`
	Detail    string    `json:"detail,omitempty" doc:"It never has the value of a variable or a secret."`
	Status    int       `json:"status,omitempty" doc:"Absent while the change is under way, or if its end is not known."`
}

// ListAudit lists a tenant's changes, the newest first.
type ListAudit struct {
	Returns[Page[AuditEntry]]
	InTenant
	Paging
}

// Op implements [Request].
func (ListAudit) Op() Op {
	return Op{
		ID: "listAudit", Method: http.MethodGet, Path: tenantPath + "/audit", Needs: View,
		Topic: "Audit", Summary: "List a tenant's changes, the newest first",
	}
}

// ListOperatorAudit lists the changes that belong to no tenant, the newest first.
type ListOperatorAudit struct {
	Returns[Page[AuditEntry]]
	Paging
}

// Op implements [Request].
func (ListOperatorAudit) Op() Op {
	return Op{
		ID: "listOperatorAudit", Method: http.MethodGet, Path: "/audit", Needs: Operator,
		Topic: "Audit", Summary: "List the changes that belong to no tenant, the newest first",
	}
}
