package v1

// SharedNamespace returns the namespace of the spares that tenants share, given Lodge's own. It is never a tenant.
func SharedNamespace(home string) string { return home + SharedSuffix }

// SharedSuffix ends the name of that namespace.
const SharedSuffix = "-spares"

// The labels of a pod there. Once taken, it also has Fission's labels, with its tenant as functionNamespace.
const (
	// LabelEgress is the plan's egress, and selects the pod's NetworkPolicy.
	LabelEgress = "lodge.dev/egress"
	// LabelTenantUID is the UID of the Namespace that has taken the pod.
	LabelTenantUID = "lodge.dev/tenant-uid"
)

// ConditionSharedSpares is on an Environment whose plan has shared spares, and says whether its functions
// can take them. It is on a Function, and false, if the Environment's can but this one cannot.
const ConditionSharedSpares = "SharedSpares"

// Its reasons.
const (
	// ReasonSharesSpares: a function without a pod takes a spare that all tenants of the plan share.
	ReasonSharesSpares = "SharesSpares"
	// ReasonNeedsOwnPods: the object asks for something that a shared spare does not have.
	ReasonNeedsOwnPods = "NeedsOwnPods"
)

// SharedPool is the spares of one runtime that the tenants of a plan share.
type SharedPool struct {
	// Image is that of the pool's runtime.
	Image string `json:"image"`
	// Spares is how many pods are ready to be taken.
	Spares int32 `json:"spares"`
	// Target is how many the pool is to have.
	Target int32 `json:"target"`
	// Reason says what keeps its pods from starting, if anything does.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message says more about the reason.
	// +optional
	Message string `json:"message,omitempty"`
}
