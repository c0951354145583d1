package database

import (
	"github.com/prometheus/client_golang/prometheus"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/ops"
)

// Metrics returns the database's collectors.
func (db *DB) Metrics() []prometheus.Collector {
	all := []prometheus.Collector{prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "lodge_database_operations_total", Help: "Queries and transactions, without the checks of the database's health.",
	}, func() float64 { return float64(db.operations.Load()) })}
	for state, reason := range map[string]string{
		"ok": "", "off": lodgev1.ReasonDatabaseOff, "away": lodgev1.ReasonDatabaseAway,
		"full": lodgev1.ReasonStorageFull, "too_new": lodgev1.ReasonDatabaseTooNew,
	} {
		all = append(all, ops.Flag(prometheus.GaugeOpts{
			Name: "lodge_database_state", Help: "1 for the state that storage's database is in.", ConstLabels: prometheus.Labels{"state": state},
		}, func() bool {
			if p := db.Health(); p != nil {
				return p.Reason == reason
			}
			return reason == ""
		}))
	}
	return all
}
