package manage

import (
	"net/http"
)

// Check is one finding of the doctor.
type Check struct {
	Link      string `json:"link" doc:"What was examined, such as Function."`
	Namespace string `json:"namespace,omitempty" doc:"The tenant."`
	Name      string `json:"name,omitempty"`
	Verdict   string `json:"verdict" enum:"ok,warning,fault,skipped"`
	Reason    string `json:"reason,omitempty"`
	Detail    string `json:"detail,omitempty"`
	Remedy    string `json:"remedy,omitempty"`
}

// Diagnosis is all that the doctor found.
type Diagnosis struct {
	Healthy bool    `json:"healthy"`
	Checks  []Check `json:"checks" nullable:"false"`
}

// Diagnose finds what is broken in a tenant, and how to mend it.
type Diagnose struct {
	Returns[Diagnosis]
	InTenant
}

// Op implements [Request].
func (Diagnose) Op() Op {
	return Op{
		ID: "diagnose", Method: http.MethodGet, Path: tenantPath + "/doctor", Needs: View,
		Topic: "Functions", Summary: "Find what is broken in a tenant, and how to mend it",
	}
}
