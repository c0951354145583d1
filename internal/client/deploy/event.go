package deploy

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Event is news of a deploy or a removal. Its text may be a tenant's own.
type Event interface{ event() }

// Warning is about something that works, but may not do what was meant.
type Warning struct{ Text string }

// Packed says that the code has been read.
type Packed struct {
	Files int
	Bytes int64
}

// Uploading says how many bytes have been sent. An [UploadEnded] follows the last.
type Uploading struct{ Sent, Total int64 }

// UploadEnded says that no more is sent, whether or not all has arrived.
type UploadEnded struct{}

// Outcome is what became of an object.
type Outcome string

// The outcomes, in kubectl's words.
const (
	Created    Outcome = "created"
	Configured Outcome = "configured"
	Unchanged  Outcome = "unchanged"
	Deleted    Outcome = "deleted"
)

// Applied says what became of one object.
type Applied struct {
	Kind, Name string
	Outcome    Outcome
}

// Kept says that a removal left an object, and why.
type Kept struct{ Kind, Name, Why string }

// Securing says that what serves is becoming the function's first version, so that it can stand in.
type Securing struct{}

// Restored says that a failed deploy has put the function back.
type Restored struct{ Name string }

// Building says how the build stands.
type Building struct{ Condition metav1.Condition }

// Waiting says why no pod can load the code yet.
type Waiting struct{ Condition metav1.Condition }

// Loading says that a pod is loading the code.
type Loading struct{}

// PathTaken says that the route is served on the tenant's own hosts, but not on the shared one.
type PathTaken struct{ Message string }

func (Warning) event()     {}
func (Packed) event()      {}
func (Uploading) event()   {}
func (UploadEnded) event() {}
func (Applied) event()     {}
func (Kept) event()        {}
func (Securing) event()    {}
func (Restored) event()    {}
func (Building) event()    {}
func (Waiting) event()     {}
func (Loading) event()     {}
func (PathTaken) event()   {}
