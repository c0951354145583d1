package builds_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/test/framework"
)

func TestPlanLimitsBuilds(t *testing.T) {
	t.Parallel()
	for limit, tt := range map[string]struct {
		limits lodgev1.Limits
		reason string
	}{
		"concurrentBuilds": {lodgev1.Limits{ConcurrentBuilds: new(int32(1))}, lodgev1.ReasonBuildQueued},
		"pods":             {lodgev1.Limits{Pods: new(int32(1))}, lodgev1.ReasonLimitExceeded},
	} {
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, onPlan(t, lodgev1.TenantPlanSpec{Limits: tt.limits}))
			first, second := s.pkg("first", s.source("first", s.held())), s.pkg("second", s.source("second"))
			s.Create(t, first)
			s.awaitBuilds("first")
			s.Create(t, second)
			wantText(t, s.await(second, fissionv1.BuildPending, tt.reason), limit+" to 1")
			if pods := s.buildPods(); len(pods) != 1 {
				t.Errorf("%d build pods", len(pods))
			}
			s.release()
			s.awaitBuilt(second)
		})
	}
}

func TestAResultOverThePlansStorageIsFinal(t *testing.T) {
	t.Parallel()
	s := newSite(t, onPlan(t, lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{StoredBytes: new(resource.MustParse("10"))}}))
	pkg := s.pkg("app", s.source("once"))
	s.Create(t, pkg)
	wantText(t, s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonUploadFailed), "storedBytes")
	s.awaitNoBuildPod()
	s.awaitBuilds("once")
}

func TestSpareGivesWayToABuild(t *testing.T) {
	t.Parallel()
	s := bareSite(t, onPlan(t, lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Pods: new(int32(2))}}))
	env := s.Environment(s.name, "binary", func(env *fissionv1.Environment) { env.Spec.Poolsize = 1 })
	s.Create(t, env)
	s.Deploy(t, s.name, "warm", "echo warm")
	s.AwaitBody(t, s.name, "/warm", "warm")
	framework.Await(t, s.Cluster, env, func(env *fissionv1.Environment) error {
		if env.Status.Spares != 1 {
			return fmt.Errorf("%d spares", env.Status.Spares)
		}
		return nil
	})
	pkg := s.pkg("app", s.source("app"))
	s.Create(t, pkg)
	s.awaitBuilt(pkg)
}

func TestBuildsStopWithTheTenant(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pkg := s.pkg("app", s.source("try", s.held()))
	s.Create(t, pkg)
	s.awaitBuilds("try")

	s.suspend("true")
	s.await(pkg, fissionv1.BuildPending, lodgev1.ReasonSuspended)
	s.awaitNoBuildPod()
	s.suspend("false")
	s.awaitBuilds("try try")

	s.Unlabel(t, s.name)
	s.await(pkg, fissionv1.BuildPending, lodgev1.ReasonNotATenant)
	s.awaitNoBuildPod()
	s.AwaitGone(t, framework.TenantOf(s.name))
	s.release()
	s.Onboard(t, s.name)
	s.awaitBuilt(pkg)
}

func TestStrayBuildPodIsRemoved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	stray := &corev1.Pod{ObjectMeta: framework.Meta(s.name, "stray"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "local/none"}}}}
	stray.Labels = map[string]string{lodgev1.LabelRole: lodgev1.RoleBuild}
	s.Create(t, stray)
	s.AwaitGone(t, stray)
}

// retune restarts the executor with other settings for the rest of a test that is not parallel.
func retune(t *testing.T, edit func(*executor.Config)) {
	lodge := framework.Shared(t).Lodge
	restart := func(edit func(*executor.Config)) {
		lodge.Executors[0].Stop()
		tuning.Store(&edit)
		framework.Must(t, lodge.Executors[0].Start())
	}
	t.Cleanup(func() { restart(func(*executor.Config) {}) })
	restart(edit)
}

func TestBuildHasADeadline(t *testing.T) {
	retune(t, func(config *executor.Config) { config.BuildTimeout = 3 * time.Second })
	s := newSite(t)
	pkg := s.pkg("app", s.source("endless", "echo still at it", s.held()))
	s.Create(t, pkg)
	wantText(t, s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonBuildTimedOut), "3s")
	s.awaitNoBuildPod()
}

func TestTenantsTakeTurnsToBuild(t *testing.T) {
	retune(t, func(config *executor.Config) { config.MaxBuilds = 1 })
	busy, quiet := newSite(t), newSite(t)
	quiet.dir = busy.dir
	var backlog []*fissionv1.Package
	for i := range 4 {
		backlog = append(backlog, busy.pkg(fmt.Sprint("busy-", i), busy.source("busy", busy.held(), fmt.Sprint("# not shared: ", i))))
		busy.Create(t, backlog[i])
	}
	busy.awaitBuilds("busy")
	pkg := quiet.pkg("app", quiet.source("quiet"))
	quiet.Create(t, pkg)
	quiet.await(pkg, fissionv1.BuildPending, lodgev1.ReasonBuildQueued)
	busy.release()
	quiet.awaitBuilt(pkg)
	if got := busy.builds(); !strings.HasPrefix(got, "busy quiet") && !strings.HasPrefix(got, "busy busy quiet") {
		t.Errorf("builds ran as %q; the quiet tenant should wait for one turn at most", got)
	}
	for _, pkg := range backlog {
		busy.awaitBuilt(pkg)
	}
}
