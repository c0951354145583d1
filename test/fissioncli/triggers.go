package fissioncli

import (
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

func timers(u *user) {
	u.environment("")
	u.write("tick.sh", "echo fired by $REQUEST_METHOD >&2")
	u.run("fn create --name tick --env shell --code tick.sh")
	u.run("timer create --name clock --function tick --cron @yearly --method PUT")
	u.run("timer list", "@yearly")
	// The line is split on spaces, but cron is split on any white space.
	u.run("timer update --name clock --cron *\t*\t*\t*\t*\t*")
	u.await("fn logs --name tick", "fired by PUT")
	u.remove("timer", "clock")
}

func watches(u *user) {
	u.environment("")
	u.write("see.sh", "grep -o newcomer >&2")
	u.run("fn create --name see --env shell --code see.sh")
	u.run("watch create --name lookout --function see --type service --namespace " + u.tenant)
	u.Cluster.AwaitReady(u.t, &fissionv1.KubernetesWatchTrigger{ObjectMeta: framework.Meta(u.tenant, "lookout")})
	u.Cluster.Create(u.t, &corev1.Service{
		ObjectMeta: framework.Meta(u.tenant, "newcomer"),
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone},
	})
	u.await("fn logs --name see", "newcomer")
	u.remove("watch", "lookout")
}

func canaries(u *user) {
	u.environment("")
	u.function("before")
	u.function("after")
	u.run("route create --name split --function before --weight 100 --function after --weight 0 --url " + u.path("split"))
	u.run("canary create --name rollout --httptrigger split --oldfunction before --newfunction after --increment-step 50 --increment-interval 1s")

	// A round without calls changes nothing, so each look at the status comes with one.
	call := u.request(u.path("split"))
	framework.Await(u.t, u.Cluster, &fissionv1.CanaryConfig{ObjectMeta: framework.Meta(u.tenant, "rollout")}, func(canary *fissionv1.CanaryConfig) error {
		if answer := u.Cluster.Call(u.t, call); canary.Status.Status != "succeeded" {
			return fmt.Errorf("status is %q, and the route answers %s", canary.Status.Status, answer)
		}
		return nil
	})
	u.run("canary get --name rollout", "succeeded")
	u.awaitAnswer(u.path("split"), http.StatusOK, "I am after")
	u.remove("canary", "rollout")
}
