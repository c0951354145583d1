package web

import "lodge.dev/lodge/internal/protocol/manage"

func showDomains(v *visit) page {
	return page{"domains", "Domains", fields{"Domains": load(v, manage.ListDomains{InTenant: v.tenant(), Paging: v.paging()})}}
}

func addDomain(v *visit) (outcome, error) {
	domain, err := call(v, manage.AddDomain{InTenant: v.tenant(), Body: manage.DomainSpec{Host: v.field("host")}})
	return done("Added " + domain.Host + "."), err
}

// checkDomain claims a domain again, which has its records looked up at once.
func checkDomain(v *visit) (outcome, error) {
	_, err := addDomain(v)
	return done("The records of " + v.field("host") + " are being looked up."), err
}

func deleteDomain(v *visit) (outcome, error) {
	_, err := call(v, manage.DeleteDomain{InTenant: v.tenant(), Host: v.field("name")})
	return done("Removed " + v.field("name") + "."), err
}
