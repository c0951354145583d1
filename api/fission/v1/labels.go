package v1

// Namespace labels that make a tenant when their value is "true".
const (
	LabelNamespaceManaged = "fission.io/managed"
	LabelNamespaceEnabled = "fission.io/enabled"
)

// Pod labels that Fission's CLI selects by.
const (
	LabelExecutorType         = "executorType"
	LabelEnvironmentName      = "environmentName"
	LabelEnvironmentNamespace = "environmentNamespace"
	LabelEnvironmentUID       = "environmentUid"
	LabelFunctionName         = "functionName"
	LabelFunctionNamespace    = "functionNamespace"
	LabelFunctionUID          = "functionUid"
	// LabelFunctionVersion is on the pods of a version that is called by its name or an alias.
	LabelFunctionVersion = "fission.io/function-version"
	// LabelManaged is "true" on a spare pool pod and "false" once it serves a function.
	LabelManaged = "managed"
)

// The labels and annotations of a FunctionVersion.
const (
	LabelVersionFunction    = "fission.io/function-name"
	LabelVersionFunctionUID = "fission.io/function-uid"
	AnnotationDescription   = "fission.io/description"
	// AnnotationSourcePackage names the Package of which the version has a copy.
	AnnotationSourcePackage = "fission.io/source-package"
)
