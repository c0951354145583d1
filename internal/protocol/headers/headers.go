// Package headers names the HTTP header fields that Lodge's programs, callers and
// functions share. One that a single protocol uses stands with that protocol.
package headers

const (
	fission = "X-Fission-"
	lodge   = "X-Lodge-"
)

// A function learns from these how it was called.
const (
	FunctionName      = fission + "Function-Name"
	FunctionNamespace = fission + "Function-Namespace"
	FunctionUID       = fission + "Function-Uid"
	FunctionVersion   = fission + "Function-Resourceversion"
	FullURL           = fission + "Full-Url"
	// RequestID is Fission's name for X-Request-Id. The caller gets both as well.
	RequestID = fission + "Request-Id"
	// ParamsPrefix goes before the name of a route's variable.
	ParamsPrefix = fission + "Params-"
	// Path is the whole path that the caller asked for, still escaped. Lodge's runtimes give it to a web app.
	Path = lodge + "Path"
	// KeyName is the name of the API key that opened the route.
	KeyName    = lodge + "Key-Name"
	TimerName  = fission + "Timer-Name"
	EventType  = "X-Kubernetes-Event-Type"
	ObjectType = "X-Kubernetes-Object-Type"
	// QueuePrefix begins the fields that name a message's topics. A tenant's own callers may send them, as its connector does.
	QueuePrefix = fission + "Mqtrigger-"
)

// Asynchronous calls.
const (
	// InvokeMode, DedupKey and Delay are a caller's.
	InvokeMode = fission + "Invoke-Mode"
	DedupKey   = fission + "Dedup-Key"
	Delay      = lodge + "Delay"
	// Once, from Lodge itself, keeps a DedupKey in force after its call has ended.
	Once = lodge + "Once"
	// InvocationID is in the 202, and with the other two in each delivery.
	InvocationID      = fission + "Invocation-Id"
	InvocationAttempt = fission + "Invocation-Attempt"
	InvocationDepth   = fission + "Invocation-Depth"
)

const (
	// Token stands in for Authorization, which the API server's service proxy removes.
	Token = lodge + "Token"
	// APIKey bears a route's key, where Authorization is needed for something else.
	APIKey = "X-Api-Key" //nolint:gosec // a header's name
	// Pass describes a call that one router passes to another.
	Pass = lodge + "Pass"
	// StorageType is read by Fission's clients of storage.
	StorageType = fission + "Storagetype"
)

// Reserved is true for the names that a caller may not send to a function.
func Reserved(name string) bool {
	return StartsAs(name, fission) || StartsAs(name, lodge) || StartsAs(name, EventType) || StartsAs(name, ObjectType)
}

// Lodges is true for the names that are Lodge's own, and not Fission's.
func Lodges(name string) bool { return StartsAs(name, lodge) }

// StartsAs reads a name as CGI and WSGI do, to which X_Fission and x-fission are the same.
func StartsAs(name, prefix string) bool {
	if len(name) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if fold(name[i]) != fold(prefix[i]) {
			return false
		}
	}
	return true
}

func fold(c byte) byte {
	switch {
	case 'A' <= c && c <= 'Z':
		return c + 'a' - 'A'
	case c == '_', c == '.':
		return '-'
	}
	return c
}
