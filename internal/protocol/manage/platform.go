package manage

import (
	"net/http"
)

// Plan is a TenantPlan.
type Plan struct {
	Name         string  `json:"name"`
	Default      bool    `json:"default"`
	State        State   `json:"state"`
	Tenants      int     `json:"tenants"`
	Egress       string  `json:"egress"`
	SharedSpares bool    `json:"sharedSpares"`
	Limits       []Limit `json:"limits" nullable:"false"`
	Pools        []Pool  `json:"pools,omitempty"`
}

// Pool is a plan's shared spares of one runtime.
type Pool struct {
	Runtime string `json:"runtime"`
	Ready   int    `json:"ready"`
	Wanted  int    `json:"wanted"`
	Message string `json:"message,omitempty"`
}

// Runtime is an entry of the install's catalogue.
type Runtime struct {
	Name    string `json:"name"`
	Image   string `json:"image"`
	Builder string `json:"builder,omitempty"`
}

// Platform is the install as a whole.
type Platform struct {
	Version    string      `json:"version"`
	Components []Component `json:"components" nullable:"false"`
	Fleet      Fleet       `json:"fleet"`
}

// Component is one of Lodge's parts.
type Component struct {
	Name  string `json:"name"`
	State State  `json:"state"`
}

// Fleet counts the tenants.
type Fleet struct {
	Tenants     int  `json:"tenants"`
	Broken      int  `json:"broken"`
	Busy        int  `json:"busy"`
	NearLimit   int  `json:"nearLimit"`
	Suspended   int  `json:"suspended"`
	BusyUnknown bool `json:"busyUnknown,omitempty" doc:"Set if the calls of the last hour could not be read."`
}

// ListPlans lists the plans, with their shared pools.
type ListPlans struct {
	Returns[Page[Plan]]
	Paging
}

// Op implements [Request].
func (ListPlans) Op() Op {
	return Op{
		ID: "listPlans", Method: http.MethodGet, Path: "/plans", Needs: Operator,
		Topic: "Platform", Summary: "List the plans, with their shared pools",
	}
}

// ListRuntimes lists the runtimes.
type ListRuntimes struct {
	Returns[Page[Runtime]]
	Paging
}

// Op implements [Request].
func (ListRuntimes) Op() Op {
	return Op{
		ID: "listRuntimes", Method: http.MethodGet, Path: "/runtimes", Needs: Operator,
		Topic: "Platform", Summary: "List the runtimes",
	}
}

// GetPlatform tells whether Lodge's own parts work, and counts the tenants.
type GetPlatform struct {
	Returns[Platform]
}

// Op implements [Request].
func (GetPlatform) Op() Op {
	return Op{
		ID: "getPlatform", Method: http.MethodGet, Path: "/platform", Needs: Operator,
		Topic: "Platform", Summary: "Tell whether Lodge's own parts work, and count the tenants",
	}
}
