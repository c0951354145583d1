package doctor

import lodgev1 "lodge.dev/lodge/api/lodge/v1"

func databaseRemedies() []Remedy {
	return []Remedy{
		amiss(lodgev1.ReasonCallNotFound, "The tenant has no asynchronous call with this id. A result is kept for a day at most, and a dead letter for 14.",
			"See which calls are kept with `lodge calls list -n NAMESPACE`."),
		amiss(lodgev1.ReasonWrongCallState, "Only a call that waits or runs can be cancelled, and only a dead one redriven.",
			"See the state of each with `lodge calls list -n NAMESPACE`."),
		amiss(lodgev1.ReasonDatabaseOff, "Storage has neither a volume nor PostgreSQL, so there are no asynchronous calls, topics or log history.",
			"Have an operator set `storage.database.secret` with `helm upgrade lodge charts/lodge -n LODGE --reuse-values`."),
		amiss(lodgev1.ReasonDatabaseAway, "The database does not answer. What it has accepted is kept.",
			"Try again. An operator finds the cause with `kubectl logs -n LODGE deployment/storagesvc`."),
		amiss(lodgev1.ReasonDatabaseTooNew, "A later release of Lodge has changed the database's schema, and this one leaves it alone.",
			"Have an operator run that release again with `helm upgrade lodge charts/lodge -n LODGE --reuse-values`."),
	}
}
