package build

import (
	"cmp"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/protocol/ticket"
)

// resultIn returns what a Package holds that was built from these inputs: its
// artifact, or, in the copy that a version runs, the artifact of its original.
func resultIn(pkg *fissionv1.Package, inputs string) (result fissionv1.Archive, ok bool) {
	if built := pkg.Status.Artifact; built != nil && built.Inputs == inputs {
		result = fissionv1.Archive{URL: built.URL, Checksum: fissionv1.Checksum{Sum: built.SHA256}}
	} else if pkg.Annotations[lodgev1.AnnotationBuiltFrom] == inputs {
		result = pkg.Spec.Deployment
	}
	return result, result.URL != "" && result.Checksum.Sum != "" && !code.Lost(pkg, result)
}

// borrow settles the Package with another's result of the same build, if its tenant has one.
func (r *reconciliation) borrow(build *recipe) bool {
	// Only a download shows that a URL elsewhere holds what its checksum says.
	source := r.pkg.Spec.Source.URL
	_, stored := ticket.ArchiveID(source, r.StorageURL)
	if elsewhere := source != "" && !stored; elsewhere || !build.shareable {
		return false
	}
	var (
		lender *fissionv1.Package
		result fissionv1.Archive
	)
	for _, other := range r.packages.In(r.key.Namespace) {
		held, ok := resultIn(other, build.inputs)
		if !ok || held.URL == build.lostURL || r.missing(held.URL) {
			continue
		}
		// The same inputs may have been built twice. The latest is what last served.
		if lender == nil || newer(other, lender) {
			lender, result = other, held
		}
	}
	if lender == nil {
		return false
	}
	r.pkg.Status.BuildLog = fmt.Sprintf("This source has been built before, so the result in Package %q is used.\n", lender.Name)
	r.deliver(build, result.URL, result.Checksum.Sum)
	return true
}

func newer(a, b *fissionv1.Package) bool {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name)) > 0
}

// missing reports whether storage has said that it lacks an archive, which a status may not show yet.
func (r *reconciliation) missing(address string) bool {
	id, _ := ticket.ArchiveID(address, r.StorageURL)
	return (*r.census.Load())[stock.Archive{Tenant: r.key.Namespace, ID: id}]
}

// errand is one build of one tenant.
type errand struct{ namespace, inputs string }

// errands lets one Package run a build while the others that need it wait. Losing it costs at most a second build.
type errands struct {
	// wake is set before the first reconcile.
	wake func(client.ObjectKey)

	mu      sync.Mutex
	runners map[errand]client.ObjectKey
	running map[client.ObjectKey]errand
	waiting map[errand]sets.Set[client.ObjectKey]
}

func newErrands() *errands {
	return &errands{runners: map[errand]client.ObjectKey{}, running: map[client.ObjectKey]errand{}, waiting: map[errand]sets.Set[client.ObjectKey]{}}
}

// take returns the Package that runs a build: key, unless another does already. Key is woken when that one stops.
func (e *errands) take(key client.ObjectKey, inputs string) client.ObjectKey {
	e.mu.Lock()
	defer e.mu.Unlock()
	wanted := errand{key.Namespace, inputs}
	if e.running[key] != wanted {
		e.end(key)
	}
	runner, taken := e.runners[wanted]
	switch {
	case !taken:
		e.runners[wanted], e.running[key] = key, wanted
		return key
	case runner == key:
	case e.waiting[wanted] == nil:
		e.waiting[wanted] = sets.New(key)
	default:
		e.waiting[wanted].Insert(key)
	}
	return runner
}

// drop ends key's errand, unless that is the build with these inputs.
func (e *errands) drop(key client.ObjectKey, unless string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.running[key].inputs != unless {
		e.end(key)
	}
}

// end needs mu held.
func (e *errands) end(key client.ObjectKey) {
	ended, ok := e.running[key]
	if !ok {
		return
	}
	for waiter := range e.waiting[ended] {
		e.wake(waiter)
	}
	delete(e.running, key)
	delete(e.runners, ended)
	delete(e.waiting, ended)
}
