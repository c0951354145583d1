package v1

// What the operator decides about a tenant, on its Namespace.
const (
	// AnnotationPlan names the tenant's TenantPlan.
	AnnotationPlan = "lodge.dev/plan"
	// AnnotationHosts lists the tenant's custom domains, separated by commas.
	AnnotationHosts = "lodge.dev/hosts"
	// Suspended stops the tenant when it is "true", as a label or as an annotation.
	Suspended = "lodge.dev/suspended"
	// AnnotationSuspensionReason tells a suspended tenant why. Those who call its functions never see it.
	AnnotationSuspensionReason = "lodge.dev/suspension-reason"
)

// What the console puts on a Namespace that it creates.
const (
	// LabelCreatedBy is [CreatedByConsole] there. The console may delete no other Namespace.
	LabelCreatedBy = "lodge.dev/created-by"
	// CreatedByConsole is that label's value.
	CreatedByConsole = "console"
	// AnnotationSignUp is a digest of the request and its idempotency key, by which a repeat knows its own work.
	AnnotationSignUp = "lodge.dev/sign-up"
)

// What `lodge restore` leaves behind. The value of each is the backup's id.
const (
	// AnnotationRestoring is on a Namespace until its restore is complete.
	AnnotationRestoring = "lodge.dev/restoring"
	// AnnotationRestored is there afterwards. On an Environment or a Function, it keeps being new from starting a pod.
	AnnotationRestored = "lodge.dev/restored"
)

// What a tenant asks for, on its own objects.
const (
	// AnnotationRebuild on a Package forces a build whenever its value changes.
	AnnotationRebuild = "lodge.dev/rebuild"
	// AnnotationFailedBuild on a Package is the log of a build that failed, and whose source `lodge deploy` has taken back.
	AnnotationFailedBuild = "lodge.dev/failed-build"
	// AnnotationPreload on a Function, set to "true", loads each new revision
	// at once, so that the Loaded condition is settled without a call.
	AnnotationPreload = "lodge.dev/preload"
	// AnnotationReload on a Function makes a new revision whenever its value changes.
	AnnotationReload = "lodge.dev/reload"
	// AnnotationRuntime on an Environment names the runtime of the install's catalogue whose images it follows.
	AnnotationRuntime = "lodge.dev/runtime"
	// AnnotationCommand on a Function is the shell command of a program that listens on $PORT.
	AnnotationCommand = "lodge.dev/command"
	// AnnotationOwnPod on a poolmgr Function, set to "true", has pods made for it in
	// place of spares, so that its resources and podspec apply.
	AnnotationOwnPod = "lodge.dev/own-pod"
	// AnnotationAwaitsCode on a Function holds its spec back while its Package still runs
	// the code with this digest. That lets a client change both as one.
	AnnotationAwaitsCode = "lodge.dev/awaits-code-after"
)

// LabelRole is on every object that Lodge makes for a tenant. Lodge watches
// built-in kinds by this label only.
const LabelRole = "lodge.dev/role"

// Values of LabelRole.
const (
	// RolePool marks the spare and specialized pods of poolmgr.
	RolePool = "pool"
	// RoleDeployment marks the Deployment, HPA and pods of a newdeploy or container function.
	RoleDeployment = "deployment"
	// RoleBuild marks build pods.
	RoleBuild = "build"
	// RoleConnector marks the pod that consumes a tenant's brokers.
	RoleConnector = "connector"
	// RoleTenant marks what onboarding provisions: accounts, bindings, policies and quotas.
	RoleTenant = "tenant"
	// RoleIngress marks the Ingress of an HTTPTrigger.
	RoleIngress = "ingress"
	// RoleVersion marks the copy of a Package that a FunctionVersion runs.
	RoleVersion = "version"
)

// The annotations of such a copy.
const (
	// AnnotationVersion names its FunctionVersion.
	AnnotationVersion = "lodge.dev/version"
	// AnnotationBuiltFrom is the digest of the inputs that its code was built from, if it was built.
	AnnotationBuiltFrom = "lodge.dev/built-from"
)

// LabelPackage is on a build pod, and names the Package that it builds.
const LabelPackage = "lodge.dev/package"

// AnnotationPorts is set by lodge-dev's node, where pods share the loopback
// address. It maps container ports to the real ones: "8888=41231,8000=41232".
const AnnotationPorts = "lodge.dev/ports"
