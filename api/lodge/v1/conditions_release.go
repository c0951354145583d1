package v1

// ConditionVersioned is on a Function only while it is False: a version is due, but cannot be published.
const ConditionVersioned = "Versioned"

// ReasonPublishRefused says that the API server refuses a version or its Package, or the Package's name is taken.
const ReasonPublishRefused = "PublishRefused"

// ReasonVersionPruned is that of an Event on a Function: an old version has given way so that the next deploy fits.
const ReasonVersionPruned = "VersionPruned"

// ConditionResolved is on a FunctionAlias. It is true while each version that it names exists.
const ConditionResolved = "Resolved"

// ConditionEnvDrift is on a FunctionAlias only while it is True: the Environment
// has changed since its version was published, and the version runs on the changed one.
const ConditionEnvDrift = "EnvDrift"

// Reasons of FunctionAliases.
const (
	// ReasonResolved: the alias stands for a version that exists.
	ReasonResolved = "Resolved"
	// ReasonVersionNotFound: the Function has no version of that name.
	ReasonVersionNotFound = "VersionNotFound"
	// ReasonDigestUnmatched: no version of the Function has the code that the alias names.
	ReasonDigestUnmatched = "DigestUnmatched"
	// ReasonEnvironmentChanged: see [ConditionEnvDrift].
	ReasonEnvironmentChanged = "EnvironmentChanged"
)
