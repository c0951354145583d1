package release

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/releases"
)

const rememberedTargets = 10

func (c *controller) reconcileAlias(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	alias, exists := c.aliases.Get(req.Namespace, req.Name)
	if !exists {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, status.Update(ctx, c.Status, alias, func(alias *fissionv1.FunctionAlias) {
		if _, standing := c.Directory.Active(alias.Namespace); standing != nil {
			status.SetProblem(alias, standing)
			return
		}
		var own history
		if fn, ok := c.functions.Get(alias.Namespace, alias.Spec.FunctionName); ok {
			own = history{fn, releases.Of(fn, c.versionsOf(fn))}
		}
		assessAlias(alias, own, c.environments.Get, time.Now())
	})
}

// assessAlias fills in the status of alias, which is a copy. Own is empty if its Function does not exist.
func assessAlias(alias *fissionv1.FunctionAlias, own history, environment func(namespace, name string) (*fissionv1.Environment, bool), now time.Time) {
	primary, secondary, fault := releases.Resolve(alias, own.versions)
	if own.fn == nil {
		fault = problem.New(http.StatusNotFound, lodgev1.ReasonFunctionNotFound, "Function %q does not exist", alias.Spec.FunctionName)
	}
	retarget(&alias.Status, primary, own.versions, now)
	if drift := driftOf(primary, environment); drift != "" {
		status.Set(alias, lodgev1.ConditionEnvDrift, metav1.ConditionTrue, lodgev1.ReasonEnvironmentChanged, drift)
	} else {
		meta.RemoveStatusCondition(&alias.Status.Conditions, lodgev1.ConditionEnvDrift)
	}
	if fault != nil {
		status.Set(alias, lodgev1.ConditionResolved, metav1.ConditionFalse, fault.Reason, fault.Detail)
		status.SetProblem(alias, fault)
		return
	}
	message, called := "calls go to "+primary.Name, []*fissionv1.FunctionVersion{primary}
	if weight := alias.Spec.Weight; weight != nil && *weight < 100 && secondary != nil {
		message, called = fmt.Sprintf("%d%% of calls go to %s, and the rest to %s", *weight, primary.Name, secondary.Name), append(called, secondary)
		if *weight == 0 {
			called = called[1:]
		}
	}
	status.Set(alias, lodgev1.ConditionResolved, metav1.ConditionTrue, lodgev1.ReasonResolved, message)
	for _, v := range called {
		if ready := status.Ready(v); ready.Status == metav1.ConditionFalse {
			status.Set(alias, lodgev1.ConditionReady, metav1.ConditionFalse, ready.Reason, fmt.Sprintf("version %q is not ready: %s", v.Name, ready.Message))
			return
		}
	}
	status.SetReady(alias, lodgev1.ReasonResolved, message)
}

// retarget notes that an alias stands for target, which may be nil, and remembers what it has left.
func retarget(s *fissionv1.FunctionAliasStatus, target *fissionv1.FunctionVersion, own []*fissionv1.FunctionVersion, now time.Time) {
	left := fissionv1.AliasTarget{Version: s.ResolvedVersion, SwitchedAt: metav1.NewTime(now)}
	if s.ResolvedVersion = ""; target != nil {
		s.ResolvedVersion = target.Name
	}
	if left.Version == "" || left.Version == s.ResolvedVersion {
		return
	}
	if v := releases.Find(own, left.Version); v != nil {
		left.PackageDigest = v.Spec.PackageDigest
	}
	s.History = append(s.History, left)
	s.History = s.History[max(len(s.History)-rememberedTargets, 0):]
}

// driftOf says how the Environment of v, which may be nil, has changed since it was published.
func driftOf(v *fissionv1.FunctionVersion, environment func(namespace, name string) (*fissionv1.Environment, bool)) string {
	if v == nil || v.Spec.EnvObservedGeneration == 0 {
		return ""
	}
	switch env, exists := environment(v.Namespace, v.Spec.Snapshot.Environment.Name); {
	case !exists:
		return ""
	case v.Spec.EnvRuntimeImage != "" && v.Spec.EnvRuntimeImage != env.Spec.Runtime.Image:
		return fmt.Sprintf("%s was published on image %.500q, and now runs on %.500q", v.Name, v.Spec.EnvRuntimeImage, env.Spec.Runtime.Image)
	case v.Spec.EnvObservedGeneration != env.Generation:
		return fmt.Sprintf("Environment %q has changed since %s was published", env.Name, v.Name)
	default:
		return ""
	}
}
