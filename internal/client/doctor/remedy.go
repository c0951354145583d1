package doctor

import (
	"cmp"
	"strings"
)

// Reasons that only the doctor gives.
const (
	// ReasonUnreachable: the API server does not answer, or does not know the user.
	ReasonUnreachable = "Unreachable"
	// ReasonNotInstalled: a CRD or a Deployment of Lodge's is missing.
	ReasonNotInstalled = "NotInstalled"
	// ReasonComponentDown: a component has too few ready pods, or no executor leads.
	ReasonComponentDown = "ComponentDown"
	// ReasonNotReported: the executor has written no status for an object as it is now.
	ReasonNotReported = "NotReported"
	// ReasonStalled: a Function's update has outlasted all that it may wait for.
	ReasonStalled = "Stalled"
	// ReasonOpenToStrangers: a setting is fine among colleagues, and not for tenants who are not trusted.
	ReasonOpenToStrangers = "OpenToStrangers"
	// ReasonPoliciesNotEnforced: a connection that a NetworkPolicy forbids was made.
	ReasonPoliciesNotEnforced = "PoliciesNotEnforced"
	// ReasonProbeLeft: the pods or policies of the network probe could not be deleted.
	ReasonProbeLeft = "ProbeLeft"
)

// Remedy says why a reason is given and what to do about it, in Markdown.
type Remedy struct {
	Reason, Cause string
	// Action may name the object as NAME, its kind as KIND, its namespace as NAMESPACE and Lodge's as LODGE.
	Action string
	// Well is true for a reason that needs no more than patience.
	Well bool
}

// Topic is the reasons of one area.
type Topic struct {
	Title    string
	Remedies []Remedy
}

func remedyOf(reason string) (Remedy, bool) {
	for _, topic := range Remedies() {
		for _, remedy := range topic.Remedies {
			if remedy.Reason == reason {
				return remedy, true
			}
		}
	}
	return Remedy{}, false
}

// remedy returns a reason's action for one object. The names that go into its commands are DNS names.
func (e *exam) remedy(reason string, s subject) string {
	if reason == "" {
		return ""
	}
	remedy, known := remedyOf(reason)
	if !known {
		// The cluster runs a newer Lodge than this program.
		remedy.Action = "See `kubectl describe KIND NAME -n NAMESPACE`."
	}
	return strings.NewReplacer(
		"NAMESPACE", cmp.Or(s.namespace, "NAMESPACE"), "NAME", cmp.Or(s.name, s.namespace, "NAME"),
		"KIND", strings.ToLower(s.link), "LODGE", e.LodgeNamespace,
	).Replace(remedy.Action)
}
