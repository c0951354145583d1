package web

import (
	"net/http"
	"strings"

	"lodge.dev/lodge/internal/protocol/manage"
)

func showInvoke(*visit) page { return page{"invoke", "Call", nil} }

func invoke(v *visit) (outcome, error) {
	headers := http.Header{}
	for line := range strings.Lines(v.text("headers")) {
		name, value, found := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); found {
			headers.Add(name, strings.TrimSpace(value))
		} else if name != "" {
			return outcome{}, invalid("write each header on its own line, as Name: value")
		}
	}
	answer, err := call(v, manage.Invoke{InFunction: v.function(), Body: manage.Invocation{
		Method: v.field("method"), Path: v.field("path"), Headers: headers, Body: []byte(v.text("body")), Async: v.field("async") != "",
	}})
	return outcome{result: answer}, err
}

func showCalls(v *visit) page {
	return page{"calls", "Queued calls", fields{
		"Queue": load(v, manage.GetQueue{InTenant: v.tenant()}),
		"Calls": load(v, manage.ListCalls{InTenant: v.tenant(), Paging: v.paging(), State: v.Query("state"), Function: v.Query("function")}),
	}}
}

func showCall(v *visit) page {
	return page{"call", "Queued call", fields{"Call": load(v, manage.GetCall{InTenant: v.tenant(), ID: v.r.PathValue("id")})}}
}

func redriveCall(v *visit) (outcome, error) {
	_, err := call(v, manage.RedriveCall{InTenant: v.tenant(), ID: v.field("name")})
	return done("The call is queued again."), err
}

func cancelCall(v *visit) (outcome, error) {
	_, err := call(v, manage.CancelCall{InTenant: v.tenant(), ID: v.field("name")})
	return done("Cancelled the call."), err
}
