package doctor

import (
	"context"
	"encoding/json"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/stock"
)

const (
	linkDatabase = "database"
	// proxyTimeout is short because a firewall may keep the API server from pods in silence.
	proxyTimeout = 5 * time.Second
)

// database asks storage through the API server's proxy.
func (e *exam) database(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, proxyTimeout)
	defer cancel()
	var state stock.Database
	body, err := e.discovery.RESTClient().Get().AbsPath("/api/v1/namespaces", e.LodgeNamespace, "services", storage+":http", "proxy", stock.PathDatabase).DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &state)
	}
	if err == nil {
		e.databaseState = &state
	}
	switch s := (subject{link: linkDatabase}); {
	case err != nil:
		e.add(s, Skipped, "", "cannot ask storage through the API server: %v", err)
	case state.Problem == nil:
		e.ok(s, "%s answers", state.Kind)
	case state.Problem.Reason == lodgev1.ReasonDatabaseOff:
		// An operator may well want it so.
		e.problem(s, Skipped, state.Problem)
	default:
		e.problem(s, Fault, state.Problem)
	}
}
