package web

import (
	"strconv"
	"time"

	"lodge.dev/lodge/internal/protocol/manage"
)

func showTokens(v *visit) page {
	return page{"tokens", "Tokens", fields{"Tokens": load(v, manage.ListTokens{InTenant: v.tenant(), Paging: v.paging()}), "URL": v.server.URL}}
}

func showOperatorTokens(v *visit) page {
	return page{"tokens", "Operator tokens", fields{"Tokens": load(v, manage.ListOperatorTokens{Paging: v.paging()}), "URL": v.server.URL}}
}

func tokenSpec(v *visit) (manage.TokenSpec, error) {
	spec := manage.TokenSpec{Name: v.field("name"), Role: manage.Role(v.field("role"))}
	if v.field("days") == "never" {
		return spec, nil
	}
	days, err := strconv.ParseUint(v.field("days"), 10, 16)
	if err != nil {
		return spec, invalid("choose when the token expires")
	}
	spec.ExpiresAt = time.Now().AddDate(0, 0, int(days))
	return spec, nil
}

func createToken(v *visit) (outcome, error) {
	spec, err := tokenSpec(v)
	if err != nil {
		return outcome{}, err
	}
	token, err := call(v, manage.CreateToken{InTenant: v.tenant(), Body: spec})
	return outcome{result: token}, err
}

func createOperatorToken(v *visit) (outcome, error) {
	spec, err := tokenSpec(v)
	if err != nil {
		return outcome{}, err
	}
	token, err := call(v, manage.CreateOperatorToken{Body: spec})
	return outcome{result: token}, err
}

func revokeToken(v *visit) (outcome, error) {
	_, err := call(v, manage.RevokeToken{InTenant: v.tenant(), Name: v.field("name")})
	return done("Revoked " + v.field("name") + "."), err
}

func revokeOperatorToken(v *visit) (outcome, error) {
	_, err := call(v, manage.RevokeOperatorToken{Name: v.field("name")})
	return done("Revoked " + v.field("name") + "."), err
}

func revokeAllTokens(v *visit) (outcome, error) {
	_, err := call(v, manage.RevokeAllTokens{InTenant: v.tenant()})
	return done("Revoked all tokens."), err
}

func showAudit(v *visit) page {
	return page{"audit", "Audit log", fields{"Entries": load(v, manage.ListAudit{InTenant: v.tenant(), Paging: v.paging()})}}
}

func showOperatorAudit(v *visit) page {
	return page{"audit", "Audit log", fields{"Entries": load(v, manage.ListOperatorAudit{Paging: v.paging()})}}
}
