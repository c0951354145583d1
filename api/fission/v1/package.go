package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Package holds a function's code, as source or ready to run.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=fission,shortName=pkg
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name must be a DNS label: at most 63 lower-case letters, digits and hyphens"
// +kubebuilder:printcolumn:name="Environment",type=string,JSONPath=`.spec.environment.name`
// +kubebuilder:printcolumn:name="Build",type=string,JSONPath=`.status.buildstatus`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Package struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PackageSpec `json:"spec"`
	// The default makes a new Package read as pending at once. Fission's CLI stops waiting at an empty buildstatus.

	// +optional
	// +kubebuilder:default={}
	Status PackageStatus `json:"status,omitzero"`
}

// Observation returns the part of status that every kind has.
func (o *Package) Observation() *Observed { return &o.Status.Observed }

// PackageList is a list of Package objects.
//
// +kubebuilder:object:root=true
type PackageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Package `json:"items"`
}

// MaxLiteralBytes is the most code that an archive can carry inline.
const MaxLiteralBytes = 256 << 10

// PackageSpec says where a Package's code is.
type PackageSpec struct {
	// Environment supplies the builder.
	// +kubebuilder:validation:XValidation:rule=`self.?mountPath.orValue("") == ""`,message="mountPath is only for a Function's secrets and configmaps"
	Environment Reference `json:"environment"`
	// Source is built with the Environment's builder.
	// +optional
	Source Archive `json:"source,omitzero"`
	// Deployment is run as it is.
	// +optional
	Deployment Archive `json:"deployment,omitzero"`
	// BuildCommand overrides the Environment's builder command.
	// +optional
	BuildCommand string `json:"buildcmd,omitempty"`
}

// ArchiveType tells Fission's CLI which field of an Archive is set.
type ArchiveType string

// The types of archive.
const (
	ArchiveLiteral ArchiveType = "literal"
	ArchiveURL     ArchiveType = "url"
)

// Archive is one file or a zip. A literal wins over a URL, whatever the type says.
type Archive struct {
	// Type is for Fission's CLI. Lodge ignores it, and prefers a literal to a URL.
	// +optional
	// +kubebuilder:validation:Enum="";literal;url
	Type ArchiveType `json:"type,omitempty"`
	// Literal is the file or zip itself, of 256 KiB at most. The bound on characters is that of its base64 form.
	// +optional
	// +kubebuilder:validation:MaxLength=349528
	Literal []byte `json:"literal,omitempty"`
	// URL is where the file or zip is downloaded from, by HTTP or HTTPS.
	// +optional
	// +kubebuilder:validation:MaxLength=8192
	// +kubebuilder:validation:XValidation:rule="size(self) == 0 || self.matches('^(?i)https?://')",message="url must start with http:// or https://"
	URL string `json:"url,omitempty"`
	// Checksum is verified for a URL, when its sum is set.
	// +optional
	Checksum Checksum `json:"checksum,omitzero"`
}

// ChecksumSHA256 is the one type of checksum.
const ChecksumSHA256 = "sha256"

// Checksum is the digest of an archive.
type Checksum struct {
	// Type is stored but ignored: the sum is always a SHA-256.
	// +optional
	// +kubebuilder:validation:Enum="";sha256
	Type string `json:"type,omitempty"`
	// Sum is the SHA-256, as 64 hexadecimal digits.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="size(self) == 0 || self.matches('^[0-9a-fA-F]{64}$')",message="sum must be 64 hexadecimal digits"
	Sum string `json:"sum,omitempty"`
}

// BuildStatus is Fission's one-word summary of a Package.
type BuildStatus string

// The states of a Package.
const (
	BuildNone      BuildStatus = "none"
	BuildPending   BuildStatus = "pending"
	BuildRunning   BuildStatus = "running"
	BuildSucceeded BuildStatus = "succeeded"
	BuildFailed    BuildStatus = "failed"
)

// PackageStatus reports on a Package's build.
type PackageStatus struct {
	Observed `json:",inline"`

	// BuildStatus is pending, running, succeeded or failed. A Package that needs no build has succeeded.
	// +optional
	// +kubebuilder:default=pending
	BuildStatus BuildStatus `json:"buildstatus,omitempty"`
	// BuildLog is the end of the last build's output.
	// +optional
	BuildLog string `json:"buildlog,omitempty"`
	// LastUpdateTimestamp is when buildstatus or buildInputs last changed.
	// +optional
	// +nullable
	LastUpdateTimestamp *metav1.Time `json:"lastUpdateTimestamp,omitempty"`
	// BuildInputs is the digest of the source, builder and command that BuildStatus is about.
	// +optional
	BuildInputs string `json:"buildInputs,omitempty"`
	// Deployment is the digest of spec.deployment when Lodge last looked. A new
	// deployment runs as it is, until the source changes.
	// +optional
	Deployment string `json:"deployment,omitempty"`
	// Artifact is the result of the last build that succeeded.
	// +optional
	Artifact *Artifact `json:"artifact,omitempty"`
	// Builder is the image of the last build, or the one chosen for the next when another cannot start, if the Environment follows one of the install's runtimes.
	// +optional
	Builder *RuntimeImage `json:"builder,omitempty"`
}

// Artifact is built code in Lodge's storage.
type Artifact struct {
	// URL is where storage serves the archive.
	URL string `json:"url"`
	// SHA256 is the archive's digest.
	SHA256 string `json:"sha256"`
	// Inputs is the digest of the source, builder and command that it was built from.
	// +optional
	Inputs string `json:"inputs,omitempty"`
	// Builder is the digest of the builder and command alone.
	// +optional
	Builder string `json:"builder,omitempty"`
	// Rebuild is the value that the annotation lodge.dev/rebuild had for that build.
	// +optional
	Rebuild string `json:"rebuild,omitempty"`
	// Supersedes is the digest of spec.deployment at the time of the build. A
	// deployment that is set later wins over the artifact.
	// +optional
	Supersedes string `json:"supersedes,omitempty"`
}
