package manage

import (
	"net/http"
	"time"
)

// MaxPeriodDays bounds a [Period].
const MaxPeriodDays = 400

// Period is a range of time. It covers every hour that it overlaps.
type Period struct {
	Since time.Time `query:"since" doc:"By default, the start of this month in UTC."`
	Until time.Time `query:"until" doc:"By default, now. At most 400 days after since."`
}

// Used is what was used.
type Used struct {
	Calls       int64   `json:"calls"`
	Errors      int64   `json:"errors"`
	ColdStarts  int64   `json:"coldStarts"`
	BusySeconds float64 `json:"busySeconds"`
	PodSeconds  float64 `json:"podSeconds"`
	GiBSeconds  float64 `json:"gibSeconds"`
	BytesIn     int64   `json:"bytesIn"`
	BytesOut    int64   `json:"bytesOut"`
}

// UsageRow is a sum. It has the fields that the request's by names.
type UsageRow struct {
	Day       string `json:"day,omitempty" format:"date"`
	Plan      string `json:"plan,omitempty" doc:"The one that the tenant had at the time. Absent where that was not recorded."`
	Tenant    string `json:"tenant,omitempty"`
	TenantUID string `json:"tenantUid,omitempty"`
	Function  string `json:"function,omitempty" doc:"Absent for spares and builds."`
	Used
}

// Traffic is calls over time.
type Traffic struct {
	StepSeconds int      `json:"stepSeconds"`
	Points      []Point  `json:"points" nullable:"false" doc:"One for each step, the oldest first."`
	Functions   []Series `json:"functions,omitempty" doc:"The same for each function that was called, if asked for: the 200 busiest, in order of their calls."`
}

// Series is one function's traffic.
type Series struct {
	Function string  `json:"function"`
	Points   []Point `json:"points" nullable:"false"`
}

// Point is the calls of one step.
type Point struct {
	Time      time.Time `json:"time"`
	Calls     int64     `json:"calls"`
	Errors    int64     `json:"errors"`
	LatencyMS float64   `json:"latencyMs" doc:"The mean time that a call spent in a pod."`
}

// GetUsage adds up what a tenant has used.
type GetUsage struct {
	Returns[Page[UsageRow]]
	InTenant
	Paging
	Period
	By []string `query:"by,explode" enum:"day,function,plan,tenant" doc:"What each row stands for, as in by=day&by=plan. Without it there is one row."`
}

// Op implements [Request].
func (GetUsage) Op() Op {
	return Op{
		ID: "getUsage", Method: http.MethodGet, Path: tenantPath + "/usage", Needs: View,
		Topic: "Usage", Summary: "Add up what a tenant has used",
	}
}

// ExportUsage downloads a tenant's usage by day and function.
type ExportUsage struct {
	Returns[File]
	InTenant
	Period
}

// Op implements [Request].
func (ExportUsage) Op() Op {
	return Op{
		ID: "exportUsage", Method: http.MethodGet, Path: tenantPath + "/usage.csv", Needs: View,
		Topic: "Usage", Summary: "Download a tenant's usage by day and function", Media: "text/csv",
	}
}

// GetFleetUsage adds up what all tenants have used.
type GetFleetUsage struct {
	Returns[Page[UsageRow]]
	Paging
	Period
	By     []string `query:"by,explode" enum:"day,function,plan,tenant" doc:"What each row stands for, as in by=day&by=plan. Without it there is one row. Function needs tenant."`
	Tenant string   `query:"tenant" maxLength:"63" pattern:"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$" doc:"Only the tenants that have or had this name."`
}

// Op implements [Request].
func (GetFleetUsage) Op() Op {
	return Op{
		ID: "getFleetUsage", Method: http.MethodGet, Path: "/usage", Needs: Operator,
		Topic: "Usage", Summary: "Add up what all tenants have used",
	}
}

// GetTraffic reads calls, errors and latency over time.
type GetTraffic struct {
	Returns[Traffic]
	InTenant
	Function string `query:"function" maxLength:"63" pattern:"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$" doc:"By default, all of them together."`
	Window   string `query:"window" enum:"1h,24h,7d,30d" default:"24h"`
	Each     bool   `query:"each" doc:"Also give a series for each function."`
}

// Op implements [Request].
func (GetTraffic) Op() Op {
	return Op{
		ID: "getTraffic", Method: http.MethodGet, Path: tenantPath + "/traffic", Needs: View,
		Topic: "Usage", Summary: "Read calls, errors and latency over time",
	}
}
