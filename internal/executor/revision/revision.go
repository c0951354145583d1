// Package revision works out what a Function runs at this moment: its code, its
// pod and its configuration, under one id that changes exactly when pods must.
package revision

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/mesh"
)

// Revision is one runnable state of a Function. Its objects are the cache's own.
type Revision struct {
	ID       string
	Function *fissionv1.Function
	// Environment is nil for a container function.
	Environment *fissionv1.Environment
	// Runtime is the image that the Environment has from the catalogue, if it follows a runtime.
	Runtime *fissionv1.RuntimeImage
	// Former is true if the catalogue has moved on from that image, which so has no spares.
	Former bool
	// Template is the digest of the pod. For poolmgr it is that of the Environment's spares, unless the Function sizes its own.
	Template string
	// Version names the FunctionVersion that this is, or will be once it is published. It may be empty.
	Version string
	// Ignored says which parts of the spec have no effect, if any.
	Ignored string
	// Shares is true if it can take shared spares. Unshared says why not, if other functions of its Environment can.
	Shares   bool
	Unshared string

	settings
	pkg     client.ObjectKey
	archive fissionv1.Archive
}

// Pooled reports whether the revision's pods come from a pool, not from a Deployment.
func (r *Revision) Pooled() bool { return r.Function.Spec.Executor() == fissionv1.ExecutorPool }

// Code returns the digest of the code, which a container function does not have.
func (r *Revision) Code() string { return code.Digest(r.archive) }

// Assignment returns what the revision's pods are for.
func (r *Revision) Assignment() fetcherapi.Assignment {
	a := fetcherapi.Assignment{Function: r.Function.Name, FunctionUID: string(r.Function.UID), Revision: r.ID}
	if releases.VersionOf(r.Function) != nil {
		a.Version = r.Function.Labels[fissionv1.LabelFunctionVersion]
	}
	if r.Pooled() {
		a.Slots, a.Once = r.Function.Spec.Slots(), r.Function.Spec.OnceOnly
	}
	return a
}

// assigned is what an id covers of an assignment. It is a type of its own, so that
// the fetcher's protocol can gain fields.
type assigned struct {
	Function    string `json:"function"`
	FunctionUID string `json:"functionUID"`
	// Revision is always empty.
	Revision string `json:"revision"`
	Slots    int    `json:"slots,omitempty"`
	Once     bool   `json:"once,omitempty"`
}

// identify sets the id. It is keyed, because it is visible and covers Secrets' values.
// An upgrade must keep every id, so a new part is appended only where its feature is used.
func (r *Revision) identify(key mesh.Key, config string) {
	spec, a := &r.Function.Spec, r.Assignment()
	purpose := assigned{Function: a.Function, FunctionUID: a.FunctionUID, Slots: a.Slots, Once: a.Once}
	parts := []any{spec.Executor(), r.Template, config, purpose, r.Function.Annotations[lodgev1.AnnotationReload]}
	if r.Environment != nil {
		parts = append(parts, r.Code(), spec.Package.FunctionName, r.Environment.Spec.Version, r.Environment.Spec.KeepArchive)
	}
	if len(r.archive.Literal) == 0 && r.archive.URL != "" {
		parts = append(parts, r.archive.URL)
		if r.archive.Checksum.Sum == "" {
			// Nothing else can tell that the content behind the URL has changed.
			parts = append(parts, spec.Package.PackageRef.ResourceVersion)
		}
	}
	parts = append(parts, r.settingParts()...)
	r.ID = key.Token("revision", digest(parts))[:16]
}

// PoolTemplate returns the digest of an Environment's spares.
func (r *Resolver) PoolTemplate(env *fissionv1.Environment, plan membership.Plan) (string, *problem.Problem) {
	return templateDigest(r.digests.of(env, plan))
}

// templateDigest turns any error of a pod's digest into a problem.
func templateDigest(sum string, err error) (string, *problem.Problem) {
	if p := problem.As(err); p != nil {
		return "", p
	} else if err != nil {
		return "", problem.New(http.StatusInternalServerError, lodgev1.ReasonInvalidPodSpec, "%v", err)
	}
	return sum, nil
}

func digest(value any) string {
	hash := sha256.New()
	utilruntime.Must(json.NewEncoder(hash).Encode(value)) // API types always encode
	return hex.EncodeToString(hash.Sum(nil))
}
