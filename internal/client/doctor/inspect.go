package doctor

import (
	"cmp"
	"context"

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
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/routing"
)

// The functions of this file find what can be told without the executor, by the rules that it goes by itself.

func (s *site) inspectEnvironment(env *fissionv1.Environment) *problem.Problem {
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
	return cmp.Or(s.foreign("environment", pkg.Spec.Environment), s.lacksEnvironment(pkg.Spec.Environment.Name))
}

func (s *site) inspectFunction(ctx context.Context, fn *fissionv1.Function) *problem.Problem {
	pkg := fn.Spec.Package.PackageRef
	if found := cmp.Or(
		s.foreign("environment", fn.Spec.Environment),
		s.foreign("package.packageref", fissionv1.Reference{Name: pkg.Name, Namespace: pkg.Namespace}),
		s.foreign("secrets", fn.Spec.Secrets...), s.foreign("configmaps", fn.Spec.ConfigMaps...),
	); found != nil {
		return found
	}

	var found *problem.Problem
	if fn.Spec.Executor() == fissionv1.ExecutorContainer {
		template, err := podspec.Config{}.Deployment(fn, nil, s.plan)
		if found = problem.As(err); err == nil {
			found = cmp.Or(s.podSecurity(template), s.podFault(fissionv1.LabelFunctionName, fn.Name))
		}
	} else if found = s.lacksEnvironment(fn.Spec.Environment.Name); found == nil && s.packages.lacks(s.name, pkg.Name) {
		found = finding(lodgev1.ReasonPackageNotFound, "Package %q does not exist", pkg.Name)
	}
	if found != nil {
		return found
	}
	return cmp.Or(
		s.lacksConfig(ctx, "Secret", lodgev1.ReasonSecretNotFound, fn.Spec.Secrets),
		s.lacksConfig(ctx, "ConfigMap", lodgev1.ReasonConfigMapNotFound, fn.Spec.ConfigMaps),
	)
}

// routeInspector judges routes among those of their own tenant. Hosts and limits are left to status.
func (s *site) routeInspector() func(*fissionv1.HTTPTrigger) *problem.Problem {
	table := routing.NewTable(routing.Options{SharedHost: true})
	table.SetTenant(membership.Tenant{Member: membership.Member{Name: s.name, Installed: true}, Plan: membership.PlanOf(nil)})
	for _, fn := range s.functions[s.name] {
		table.SetFunction(fn)
	}
	for _, trigger := range s.routes[s.name] {
		table.SetTrigger(trigger)
	}
	return func(trigger *fissionv1.HTTPTrigger) *problem.Problem {
		verdict, _ := table.Judge(trigger)
		if p := verdict.Problem; p != nil && (p.Reason == lodgev1.ReasonInvalidRoute || p.Reason == lodgev1.ReasonDuplicateRoute ||
			(p.Reason == lodgev1.ReasonFunctionNotFound && s.functions != nil)) {
			return p
		}
		return nil
	}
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

func (s *site) foreign(field string, refs ...fissionv1.Reference) *problem.Problem {
	for _, ref := range refs {
		if ref.Name != "" && !ref.Within(s.name) {
			return finding(lodgev1.ReasonForeignReference, "spec.%s refers to %q in namespace %q", field, ref.Name, ref.Namespace)
		}
	}
	return nil
}

func (s *site) lacksEnvironment(name string) *problem.Problem {
	if s.environments.lacks(s.name, name) {
		return finding(lodgev1.ReasonEnvironmentNotFound, "Environment %q does not exist", name)
	}
	return nil
}

// lacksConfig asks for metadata alone, so no secret value reaches this machine.
func (s *site) lacksConfig(ctx context.Context, kind, reason string, refs []fissionv1.Reference) *problem.Problem {
	for _, ref := range refs {
		obj := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
		switch err := s.client.Get(ctx, client.ObjectKey{Namespace: s.name, Name: ref.Name}, obj); {
		case apierrors.IsNotFound(err):
			return finding(reason, "%s %q does not exist", kind, ref.Name)
		case apierrors.IsForbidden(err):
			s.unread(subject{kind, s.name, ref.Name}, "read it", err)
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
