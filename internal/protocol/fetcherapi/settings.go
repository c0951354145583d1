package fetcherapi

// The fetcher's commands. The first runs beside a function; the others are the
// first and last step of a build pod.
const (
	CommandServe  = "serve"
	CommandFetch  = "fetch"
	CommandUpload = "upload"
)

// The variables through which a pod's spec configures its fetcher.
const (
	EnvPodName      = "LODGE_POD_NAME"
	EnvPodNamespace = "LODGE_POD_NAMESPACE"
	EnvPodUID       = "LODGE_POD_UID"
	// EnvToken is [Pod.Token].
	EnvToken = "LODGE_TOKEN"
	// EnvPublicKey verifies orders. It is in base64.
	EnvPublicKey = "LODGE_PUBLIC_KEY"
	// EnvAnnounce is the URL to which an [Announcement] is posted, if any.
	EnvAnnounce    = "LODGE_ANNOUNCE"
	EnvFetcherPort = "LODGE_FETCHER_PORT"
	EnvRuntimePort = "LODGE_RUNTIME_PORT"
	// EnvKind is a [Kind].
	EnvKind = "LODGE_KIND"
	// EnvStep is a build step's [Source] or [Destination], as JSON.
	EnvStep = "LODGE_STEP"
)

// Kind tells a fetcher what runs beside it.
type Kind string

// The kinds of function pod.
const (
	// KindPool has a runtime that is never restarted.
	KindPool Kind = "pool"
	// KindDeployment has a runtime that may restart, and must then be specialized again.
	KindDeployment Kind = "deployment"
	// KindContainer has the user's own server, and takes no order.
	KindContainer Kind = "container"
)

// Where a pod's volumes are mounted.
const (
	DirCode    = "/userfunc"
	DirSecrets = "/secrets"
	DirConfigs = "/configs"
	DirPodInfo = "/etc/podinfo"
	// DirAccount holds the API token. Only the fetcher mounts it.
	DirAccount = "/var/run/secrets/kubernetes.io/serviceaccount"
	// DirBuild is shared by the steps of a build.
	DirBuild = "/packages"
)

// The names inside [DirBuild].
const (
	// BuildSource is a folder if the source was a zip, and a file otherwise.
	BuildSource = "src"
	// BuildWorkdir links to the source if that is a folder, and else to its parent.
	// A pod's working directory is fixed before anyone knows which.
	BuildWorkdir = "workdir"
	// BuildPrevious is a folder with the Package's last result. It is missing if there is none to be had.
	BuildPrevious = "previous"
	// BuildOutput is the file or folder that the build command creates.
	BuildOutput = "deploy"
)
