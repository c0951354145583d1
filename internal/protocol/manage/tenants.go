package manage

import (
	"net/http"
	"time"
)

// Tenant is a customer.
type Tenant struct {
	Name            string    `json:"name"`
	State           State     `json:"state" doc:"While it is suspended, the message is the operator's reason."`
	Plan            string    `json:"plan,omitempty"`
	URL             string    `json:"url,omitempty"`
	Hosts           []string  `json:"hosts,omitempty"`
	Functions       int       `json:"functions"`
	BrokenFunctions int       `json:"brokenFunctions"`
	FirstBroken     *Fault    `json:"firstBroken,omitempty" doc:"The first broken function by name."`
	RecentCalls     int64     `json:"recentCalls" doc:"In the last hour. Only a list has it."`
	RecentErrors    int64     `json:"recentErrors"`
	RecentUnknown   bool      `json:"recentUnknown,omitempty" doc:"Set if the recent calls and errors could not be read."`
	NearLimits      []string  `json:"nearLimits,omitempty" doc:"The limits of which it uses four fifths or more."`
	CreatedAt       time.Time `json:"createdAt"`
}

// Fault names a broken function, and why it is.
type Fault struct {
	Function string `json:"function"`
	Reason   string `json:"reason"`
}

// TenantSpec describes a tenant to be made.
type TenantSpec struct {
	Name         string `json:"name" maxLength:"63" pattern:"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"`
	Plan         string `json:"plan,omitempty" maxLength:"253" doc:"By default, the install's."`
	WithoutToken bool   `json:"withoutToken,omitempty" doc:"Make no token, as for a customer who signs in through OIDC."`
}

// SignedUp is all that a new customer needs.
type SignedUp struct {
	Tenant     Tenant `json:"tenant"`
	Token      string `json:"token,omitempty" doc:"It is named sign-up, and has the role deploy."`
	URL        string `json:"url" doc:"Where its functions are served."`
	ConsoleURL string `json:"consoleUrl,omitempty"`
}

// PlanChoice names a plan.
type PlanChoice struct {
	Plan string `json:"plan" minLength:"1" maxLength:"253"`
	// DryRun is in the body, where a console that does not know it refuses it. In the query it would be ignored.
	DryRun bool `json:"dryRun,omitempty" doc:"Change nothing, and answer with what the change would do."`
}

// Effect is one thing that a change of plan would do to a tenant.
type Effect struct {
	Stops   bool   `json:"stops" doc:"True if something that is served today would not be. Otherwise it goes on, under the new terms."`
	Kind    string `json:"kind,omitempty" doc:"Of the object, such as Function. Absent for what concerns the whole tenant."`
	Name    string `json:"name,omitempty"`
	Reason  string `json:"reason,omitempty" doc:"The reason that the object would report."`
	Message string `json:"message"`
}

// PlanChange is a tenant after a change of plan, or before it for a dry run.
type PlanChange struct {
	Tenant
	Effects []Effect `json:"effects,omitempty" doc:"Only a dry run has them."`
}

// Suspension says why a tenant is suspended.
type Suspension struct {
	Reason string `json:"reason" minLength:"1" maxLength:"500" doc:"The tenant can read it."`
}

// NoReason stands for the reason of a suspension that has none.
const NoReason = "no reason was given"

// Limit is one of a plan's limits.
type Limit struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Unit    string `json:"unit,omitempty" enum:"bytes,seconds,hours"`
	Allowed *int64 `json:"allowed,omitempty" doc:"Absent where there is no limit."`
	Used    *int64 `json:"used,omitempty" doc:"Absent for a limit that is not used up, such as a timeout, and while its use cannot be read."`
}

// Limits are a tenant's.
type Limits struct {
	Plan   string  `json:"plan"`
	Limits []Limit `json:"limits" nullable:"false"`
}

// ListTenants lists tenants.
type ListTenants struct {
	Returns[Page[Tenant]]
	Paging
	Search string `query:"search" maxLength:"253" doc:"A part of the name, or of a host."`
	Plan   string `query:"plan"`
	Show   string `query:"show" enum:"broken,busy,near-limit,suspended" doc:"Only these. The busy come in order of their calls."`
}

// Op implements [Request].
func (ListTenants) Op() Op {
	return Op{
		ID: "listTenants", Method: http.MethodGet, Path: "/tenants", Needs: Operator,
		Topic: "Tenants", Summary: "List tenants",
	}
}

// CreateTenant signs a customer up, and waits until it can deploy.
type CreateTenant struct {
	Returns[SignedUp]
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"255" doc:"With it, the request can be repeated safely."`
	Body           TenantSpec
}

// Op implements [Request].
func (CreateTenant) Op() Op {
	return Op{
		ID: "createTenant", Method: http.MethodPost, Path: "/tenants", Needs: Operator,
		Topic: "Tenants", Summary: "Sign a customer up, and wait until it can deploy", Status: http.StatusCreated,
	}
}

// GetTenant reads a tenant.
type GetTenant struct {
	Returns[Tenant]
	InTenant
}

// Op implements [Request].
func (GetTenant) Op() Op {
	return Op{
		ID: "getTenant", Method: http.MethodGet, Path: tenantPath, Needs: View,
		Topic: "Tenants", Summary: "Read a tenant",
	}
}

// GetLimits reads a tenant's limits, and how much of each it uses.
type GetLimits struct {
	Returns[Limits]
	InTenant
}

// Op implements [Request].
func (GetLimits) Op() Op {
	return Op{
		ID: "getLimits", Method: http.MethodGet, Path: tenantPath + "/limits", Needs: View,
		Topic: "Usage", Summary: "Read a tenant's limits, and how much of each it uses",
	}
}

// SetPlan moves a tenant to another plan.
type SetPlan struct {
	Returns[PlanChange]
	InTenant
	Body PlanChoice
}

// Op implements [Request].
func (SetPlan) Op() Op {
	return Op{
		ID: "setPlan", Method: http.MethodPut, Path: tenantPath + "/plan", Needs: Operator,
		Topic: "Tenants", Summary: "Move a tenant to another plan, or learn what that would stop",
	}
}

// SuspendTenant stops a tenant's calls, triggers and pods.
type SuspendTenant struct {
	Returns[Tenant]
	InTenant
	Body Suspension
}

// Op implements [Request].
func (SuspendTenant) Op() Op {
	return Op{
		ID: "suspendTenant", Method: http.MethodPut, Path: tenantPath + "/suspension", Needs: Operator,
		Topic: "Tenants", Summary: "Stop a tenant's calls, triggers and pods",
	}
}

// ResumeTenant serves a suspended tenant again.
type ResumeTenant struct {
	Returns[Tenant]
	InTenant
}

// Op implements [Request].
func (ResumeTenant) Op() Op {
	return Op{
		ID: "resumeTenant", Method: http.MethodDelete, Path: tenantPath + "/suspension", Needs: Operator,
		Topic: "Tenants", Summary: "Serve a suspended tenant again",
	}
}

// RemoveTenant removes a tenant.
type RemoveTenant struct {
	Returns[None]
	InTenant
	Purge bool `query:"purge" doc:"Also delete all that it has, which only a tenant that this API created allows. That works on a removed one too."`
}

// Op implements [Request].
func (RemoveTenant) Op() Op {
	return Op{
		ID: "removeTenant", Method: http.MethodDelete, Path: tenantPath, Needs: Operator,
		Topic: "Tenants", Summary: "Remove a tenant, and revoke its tokens",
	}
}
