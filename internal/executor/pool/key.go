package pool

import (
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/executor/supply"
)

// poolKey names a pool.
type poolKey struct {
	Namespace, Environment string
	// Function is empty for the pool that an Environment's functions share.
	Function types.UID
}

func keyOf(env *fissionv1.Environment) poolKey {
	return poolKey{Namespace: env.Namespace, Environment: env.Name}
}

// keyFor returns the pool that serves a want. It is zero if there is no revision.
func keyFor(want supply.Want) poolKey {
	if want.Revision == nil {
		return poolKey{}
	}
	key := keyOf(want.Revision.Environment)
	if want.Revision.OwnPods() {
		key.Function = want.Function.UID
	}
	return key
}

// homeOf returns the pool that a pod came from.
func homeOf(pod fleet.Pod) poolKey {
	return poolKey{Namespace: pod.Key.Namespace, Environment: pod.Environment, Function: pod.MadeFor}
}

func (k poolKey) own() bool { return k.Function != "" }

func (k poolKey) holds(pod fleet.Pod) bool { return pod.Unassigned() && homeOf(pod) == k }

// templateFor returns the template of the pods that rev can load into. Its own have its variables, and so fit no other revision.
func templateFor(rev *revision.Revision) string {
	if rev.OwnPods() {
		return rev.ID
	}
	return rev.Template
}
