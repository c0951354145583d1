// Package tally is how the executor asks a router for the counts that canaries are judged by.
package tally

// Pattern is the route on a router's mesh port.
const Pattern = "GET /lodge/v1/tallies/{namespace}/{trigger}"

// Path returns where a weighted trigger's tally is.
func Path(namespace, trigger string) string { return "/lodge/v1/tallies/" + namespace + "/" + trigger }

// Tally is what one router has counted for one weighted trigger.
type Tally struct {
	// Epoch is new for each run of a router. Counts also start afresh when the
	// trigger's path changes, or when it or a function is made anew.
	Epoch string `json:"epoch"`
	// Functions has versions, by their names, for a trigger that names an alias.
	Functions map[string]Count `json:"functions"`
}

// Count is cumulative. Errors are answers with a status of 400 or more. Calls that
// the tenant's plan refused, or whose caller hung up, are in neither.
type Count struct {
	Calls  int64 `json:"calls"`
	Errors int64 `json:"errors"`
}
