package display

import (
	"cmp"
	"fmt"
	"strings"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Explain returns an error's message, with the flags and commands that mend it after each cause.
func Explain(err error) string {
	var causes []error
	switch wrapper := err.(type) { //nolint:errorlint // it visits each link itself
	case *advice.Error:
		return Explain(wrapper.Cause) + remedy(wrapper)
	case *manage.Error:
		return wrapper.Error() + remedy(&advice.Error{Action: advice.Action(wrapper.Advice), Function: wrapper.Function})
	case interface{ Unwrap() error }:
		causes = []error{wrapper.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = wrapper.Unwrap()
	}
	message := err.Error()
	for _, cause := range causes {
		if cause != nil {
			message = strings.Replace(message, cause.Error(), Explain(cause), 1)
		}
	}
	return message
}

func remedy(e *advice.Error) string {
	// The API's advice names no namespace, since a token's commands need none.
	var named, flagged string
	if e.Namespace != "" {
		named, flagged = " "+e.Namespace, " -n "+e.Namespace
	}
	return map[advice.Action]string{
		advice.GiveName:              "; give one with --name",
		advice.ChangeName:            "; choose another --name",
		advice.ChangeNameOrSkipRoute: "; choose another --name, or give --no-route",
		advice.ChooseRuntime:         "; choose one with --runtime",
		advice.GiveRuntime:           "; give --runtime, or name an Environment with --env",
		advice.GiveKnownRuntime:      "; give one of " + strings.Join(runtimes.Names(), ", ") + ", or name an Environment with --env",
		advice.CreateEnvironment:     "; create an Environment and name it with --env",
		advice.GiveEntrypoint:        ", or give --entrypoint",
		advice.ReadLogs:              fmt.Sprintf("\nFor its output, run: lodge logs %s%s; for a remedy: lodge doctor%s", cmp.Or(e.Function, "FUNCTION"), flagged, named),
		advice.AskDoctor:             "; see: lodge doctor" + named,
		advice.AddTenant:             "; choose another with -n, or have an operator run: lodge tenant add " + e.Namespace,
		advice.InstallLodge:          "; install Lodge, or choose another cluster with --context",
		advice.GiveGateway:           "; give the gateway's URL with --gateway",
		advice.GiveRouter:            "; give the router's URL with --router",
		advice.GiveToken:             ", so give a fresh access token with --token",
		advice.GiveImage:             "; give --image",
		advice.GiveLanguage:          "; give --language binary, node or python",
		advice.SetSecret:             "; store it with: lodge secret set SECRET KEY" + flagged,
	}[e.Action]
}
