package v1

// What the operator decides about a tenant, on its Namespace.
const (
	// AnnotationPlan names the tenant's TenantPlan.
	AnnotationPlan = "lodge.dev/plan"
	// AnnotationHosts lists the tenant's custom domains, separated by commas.
	AnnotationHosts = "lodge.dev/hosts"
	// Suspended stops the tenant when it is "true", as a label or as an annotation.
	Suspended = "lodge.dev/suspended"
)

// What a tenant asks for, on its own objects.
const (
	// AnnotationRebuild on a Package forces a build whenever its value changes.
	AnnotationRebuild = "lodge.dev/rebuild"
	// AnnotationPreload on a Function, set to "true", loads each new revision
	// at once, so that the Loaded condition is settled without a call.
	AnnotationPreload = "lodge.dev/preload"
	// AnnotationReload on a Function makes a new revision whenever its value changes.
	AnnotationReload = "lodge.dev/reload"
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
	// RoleTenant marks what onboarding provisions: accounts, bindings, policies and quotas.
	RoleTenant = "tenant"
	// RoleIngress marks the Ingress of an HTTPTrigger.
	RoleIngress = "ingress"
)

// LabelPackage is on a build pod, and names the Package that it builds.
const LabelPackage = "lodge.dev/package"

// AnnotationPorts is set by lodge-dev's node, where pods share the loopback
// address. It maps container ports to the real ones: "8888=41231,8000=41232".
const AnnotationPorts = "lodge.dev/ports"
