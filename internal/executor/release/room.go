package release

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// Old versions leave a fifth of each limit free, and at least what one deploy takes:
// a Package and its copy, a version, and a source and what is built from it.
const (
	headroomShare    = 5
	deployedPackages = 2
	deployedVersions = 1
	deployedArchives = 2
)

// The keys of a ResourceQuota that versions count against.
const (
	countPackages corev1.ResourceName = "count/packages.fission.io"
	countVersions corev1.ResourceName = "count/functionversions.fission.io"
)

// count is a quota's limit on a kind, and its use.
type count struct{ hard, used int64 }

// counts is what a quota says of Packages and versions.
type counts struct{ packages, versions count }

func countsOf(quota *corev1.ResourceQuota) counts {
	of := func(name corev1.ResourceName) count {
		hard, limited := quota.Spec.Hard[name]
		if !limited {
			return count{hard: math.MaxInt64}
		}
		used := quota.Status.Used[name]
		return count{hard.Value(), used.Value()}
	}
	return counts{of(countPackages), of(countVersions)}
}

// room is a tenant's use of what versions take up.
type room struct {
	quotas   []corev1.ResourceQuota
	versions int
	// packages has the ids of each Package's archives, and sizes the bytes of those that count against storedBytes.
	packages    map[string][]string
	sizes       map[string]int64
	storedBytes int64
}

// givingWay returns those of the spare versions that must go so that the next deploy fits.
// A version goes only if that frees some of what is short.
func (r room) givingWay(spare []*fissionv1.FunctionVersion) (going []*fissionv1.FunctionVersion) {
	var extraPackages, extraVersions int64
	for i := range r.quotas {
		quota := countsOf(&r.quotas[i])
		extraPackages = max(extraPackages, shortfall(int64(len(r.packages)), quota.packages.hard, deployedPackages))
		extraVersions = max(extraVersions, shortfall(int64(r.versions), quota.versions.hard, deployedVersions))
	}
	users, needed := r.users(spare)
	var bytes, largest int64
	for id := range users {
		bytes, largest = bytes+r.sizes[id], max(largest, r.sizes[id])
	}
	extraBytes := shortfall(bytes, r.storedBytes, deployedArchives*largest)

	for _, v := range spare {
		archives, hasPackage := r.packages[packageOf(v)]
		holdsBytes := slices.ContainsFunc(archives, func(id string) bool { return r.sizes[id] > 0 && !needed[id] })
		freesPackage, freesBytes := extraPackages > 0 && hasPackage, extraBytes > 0 && holdsBytes
		if extraVersions <= 0 && !freesPackage && !freesBytes {
			continue
		}
		going = append(going, v)
		extraVersions--
		if hasPackage {
			extraPackages--
		}
		for _, id := range archives {
			if users[id]--; users[id] == 0 {
				extraBytes -= r.sizes[id]
			}
		}
	}
	return going
}

// users counts the uses of each archive. Needed are those that stay even if all the spare versions go.
func (r room) users(spare []*fissionv1.FunctionVersion) (users map[string]int, needed map[string]bool) {
	users, needed = map[string]int{}, map[string]bool{}
	expendable := map[string]bool{}
	for _, v := range spare {
		expendable[packageOf(v)] = true
	}
	for name, archives := range r.packages {
		for _, id := range archives {
			users[id]++
			needed[id] = needed[id] || !expendable[name]
		}
	}
	return users, needed
}

// shortfall is by how much the use of a limit reaches into its headroom.
func shortfall(used, limit, oneDeploy int64) int64 {
	return used - (limit - max(limit/headroomShare, oneDeploy))
}

func packageOf(v *fissionv1.FunctionVersion) string { return v.Spec.Snapshot.Package.PackageRef.Name }
