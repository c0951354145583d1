package web

import "lodge.dev/lodge/internal/protocol/manage"

func showVariables(v *visit) page {
	return page{"variables", "Variables", fields{
		"Variables": loadAll(v, &manage.ListVariables{InFunction: v.function()}),
		"Secrets":   loadAll(v, &manage.ListSecrets{InTenant: v.tenant()}),
	}}
}

func setVariable(v *visit) (outcome, error) {
	return putVariable(v, manage.VariableSpec{Value: v.text("value")})
}

func linkVariable(v *visit) (outcome, error) {
	if v.field("secret") == "" {
		return outcome{}, invalid("choose a secret")
	}
	return putVariable(v, manage.VariableSpec{Secret: v.field("secret"), Key: v.field("key")})
}

func putVariable(v *visit, spec manage.VariableSpec) (outcome, error) {
	_, err := call(v, manage.SetVariable{InFunction: v.function(), Name: v.field("name"), Body: spec})
	return done("The function now runs with " + v.field("name") + "."), err
}

func deleteVariable(v *visit) (outcome, error) {
	_, err := call(v, manage.DeleteVariable{InFunction: v.function(), Name: v.field("name")})
	return done("Removed " + v.field("name") + "."), err
}

func showSecrets(v *visit) page {
	return page{"secrets", "Secrets", fields{"Secrets": load(v, manage.ListSecrets{InTenant: v.tenant(), Paging: v.paging()})}}
}

func setSecret(v *visit) (outcome, error) {
	values := map[string]string{v.field("key"): v.text("value")}
	_, err := call(v, manage.SetSecret{InTenant: v.tenant(), Name: v.field("name"), Body: manage.SecretSpec{Values: values}})
	return done("Stored " + v.field("key") + " in " + v.field("name") + "."), err
}

func deleteSecret(v *visit) (outcome, error) {
	_, err := call(v, manage.DeleteSecret{InTenant: v.tenant(), Name: v.field("name"), Key: v.field("key"), Force: v.field("force") != ""})
	if key := v.field("key"); key != "" {
		return done("Deleted " + key + " from " + v.field("name") + "."), err
	}
	return done("Deleted " + v.field("name") + "."), err
}
