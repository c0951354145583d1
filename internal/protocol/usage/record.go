// Package usage counts what each tenant's functions use, for metrics and for billing.
//
// Each process keeps one running [Record] for the hour and overwrites its own
// copy in storage. Sending a record twice therefore counts nothing twice, and a
// reader only has to add the records up.
package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// FormatVersion is that of the records which this program writes and reads.
const FormatVersion = 1

// Function is what usage is charged to.
type Function struct {
	Tenant string `json:"tenant"`
	// TenantUID tells a tenant from an earlier one of the same name.
	TenantUID types.UID `json:"tenantUID"`
	// Name is empty for what no one function used, such as spare and build pods.
	Name string `json:"function"`
}

// Key is what a [Row] stands for.
type Key struct {
	Function
	Day, Plan string
}

// Compare orders keys by tenant, day, plan and function.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Tenant, other.Tenant), cmp.Compare(k.TenantUID, other.TenantUID),
		cmp.Compare(k.Day, other.Day), cmp.Compare(k.Plan, other.Plan), cmp.Compare(k.Name, other.Name))
}

// Counts are whole numbers, so that sums are exact in any order.
type Counts struct {
	Calls      int64 `json:"calls,omitempty"`
	Errors     int64 `json:"errors,omitempty"`
	ColdStarts int64 `json:"coldStarts,omitempty"`
	BusyMicros int64 `json:"busyMicroseconds,omitempty"`
	PodMillis  int64 `json:"podMilliseconds,omitempty"`
	MiBMillis  int64 `json:"mibMilliseconds,omitempty"`
	BytesIn    int64 `json:"bytesIn,omitempty"`
	BytesOut   int64 `json:"bytesOut,omitempty"`
}

// Plus returns the sum of two counts.
func (c Counts) Plus(other Counts) Counts {
	return Counts{
		Calls:      c.Calls + other.Calls,
		Errors:     c.Errors + other.Errors,
		ColdStarts: c.ColdStarts + other.ColdStarts,
		BusyMicros: c.BusyMicros + other.BusyMicros,
		PodMillis:  c.PodMillis + other.PodMillis,
		MiBMillis:  c.MiBMillis + other.MiBMillis,
		BytesIn:    c.BytesIn + other.BytesIn,
		BytesOut:   c.BytesOut + other.BytesOut,
	}
}

// Minus returns what c has more than other.
func (c Counts) Minus(other Counts) Counts {
	return Counts{
		Calls:      c.Calls - other.Calls,
		Errors:     c.Errors - other.Errors,
		ColdStarts: c.ColdStarts - other.ColdStarts,
		BusyMicros: c.BusyMicros - other.BusyMicros,
		PodMillis:  c.PodMillis - other.PodMillis,
		MiBMillis:  c.MiBMillis - other.MiBMillis,
		BytesIn:    c.BytesIn - other.BytesIn,
		BytesOut:   c.BytesOut - other.BytesOut,
	}
}

// BusySeconds is the time that calls spent in pods.
func (c Counts) BusySeconds() float64 { return float64(c.BusyMicros) / 1e6 }

// PodSeconds is the time that pods existed.
func (c Counts) PodSeconds() float64 { return float64(c.PodMillis) / 1e3 }

// GiBSeconds is PodSeconds weighted by each pod's memory.
func (c Counts) GiBSeconds() float64 { return float64(c.MiBMillis) / 1024 / 1e3 }

// Row is the usage of one function on one plan. In a report it is a sum, and has only the fields that were asked for.
type Row struct {
	Function
	// Day is in UTC, and only in reports.
	Day string `json:"day,omitempty"`
	// Plan is the one that the tenant had when this was counted. Older records have none.
	Plan string `json:"plan,omitempty"`
	Counts
}

// Key returns what the row stands for.
func (r Row) Key() Key { return Key{r.Function, r.Day, r.Plan} }

// Record is all that one run of one process has counted in one hour.
type Record struct {
	Version int       `json:"version"`
	Hour    time.Time `json:"hour"`
	// Source is unique to the run.
	Source string `json:"source"`
	// Sequence rises with each change, so that a delayed copy cannot replace a later one.
	Sequence int64 `json:"sequence"`
	Rows     []Row `json:"rows"`
}

// Sums adds up usage.
type Sums map[Key]Counts

// Add adds counts to a sum. A sum of nothing is not kept.
func (s Sums) Add(key Key, counts Counts) {
	if s[key] = s[key].Plus(counts); s[key] == (Counts{}) {
		delete(s, key)
	}
}

// Rows returns the sums in the order of their keys.
func (s Sums) Rows() []Row {
	rows := make([]Row, 0, len(s))
	for _, key := range slices.SortedFunc(maps.Keys(s), Key.Compare) {
		rows = append(rows, Row{key.Function, key.Day, key.Plan, s[key]})
	}
	return rows
}
