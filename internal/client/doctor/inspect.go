package doctor

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/queues"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/model/runtimes"
)

// The functions of this file find what can be told without the executor, by the rules that it goes by itself.

// inspect finds nothing in a kind that it does not know, which is judged by its status alone.
func (s *site) inspect(ctx context.Context, obj status.Object) *problem.Problem {
	switch obj := obj.(type) {
	case *fissionv1.Environment:
		return s.inspectEnvironment(obj)
	case *fissionv1.Package:
		return s.inspectPackage(obj)
	case *fissionv1.Function:
		return s.inspectFunction(ctx, obj)
	case *fissionv1.HTTPTrigger:
		return s.inspectRoute(obj)
	case *fissionv1.TimeTrigger:
		return s.inspectTarget(obj.Spec.FunctionReference)
	case *fissionv1.KubernetesWatchTrigger:
		return s.inspectWatch(obj)
	case *fissionv1.MessageQueueTrigger:
		return cmp.Or(queues.Check(obj), s.inspectTarget(obj.Spec.FunctionReference))
	case *fissionv1.Workflow:
		return finding(lodgev1.ReasonNotServed, "Lodge stores Workflows but does not act on them")
	default:
		return nil
	}
}

func (s *site) inspectEnvironment(env *fissionv1.Environment) *problem.Problem {
	if s.tenant != nil {
		// A runtime that is not on offer is for the Environment's status to report.
		env, _ = runtimes.Effective(env, s.tenant.Status.Runtimes)
	}
	template, err := podspec.Config{}.Pool(env, s.plan)
	if err == nil && env.Spec.Builder.Image != "" {
		_, err = podspec.Config{}.Build(env, s.plan, podspec.Job{})
	}
	if err != nil {
		return problem.As(err)
	}
	return cmp.Or(s.podSecurity(template), s.podFault(fissionv1.LabelEnvironmentName, env.Name))
}

func (s *site) inspectPackage(pkg *fissionv1.Package) *problem.Problem {
	if code.Digest(pkg.Spec.Source) == "" && code.Digest(pkg.Spec.Deployment) == "" {
		return finding(lodgev1.ReasonNoCode, "it has neither a source nor a deployment")
	}
	switch env := pkg.Spec.Environment; {
	case env.Name != "" && !env.Within(s.name):
		return finding(lodgev1.ReasonForeignReference, "spec.environment refers to %q in namespace %q", env.Name, env.Namespace)
	case s.environments.lacks(s.name, env.Name):
		return finding(lodgev1.ReasonEnvironmentNotFound, "Environment %q does not exist", env.Name)
	default:
		return nil
	}
}

func (s *site) inspectFunction(ctx context.Context, fn *fissionv1.Function) *problem.Problem {
	_, found := references.Follow(fn, references.Objects{Environment: s.environments.lookup(), Package: s.packages.lookup()})
	if found == nil && fn.Spec.Executor() == fissionv1.ExecutorContainer {
		template, err := podspec.Config{}.Deployment(fn, nil, s.plan)
		if found = problem.As(err); err == nil {
			found = cmp.Or(s.podSecurity(template), s.podFault(fissionv1.LabelFunctionName, fn.Name))
		}
	}
	if found != nil && !found.Transient() {
		return found
	}
	return cmp.Or(s.lacksConfig(ctx, fn), found)
}

// routeTable has the routes of this tenant alone. Hosts and limits are left to status.
func (s *site) routeTable() *routing.Table {
	table := routing.NewTable(routing.Options{SharedHost: true})
	table.SetTenant(membership.Tenant{Member: membership.Member{Name: s.name, Installed: true}, Plan: membership.PlanOf(nil)})
	for _, fn := range s.functions[s.name] {
		table.SetFunction(fn)
	}
	for _, kind := range s.kinds {
		for _, obj := range kind.shelf[s.name] {
			if trigger, ok := obj.(*fissionv1.HTTPTrigger); ok {
				table.SetTrigger(trigger)
			}
		}
	}
	return table
}

func (s *site) inspectRoute(trigger *fissionv1.HTTPTrigger) *problem.Problem {
	judged := []string{lodgev1.ReasonInvalidRoute, lodgev1.ReasonInvalidCorsConfig, lodgev1.ReasonDuplicateRoute}
	if s.functions != nil {
		judged = append(judged, lodgev1.ReasonFunctionNotFound)
	}
	if verdict, _ := s.routes.Judge(trigger); verdict.Problem != nil && slices.Contains(judged, verdict.Problem.Reason) {
		return verdict.Problem
	}
	return nil
}

func (s *site) inspectWatch(watch *fissionv1.KubernetesWatchTrigger) *problem.Problem {
	if watched := watch.Spec.Namespace; watched != "" && watched != s.name {
		return finding(lodgev1.ReasonForeignReference, "spec.namespace is %q, but a trigger can watch only its own namespace", watched)
	}
	return s.inspectTarget(watch.Spec.FunctionReference)
}

func (s *site) inspectTarget(ref fissionv1.FunctionReference) *problem.Problem {
	if ref.Type == fissionv1.FunctionReferenceName && s.functions.lacks(s.name, ref.Name) {
		return finding(lodgev1.ReasonFunctionNotFound, "Function %q does not exist", ref.Name)
	}
	return nil
}

// lacksConfig asks for metadata alone, so no secret value reaches this machine.
func (s *site) lacksConfig(ctx context.Context, fn *fissionv1.Function) *problem.Problem {
	for _, config := range references.Required(fn) {
		if !config.CanExist() {
			return config.Missing()
		}
		obj := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: config.Kind}}
		switch err := s.client.Get(ctx, client.ObjectKey{Namespace: s.name, Name: config.Name}, obj); {
		case apierrors.IsNotFound(err):
			return config.Missing()
		case err != nil:
			s.unread(subject{config.Kind, s.name, config.Name}, "read it", err)
		}
	}
	return nil
}

// podSecurity foresees a refusal by the namespace's own level. The plan decides how a pod is hardened.
func (s *site) podSecurity(template *corev1.PodTemplateSpec) *problem.Problem {
	if s.namespace == nil || !s.planKnown {
		return nil
	}
	open := podsecurity.LevelVersion{Level: podsecurity.LevelPrivileged, Version: podsecurity.LatestVersion()}
	levels, _ := podsecurity.PolicyToEvaluate(s.namespace.Labels, podsecurity.Policy{Enforce: open, Audit: open, Warn: open})
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		return nil
	}
	if result := policy.AggregateCheckResults(evaluator.EvaluatePod(levels.Enforce, &template.ObjectMeta, &template.Spec)); !result.Allowed {
		return finding(lodgev1.ReasonPodRefused, "its pods would violate PodSecurity %q: %s", levels.Enforce.String(), result.ForbiddenReason())
	}
	return nil
}

// podFault finds an image that the node cannot pull, which a running executor would report itself.
func (s *site) podFault(label, name string) *problem.Problem {
	for _, pod := range s.pods[s.name] {
		if fault := podspec.Fault(pod); s.executorDown && pod.Labels[label] == name && fault != nil && fault.Reason == lodgev1.ReasonImagePullFailed {
			return fault
		}
	}
	return nil
}
