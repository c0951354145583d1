package v1

// ConditionRuntimeCurrent is on a Function or a version, and false, while it stays on an
// earlier image of its runtime because it has failed on the one that the install offers.
const ConditionRuntimeCurrent = "RuntimeCurrent"

// Its reasons.
const (
	// ReasonRuntimeRejected: the code did not load on the new image, or crashed or hung there. Another image or deploy is tried again.
	ReasonRuntimeRejected = "RuntimeRejected"
	// ReasonRuntimeDelayed: no pod of the new image has started for it. It is tried again while it has pods.
	ReasonRuntimeDelayed = "RuntimeDelayed"
)
