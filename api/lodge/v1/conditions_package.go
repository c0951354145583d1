package v1

// ConditionBuilt is on a Package whose last build has ended for good. It keeps that
// outcome while Ready tells of something else, such as a suspension.
const ConditionBuilt = "Built"

// ConditionStored is on a Package only while it is False: storage has lost its source or
// the code that it runs. The reason is [ReasonArchiveNotFound].
const ConditionStored = "Stored"

// Reasons of Packages that are well.
const (
	// ReasonRunnable: the Package's deployment archive is run as it is.
	ReasonRunnable = "Runnable"
	// ReasonBuilt: the Package's current source has been built.
	ReasonBuilt = "Built"
)

// Reasons of Packages whose Ready condition is Unknown, because a build is under way.
const (
	// ReasonBuildQueued: the build waits for its turn, or for room within the tenant's plan.
	ReasonBuildQueued = "BuildQueued"
	// ReasonBuilding: the build's pod is starting or running.
	ReasonBuilding = "Building"
)

// Reasons why a Package has no current code.
const (
	// ReasonNoCode: the Package has neither a source nor a deployment archive.
	ReasonNoCode = "NoCode"
	// ReasonNoBuilder: the Package has source, but its Environment has no builder image.
	ReasonNoBuilder = "NoBuilder"
	// ReasonBuildFailed: the build command failed, or left no usable result.
	ReasonBuildFailed = "BuildFailed"
	// ReasonBuildTimedOut: the build was stopped at its deadline.
	ReasonBuildTimedOut = "BuildTimedOut"
	// ReasonUploadFailed: the build's result could not be stored.
	ReasonUploadFailed = "UploadFailed"
)
