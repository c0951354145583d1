//go:build e2e

package chaos_test

import (
	"fmt"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

// releaseDir is filled by hack/cluster-release.
const releaseDir = "dist/cluster/release"

// upgradeAndRollback goes from the last release to this tree, back by Helm's rollback, and forward again.
// The pods of each side, warm and spare, must serve the other.
func upgradeAndRollback(s *scene) {
	if testing.Short() {
		s.Skip("it needs the last release's images, and four rollouts")
	}
	helm := func(args ...string) {
		s.run("hack/cluster", append(append([]string{"run", "helm"}, args...), "--namespace", framework.LodgeNamespace, "--force-conflicts", "--wait", "--timeout", "5m")...)
	}
	upgraded := false
	upgrade := func() {
		s.run("hack/cluster-install", "lodge", "-s -w")
		upgraded = true
	}
	s.Cleanup(func() {
		if !upgraded {
			upgrade()
		}
	})

	// The release's CRDs come last, since today's servers write fields that they lack.
	helm("upgrade", "lodge", releaseDir+"/chart", "--values", releaseDir+"/values.yaml", "--values", releaseDir+"/values-tag.yaml")
	s.awaitRelease(true)
	s.run("hack/cluster", "run", "kubectl", "apply", "--server-side", "--force-conflicts", "-f", releaseDir+"/chart/crds")

	tenant := s.tenant(1)
	s.deploy(tenant, "pooled", limits(50, 1))
	s.deploy(tenant, "deployed", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	s.warm(tenant, "pooled")
	s.warm(tenant, "deployed")
	load := s.startLoad(s.c.RouterURLs[0], tenant, "pooled", "deployed")
	load.samePods = true

	for i, step := range []struct {
		change   func()
		released bool
	}{
		{upgrade, false},
		{func() { upgraded = false; helm("rollback", "lodge") }, true},
		{upgrade, false},
	} {
		name := fmt.Sprint("cold", i)
		s.deploy(tenant, name)
		s.awaitSpares(tenant, 1)
		step.change()
		s.awaitRelease(step.released)
		s.coldStart(tenant, name)
		load.await(20)
	}
	s.note("up, back and up again")
}

// awaitRelease waits for a rollout, to the release or away from it. The release has no console.
func (s *scene) awaitRelease(released bool) {
	servers := []string{"executor", "router", "storagesvc"}
	if !released {
		servers = components()
	}
	s.awaitRollout(servers...)
	for _, server := range servers {
		for _, pod := range s.podsOf(server) {
			if image := pod.Spec.Containers[0].Image; strings.Contains(image, ":release-") != released {
				s.Fatalf("%s runs %s", pod.Name, image)
			}
		}
	}
}
