package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// HTTPTrigger routes HTTP requests to a Function.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Methods",type=string,JSONPath=`.spec.methods`
// +kubebuilder:printcolumn:name="Path",type=string,JSONPath=`.status.path`
// +kubebuilder:printcolumn:name="Function",type=string,JSONPath=`.spec.functionref.name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type HTTPTrigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec HTTPTriggerSpec `json:"spec"`
	// +optional
	Status HTTPTriggerStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *HTTPTrigger) Observation() *Observed { return &o.Status.Observed }

// HTTPTriggerList is a list of HTTPTrigger objects.
//
// +kubebuilder:object:root=true
type HTTPTriggerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []HTTPTrigger `json:"items"`
}

// HTTPTriggerSpec says which requests a trigger takes.
//
// +kubebuilder:validation:XValidation:rule=`self.?relativeurl.orValue("") != "" || self.?prefix.orValue("") != ""`,message="relativeurl or prefix is required",fieldPath=".relativeurl"
type HTTPTriggerSpec struct {
	FunctionReference FunctionReference `json:"functionref"`
	// RelativeURL is a path or a template such as /items/{id}.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	RelativeURL string `json:"relativeurl,omitempty"`
	// Prefix takes every path below it, and overrides RelativeURL.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	Prefix string `json:"prefix,omitempty"`
	// KeepPrefix passes the whole path to the function.
	// +optional
	KeepPrefix bool `json:"keepPrefix,omitempty"`
	// Method is the older, single form of Methods. The route takes those of both.
	// +optional
	// +kubebuilder:validation:Enum="";GET;HEAD;POST;PUT;PATCH;DELETE;CONNECT;OPTIONS;TRACE
	Method string `json:"method,omitempty"`
	// Methods are the HTTP methods that the route takes. GET does not imply HEAD.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Enum=GET;HEAD;POST;PUT;PATCH;DELETE;CONNECT;OPTIONS;TRACE
	Methods []string `json:"methods,omitempty"`
	// Host, when set, must equal the request's host without its port.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="size(self) == 0 || self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')",message="host must be a lower-case DNS name without a port"
	Host string `json:"host,omitempty"`
	// CreateIngress gives the route an Ingress in Lodge's namespace.
	// +optional
	CreateIngress bool `json:"createingress,omitempty"`
	// +optional
	IngressConfig IngressConfig `json:"ingressconfig,omitzero"`
	// CORS has the router answer preflights, and mark answers for the origins that it allows.
	// +optional
	CORS *CORS `json:"corsConfig,omitempty"`
	// APIKeys, if there are any, admit only the calls that bear one of them.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	APIKeys []APIKey `json:"apiKeys,omitempty"`
	// InvocationMode async stores every call and answers 202, and sync refuses callers who ask for that.
	// +optional
	// +kubebuilder:validation:Enum="";async;sync
	InvocationMode InvocationMode `json:"invocationMode,omitempty"`
}

// CORS says which web pages may call a route.
type CORS struct {
	// AllowOrigins are exact, as scheme://host[:port], or * for any.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=300
	AllowOrigins []string `json:"allowOrigins,omitempty"`
	// AllowMethods default to the trigger's.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=32
	AllowMethods []string `json:"allowMethods,omitempty"`
	// AllowHeaders are the request headers that a page may send. Unset or * allows those that it asks for.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=128
	AllowHeaders []string `json:"allowHeaders,omitempty"`
	// ExposeHeaders are the response headers that a page may read.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=128
	ExposeHeaders []string `json:"exposeHeaders,omitempty"`
	// AllowCredentials lets a page send cookies. It needs origins by name.
	// +optional
	AllowCredentials bool `json:"allowCredentials,omitempty"`
	// MaxAge is how long a browser may keep a preflight's answer, such as 10m.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	MaxAge string `json:"maxAge,omitempty"`
}

// APIKey is the hash of a key that Lodge has generated. The key itself is stored nowhere.
type APIKey struct {
	// Name tells the keys apart. The function gets it in X-Lodge-Key-Name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// SHA256 is the key's hash, in lower-case hexadecimal.
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{64}$`
	SHA256 string `json:"sha256"`
}

// IngressConfig shapes the Ingress that createingress asks for.
type IngressConfig struct {
	// Annotations are put on the Ingress. Only those that the operator allows may be set.
	// +optional
	// +nullable
	Annotations map[string]string `json:"annotations,omitempty"`
	// Path takes the place of the trigger's in the Ingress. It is ignored unless host is set too.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	Path string `json:"path,omitempty"`
	// Host is one of the tenant's hosts, or * to leave it to the trigger. It is ignored unless path is set too.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Host string `json:"host,omitempty"`
	// TLS names the Secret, in Lodge's namespace, that holds the host's certificate.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	TLS string `json:"tls,omitempty"`
}

// HTTPTriggerStatus reports where a trigger is served.
type HTTPTriggerStatus struct {
	Observed `json:",inline"`

	// Path is the prefix or template in effect.
	// +optional
	Path string `json:"path,omitempty"`
	// Claim is the route's age, which settles conflicts on the shared host.
	// +optional
	Claim *RouteClaim `json:"claim,omitempty"`
}

// RouteClaim records since when a trigger has had its host and path.
type RouteClaim struct {
	// Route is the host and path that Since is for.
	Route string `json:"route"`
	// Since has, for each method, the resourceVersion at which the trigger came to take it.
	Since map[string]int64 `json:"since"`
}
