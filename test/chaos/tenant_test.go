//go:build e2e

package chaos_test

import (
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// tenantOfEveryType returns a tenant with a warm function of each executor type. All name the Secret "db".
func (s *scene) tenantOfEveryType() (tenant string, pods map[string]string) {
	tenant = s.tenant(1)
	s.c.Create(s, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "db")})
	secret := func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Name: "db"}} }
	s.deploy(tenant, "pooled", secret, limits(20, 1))
	s.deploy(tenant, "deployed", secret, framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	s.deploy(tenant, "contained", secret, asContainer)
	pods = map[string]string{}
	for _, name := range []string{"pooled", "deployed", "contained"} {
		pods[name] = s.warm(tenant, name).pod
	}
	s.awaitSpares(tenant, 1)
	return tenant, pods
}

func secretChanges(s *scene) {
	tenant, old := s.tenantOfEveryType()
	l := s.startLoad(s.c.RouterURLs[0], tenant, "pooled", "deployed", "contained")
	l.await(10)
	changed := time.Now()
	framework.Update(s, s.c, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "db")}, func(secret *corev1.Secret) {
		secret.Data = map[string][]byte{"PASSWORD": []byte("new")}
	})
	for _, pod := range old {
		s.c.AwaitGone(s, &corev1.Pod{ObjectMeta: framework.Meta(tenant, pod)})
	}
	l.await(10)
	l.stop()
	var stale time.Duration
	for _, c := range l.history {
		if c.pod == old[c.function] {
			stale = max(stale, c.began.Sub(changed))
		}
	}
	s.promise("last answer with the old value after", stale, 10*time.Second)
}

func tenantSuspended(s *scene) {
	tenant, _ := s.tenantOfEveryType()
	pods := s.c.Pods(s, tenant, nil)
	began := time.Now()
	framework.Update(s, s.c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) {
		ns.Labels[lodgev1.Suspended] = "true"
	})
	s.c.AwaitStatus(s, tenant, "/pooled", http.StatusForbidden)
	s.promise("403 after", time.Since(began), 5*time.Second)
	for _, pod := range pods {
		s.c.AwaitGone(s, &pod)
	}
	s.promise("no pod after", time.Since(began), 5*time.Second)
	s.awaitPods(tenant, 0)
}
