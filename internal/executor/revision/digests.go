package revision

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

const maxPoolDigests = 1 << 14

// poolDigests remembers each Environment's latest [podspec.PoolDigest]. Its pool and every
// Function and version on it need that, and it is most of the cost of reconciling an idle one.
type poolDigests struct {
	once  sync.Once
	known *lru.Cache
}

// digestKey has the image, since some of an Environment's functions may be on an earlier one than others.
type digestKey struct {
	environment types.UID
	image       string
}

// digestInputs identifies what a digest was made from.
type digestInputs struct {
	resourceVersion string
	// plan is the cache's, which has a new one after any change. It is nil for the built-in plan.
	plan *lodgev1.TenantPlanSpec
}

type knownDigest struct {
	from digestInputs
	sum  string
}

func (d *poolDigests) of(env *fissionv1.Environment, plan membership.Plan) (string, error) {
	if stored := env.UID != "" && env.ResourceVersion != ""; !stored {
		return podspec.PoolDigest(env, plan)
	}
	d.once.Do(func() { d.known = lru.New(maxPoolDigests) })
	key, from := digestKey{env.UID, env.Spec.Runtime.Image}, digestInputs{resourceVersion: env.ResourceVersion}
	if plan.Name != "" {
		from.plan = plan.Spec
	}
	item, _ := d.known.Get(key)
	if known, ok := item.(knownDigest); ok && known.from == from {
		return known.sum, nil
	}
	sum, err := podspec.PoolDigest(env, plan)
	if err == nil {
		d.known.Add(key, knownDigest{from, sum})
	}
	return sum, err
}
