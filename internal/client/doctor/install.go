package doctor

import (
	"context"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	requestTimeout = 30 * time.Second

	executor = "executor"
	router   = "router"
	storage  = "storagesvc"
	// renewalWait is several times the interval at which a leader renews its Lease.
	renewalWait = 3 * time.Second
)

type platform int

const (
	runsNothing platform = iota
	runsLodge
	runsFission
)

// identify checks the CRDs by discovery, which every user may read, and tells whose they are.
func (e *exam) identify(ctx context.Context) platform {
	served := map[string][]string{}
	for _, group := range []string{fissionv1.GroupVersion().String(), lodgev1.GroupVersion().String()} {
		var list metav1.APIResourceList
		if err := e.discovery.RESTClient().Get().AbsPath("/apis", group).Do(ctx).Into(&list); client.IgnoreNotFound(err) != nil {
			e.add(subject{link: linkAPI}, Fault, ReasonUnreachable, "%v", err)
			return runsNothing
		}
		for _, resource := range list.APIResources {
			served[group] = append(served[group], resource.Name)
		}
	}
	fission, lodge := served[fissionv1.GroupVersion().String()], served[lodgev1.GroupVersion().String()]
	if len(fission) > 0 && e.migrating(ctx, len(lodge) > 0) {
		return runsFission
	}

	var missing []string
	for _, kind := range kube.Kinds() {
		for _, name := range []string{kind.Resource, kind.Resource + "/status"} {
			if !slices.Contains(served[kind.GroupVersion().String()], name) {
				missing = append(missing, name)
				break
			}
		}
	}
	if len(missing) > 0 {
		e.add(subject{link: linkCRDs}, Fault, ReasonNotInstalled, "the API server does not serve %s", strings.Join(missing, ", "))
		return runsNothing
	}
	e.ok(subject{link: linkCRDs}, "all kinds of fission.io and lodge.dev are served")
	return runsLodge
}

// migrating reports whether Fission's objects are to be examined for a move to Lodge.
func (e *exam) migrating(ctx context.Context, lodgeInstalled bool) bool {
	return e.Migration || !lodgeInstalled || e.fissionRuns(ctx)
}

// fissionRuns tells the middle of a migration, when the CRDs are Lodge's and the executor is not yet.
func (e *exam) fissionRuns(ctx context.Context) bool {
	var deployment appsv1.Deployment
	return e.client.Get(ctx, client.ObjectKey{Namespace: e.LodgeNamespace, Name: executor}, &deployment) == nil &&
		deployment.Labels[membership.LabelPartOf] != membership.PartOfLodge
}

func (e *exam) components(ctx context.Context) {
	e.leader(ctx)
	var deployments appsv1.DeploymentList
	if err := e.client.List(ctx, &deployments, client.InNamespace(e.LodgeNamespace), client.MatchingLabels{membership.LabelPartOf: membership.PartOfLodge}); err != nil {
		e.unread(subject{link: linkComponent}, "list Deployments in namespace "+e.LodgeNamespace, err)
		return
	}
	if len(deployments.Items) == 0 {
		e.add(subject{link: linkComponent}, Skipped, "",
			"namespace %s has none of Lodge's Deployments: it runs outside the cluster, as in lodge-dev, or in another --lodge-namespace", e.LodgeNamespace)
		return
	}
	for _, name := range []string{executor, router, storage} {
		switch deployment := e.component(ctx, name, deployments.Items); {
		case name == executor && deployment != nil:
			e.executor = deployment
			e.rules.Installed = membership.InstalledFromEnv(environment(deployment))
		case name == router && e.last().Verdict == Fault:
			note(&e.everywhere.toCalls, e.last())
			e.everywhere.toCalls.Detail = "no router runs"
		case name == storage && e.last().Verdict != Fault:
			e.database(ctx)
		}
	}
	e.consoleComponent(ctx, deployments.Items)
}

// component examines one server's Deployment, and returns it if it exists.
func (e *exam) component(ctx context.Context, name string, deployments []appsv1.Deployment) *appsv1.Deployment {
	s := subject{link: linkComponent, name: name}
	i := slices.IndexFunc(deployments, func(d appsv1.Deployment) bool { return d.Name == name })
	if i < 0 {
		e.add(s, Fault, ReasonNotInstalled, "namespace %s has no Deployment %s", e.LodgeNamespace, name)
		return nil
	}
	e.deployment(ctx, s, &deployments[i])
	return &deployments[i]
}

func (e *exam) deployment(ctx context.Context, s subject, deployment *appsv1.Deployment) {
	ready, wanted := deployment.Status.ReadyReplicas, ptr.Deref(deployment.Spec.Replicas, 1)
	switch {
	case wanted == 0:
		e.add(s, Fault, ReasonComponentDown, "it is scaled to 0").Remedy =
			"Run `kubectl scale -n " + e.LodgeNamespace + " deployment/" + s.name + " --replicas=1`."
	case ready >= wanted:
		e.ok(s, "%d of %d pods are ready", ready, wanted)
	case ready == 0:
		e.add(s, Fault, ReasonComponentDown, "none of %d pods is ready%s", wanted, e.whyUnready(ctx, deployment))
	default:
		e.add(s, Warning, ReasonComponentDown, "%d of %d pods are ready%s", ready, wanted, e.whyUnready(ctx, deployment))
	}
}

func (e *exam) whyUnready(ctx context.Context, deployment *appsv1.Deployment) string {
	var pods corev1.PodList
	if e.client.List(ctx, &pods, client.InNamespace(deployment.Namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels)) == nil {
		for i := range pods.Items {
			if fault := podspec.Fault(&pods.Items[i]); fault != nil {
				return ": " + fault.Detail
			}
		}
	}
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return ": " + condition.Message
		}
	}
	return ""
}

// leader proves that an executor leads by seeing it renew its Lease.
func (e *exam) leader(ctx context.Context) {
	s, key := subject{link: linkComponent, name: executor}, client.ObjectKey{Namespace: e.LodgeNamespace, Name: lease.LeaderLease}
	var first, latest coordinationv1.Lease
	err := e.client.Get(ctx, key, &first)
	if client.IgnoreNotFound(err) != nil {
		e.unread(s, "read the executor's Lease", err)
		return
	}
	if !apierrors.IsNotFound(err) {
		// A leader that is slow to renew leads until its Lease runs out.
		patience := renewalWait
		if lease.LeaderOf(&first) != "" {
			patience = lease.LeaderTerm
		}
		err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, false, func(ctx context.Context) (bool, error) {
			latest = coordinationv1.Lease{}
			return e.client.Get(ctx, key, &latest) == nil && lease.Renewed(&first, &latest), nil
		})
	}
	if e.executorDown = err != nil; e.executorDown {
		e.add(s, Fault, ReasonComponentDown, "no executor renews Lease %s, so no tenant or pod is started and status may be out of date", key)
		note(&e.everywhere.toPods, e.last())
		return
	}
	e.ok(s, "the one at %s leads", lease.LeaderOf(&latest).Address())
}

// environment looks up the variables that a Deployment's containers have as plain values.
func environment(deployment *appsv1.Deployment) func(string) string {
	return func(name string) string {
		for _, container := range deployment.Spec.Template.Spec.Containers {
			for _, variable := range container.Env {
				if variable.Name == name {
					return variable.Value
				}
			}
		}
		return ""
	}
}
