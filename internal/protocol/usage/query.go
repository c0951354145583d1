package usage

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Query selects the hours that overlap the time from Since up to Until.
type Query struct {
	// Tenant is empty for all.
	Tenant string `json:"tenant,omitempty"`
	// Since is zero for the first record, and Until for now.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// Hours returns the query's range, widened to whole hours.
func (q Query) Hours(now time.Time) (since, until time.Time) {
	if until = q.Until; until.IsZero() {
		until = now
	}
	return q.Since.UTC().Truncate(time.Hour), until.UTC().Add(time.Hour - 1).Truncate(time.Hour)
}

// By says what tells the rows of a report apart.
type By struct {
	Tenant   bool `json:"tenant,omitempty"`
	Day      bool `json:"day,omitempty"`
	Plan     bool `json:"plan,omitempty"`
	Function bool `json:"function,omitempty"`
}

// ParseBy reads the words tenant, day, plan and function.
func ParseBy(words []string) (by By, err error) {
	fields := map[string]*bool{"tenant": &by.Tenant, "day": &by.Day, "plan": &by.Plan, "function": &by.Function}
	for _, word := range words {
		if fields[word] == nil {
			return by, fmt.Errorf("%q is not one of day, plan, function and tenant", word)
		}
		*fields[word] = true
	}
	return by, nil
}

// Words is the reverse of [ParseBy].
func (by By) Words() (words []string) {
	for i, chosen := range []bool{by.Tenant, by.Day, by.Plan, by.Function} {
		if chosen {
			words = append(words, [...]string{"tenant", "day", "plan", "function"}[i])
		}
	}
	return words
}

// Of returns the key of the sum that a row with this key goes into.
func (by By) Of(key Key) (sum Key) {
	if by.Tenant {
		sum.Tenant, sum.TenantUID = key.Tenant, key.TenantUID
	}
	if by.Day {
		sum.Day = key.Day
	}
	if by.Plan {
		sum.Plan = key.Plan
	}
	if by.Function {
		sum.Name = key.Name
	}
	return sum
}

// MaxRows bounds a page of sums.
const MaxRows = 100_000

// SumsQuery asks for a page of sums.
type SumsQuery struct {
	Query
	// UID, if set, leaves out other tenants of the same name.
	UID types.UID `json:"uid,omitempty"`
	By  By        `json:"by"`
	// Limit is from 1 to MaxRows.
	Limit int `json:"limit"`
	// After is the key of the last row of the page before.
	After *Key `json:"after,omitempty"`
}

// Report is the answer to a Query.
type Report struct {
	// Since and Until are the query's, widened to whole hours.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until"`
	// Rows are in the order of their keys.
	Rows []Row `json:"rows"`
	// More is true if a SumsQuery has another page.
	More bool `json:"more,omitempty"`
}

// TrafficQuery asks for one tenant's calls, in steps of which the last is under way.
type TrafficQuery struct {
	Tenant string    `json:"tenant"`
	UID    types.UID `json:"uid"`
	// Function is empty for all together.
	Function string `json:"function,omitempty"`
	// Window is 1h, 24h, 7d or 30d.
	Window string `json:"window"`
	// Each also asks for a series for each function.
	Each bool `json:"each,omitempty"`
}

// MaxSeries bounds the functions of a [Traffic].
const MaxSeries = 200

// Traffic has calls, errors and busy time for each step from Start.
type Traffic struct {
	Start time.Time     `json:"start"`
	Step  time.Duration `json:"step"`
	Steps []Counts      `json:"steps"`
	// Functions are the busiest, in order of their calls.
	Functions []Series `json:"functions,omitempty"`
}

// Series is one function's part of a [Traffic].
type Series struct {
	Function string   `json:"function"`
	Steps    []Counts `json:"steps"`
}
