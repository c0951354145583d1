package v1

// ConditionLoaded is on a Function. It is true once a runtime has loaded the
// current revision, false if that failed, and unknown until it has been tried.
const ConditionLoaded = "Loaded"

// ConditionScalable is on a Function, and false, while it serves but cannot get all the pods that it needs.
const ConditionScalable = "Scalable"

// ConditionApplied is on a Function, and false, while a part of its spec has no effect.
const ConditionApplied = "Applied"

// ReasonFieldIgnored says that the Function runs, but without its resources, its podspec or some keys of its envFrom.
const ReasonFieldIgnored = "FieldIgnored"

// Reasons of Functions and Environments that are well.
const (
	// ReasonAvailable: nothing is known to keep the Environment's pods from starting.
	ReasonAvailable = "Available"
	// ReasonLive: the current revision has been loaded, and no older one answers.
	ReasonLive = "Live"
	// ReasonNotLoadedYet: all that the Function refers to is there; its first call will load it.
	ReasonNotLoadedYet = "NotLoadedYet"
	// ReasonUpdating: pods of the current revision are starting, or older ones still answer.
	ReasonUpdating = "Updating"
)

// Reasons why a Function cannot run.
const (
	// ReasonPackageNotFound: the Function's Package does not exist.
	ReasonPackageNotFound = "PackageNotFound"
	// ReasonPackageNotReady: the Package has no runnable code yet, or its build failed.
	ReasonPackageNotReady = "PackageNotReady"
	// ReasonSecretNotFound: a Secret that the Function names does not exist.
	ReasonSecretNotFound = "SecretNotFound"
	// ReasonConfigMapNotFound: a ConfigMap that the Function names does not exist.
	ReasonConfigMapNotFound = "ConfigMapNotFound"
	// ReasonInvalidConfiguration: a variable, a mountPath or the command cannot be given to the Function.
	ReasonInvalidConfiguration = "InvalidConfiguration"
	// ReasonDownloadFailed: the archive's URL could not be fetched.
	ReasonDownloadFailed = "DownloadFailed"
	// ReasonChecksumMismatch: the downloaded archive is not the one that the checksum names.
	ReasonChecksumMismatch = "ChecksumMismatch"
	// ReasonBadArchive: the zip is corrupt, too large unpacked, or has an entry outside its folder.
	ReasonBadArchive = "BadArchive"
	// ReasonLoadFailed: the runtime refused the code, or did not load it in time.
	ReasonLoadFailed = "LoadFailed"
)

// Reasons why a Function that has loaded does not answer.
const (
	// ReasonCrashed: the runtime exited, or was killed, after it had loaded the code.
	ReasonCrashed = "Crashed"
	// ReasonPodStuck: a call did not end in time, and its pod then answered no other.
	ReasonPodStuck = "PodStuck"
	// ReasonPodSilent: nothing in a pod answers any more, as when its node is lost.
	ReasonPodSilent = "PodSilent"
	// ReasonCallsUnanswered: the Function's latest calls all timed out, or lost their connection.
	ReasonCallsUnanswered = "CallsUnanswered"
)

// Reasons why a function or build pod cannot start.
const (
	// ReasonInvalidPodSpec: an overlay cannot be merged, or asks for something that is not allowed.
	ReasonInvalidPodSpec = "InvalidPodSpec"
	// ReasonRuntimeNotFound: the Environment follows a runtime that the install does not offer.
	ReasonRuntimeNotFound = "RuntimeNotFound"
	// ReasonImageNotAllowed: the tenant's plan does not allow the image.
	ReasonImageNotAllowed = "ImageNotAllowed"
	// ReasonImagePullFailed: the node cannot get or run the image.
	ReasonImagePullFailed = "ImagePullFailed"
	// ReasonQuotaExceeded: a ResourceQuota allows no further pod.
	ReasonQuotaExceeded = "QuotaExceeded"
	// ReasonPodRefused: the API server refused the pod, through Pod Security for example.
	ReasonPodRefused = "PodRefused"
	// ReasonAutoscalerRefused: the API server refused the Function's hpaMetrics or hpaBehavior.
	ReasonAutoscalerRefused = "AutoscalerRefused"
	// ReasonUnschedulable: no node has room for the pod.
	ReasonUnschedulable = "Unschedulable"
	// ReasonContainerFailed: a container could not be started, or exited before it served.
	ReasonContainerFailed = "ContainerFailed"
)
