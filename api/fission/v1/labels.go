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
	// LabelManaged is "true" on a spare pool pod and "false" once it serves a function.
	LabelManaged = "managed"
)
