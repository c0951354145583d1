// Package advice lets an error say what its user can do about it, but not how.
//
// The message gives the cause alone. The command line words the [Action] with
// its flags and commands, and another front end with its own fields and pages.
package advice

import "fmt"

// Action is what a user can do about an error. The management API sends its text.
type Action string

// The actions.
const (
	// GiveName: name the function.
	GiveName Action = "GiveName"
	// ChangeName: the name is taken by something else.
	ChangeName Action = "ChangeName"
	// ChangeNameOrSkipRoute: the name is taken by another function's route.
	ChangeNameOrSkipRoute Action = "ChangeNameOrSkipRoute"
	// ChooseRuntime: settle which of several languages the code is in.
	ChooseRuntime Action = "ChooseRuntime"
	// GiveRuntime: say the code's language, or name an Environment.
	GiveRuntime Action = "GiveRuntime"
	// GiveKnownRuntime: say a language that Lodge knows, or name an Environment.
	GiveKnownRuntime Action = "GiveKnownRuntime"
	// CreateEnvironment: make an Environment for the language, and name it.
	CreateEnvironment Action = "CreateEnvironment"
	// GiveEntrypoint: name the handler.
	GiveEntrypoint Action = "GiveEntrypoint"
	// ReadLogs: look at the function's output, and then ask the doctor.
	ReadLogs Action = "ReadLogs"
	// AskDoctor: have the doctor examine the namespace.
	AskDoctor Action = "AskDoctor"
	// AddTenant: choose another namespace, or make this one a tenant.
	AddTenant Action = "AddTenant"
	// InstallLodge: install Lodge, or choose another cluster.
	InstallLodge Action = "InstallLodge"
	// GiveGateway: say where the gateway is.
	GiveGateway Action = "GiveGateway"
	// GiveRouter: say where the router is.
	GiveRouter Action = "GiveRouter"
	// GiveToken: give an access token for the router's login.
	GiveToken Action = "GiveToken"
	// GiveImage: name a runtime image.
	GiveImage Action = "GiveImage"
	// GiveLanguage: say the language of a runtime image.
	GiveLanguage Action = "GiveLanguage"
	// SetSecret: store a value in a Secret.
	SetSecret Action = "SetSecret"
)

// Error is a cause, and what to do about it.
type Error struct {
	Cause  error
	Action Action
	// Namespace and Function are what the action applies to, where it needs them.
	Namespace, Function string
}

func (e *Error) Error() string { return e.Cause.Error() }

func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an error that calls for this action.
func (a Action) Errorf(format string, args ...any) error {
	return &Error{Cause: fmt.Errorf(format, args...), Action: a}
}

// In returns an error that calls for this action in a namespace.
func (a Action) In(namespace string, cause error) error {
	return &Error{Cause: cause, Action: a, Namespace: namespace}
}
