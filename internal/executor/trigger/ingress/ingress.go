// Package ingress keeps an Ingress for each HTTPTrigger with createingress.
//
// The Ingresses are in Lodge's namespace, beside the Service that they lead to.
// Every tenant shares the ingress controller, so what one may ask for is narrow.
package ingress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
)

const workers = 2

// Options are what the controller needs of the executor.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	// Namespace is Lodge's own.
	Namespace  string
	SharedHost bool
	Policy     Policy
}

type reconciler struct {
	Options
	client    client.Client
	ingresses client.Reader
	triggers  kube.View[*fissionv1.HTTPTrigger]
	tenants   kube.View[*lodgev1.Tenant]
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) error {
	// A cache of its own, because the executor may not see other namespaces' Ingresses.
	ingresses, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		DefaultNamespaces:    map[string]cache.Config{opts.Namespace: {}},
		DefaultLabelSelector: labels.Set{lodgev1.LabelRole: lodgev1.RoleIngress}.AsSelector(),
	})
	if err != nil {
		return fmt.Errorf("create cache of Ingresses: %w", err)
	}
	r := &reconciler{Options: opts, client: mgr.GetClient(), ingresses: ingresses}
	if r.triggers, err = kube.NewView(ctx, mgr.GetCache(), &fissionv1.HTTPTrigger{}); err != nil {
		return err
	}
	if r.tenants, err = kube.NewView(ctx, mgr.GetCache(), &lodgev1.Tenant{}); err != nil {
		return err
	}
	if err := mgr.Add(manager.RunnableFunc(ingresses.Start)); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).Named("ingress").WithOptions(kube.FairOptions(workers)).
		For(&fissionv1.HTTPTrigger{}).
		WatchesRawSource(source.Kind(ingresses, &networkingv1.Ingress{}, handler.TypedEnqueueRequestsFromMapFunc(triggerOf))).
		WatchesRawSource(membership.Requeue(opts.Directory, r.triggers)).
		WatchesRawSource(kube.Source(r.onHostsChange)).
		Complete(r)
}

func triggerOf(_ context.Context, ingress *networkingv1.Ingress) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: ingress.Labels[labelNamespace], Name: ingress.Labels[labelTrigger]}}}
}

func (r *reconciler) onHostsChange(enqueue kube.Enqueue) error {
	_, err := r.tenants.OnChange(func(before, after *lodgev1.Tenant) {
		if before != nil && after != nil && slices.Equal(before.Status.Hosts, after.Status.Hosts) && before.Status.ObservedGeneration == after.Status.ObservedGeneration {
			return
		}
		for _, trigger := range r.triggers.In(cmp.Or(after, before).Namespace) {
			if trigger.Spec.CreateIngress {
				enqueue(trigger.Namespace, trigger.Name)
			}
		}
	})
	return err
}

// Reconcile makes, mends or removes a trigger's Ingress.
func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var want *networkingv1ac.IngressApplyConfiguration
	var why *problem.Problem
	trigger, exists := r.triggers.Get(req.Namespace, req.Name)
	if exists && trigger.Spec.CreateIngress {
		if want, why = r.judge(trigger); want == nil && why == nil {
			return reconcile.Result{}, nil
		}
	}

	err := r.sync(ctx, nameOf(req.Namespace, req.Name), want)
	refused := apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
	if want != nil && refused {
		why = problem.New(http.StatusUnprocessableEntity, lodgev1.ReasonIngressRefused, "%v", err)
	} else if err != nil {
		return reconcile.Result{}, err
	}
	// Writing first would mark as observed a generation that Ready does not describe yet.
	if exists && trigger.Status.ObservedGeneration == trigger.Generation {
		err = errors.Join(err, status.Update(ctx, r.Status, trigger, describe(want, why)))
	}
	return reconcile.Result{}, err
}

// judge returns neither an Ingress nor a problem until the tenant's hosts are known.
func (r *reconciler) judge(trigger *fissionv1.HTTPTrigger) (*networkingv1ac.IngressApplyConfiguration, *problem.Problem) {
	tenant, why := r.Directory.Active(trigger.Namespace)
	if why != nil {
		return nil, why
	}
	if !membership.WithinLimit(trigger, r.triggers.In(trigger.Namespace), tenant.Plan.Routes) {
		return nil, membership.OverLimit("routes", int64(tenant.Plan.Routes))
	}
	report, ok := r.tenants.Get(tenant.Name, tenant.Name)
	if !ok || report.Status.ObservedGeneration == 0 {
		return nil, nil
	}
	return desired(trigger, tenant, report.Status.Hosts, r.Options)
}

// sync makes an Ingress as wanted, which is nil for none.
func (r *reconciler) sync(ctx context.Context, name string, want *networkingv1ac.IngressApplyConfiguration) error {
	var have networkingv1.Ingress
	err := r.ingresses.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: name}, &have)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return fmt.Errorf("read Ingress %q: %w", name, err)
	case want == nil && err != nil:
		return nil
	case want == nil:
		return client.IgnoreNotFound(r.client.Delete(ctx, &have))
	case err == nil:
		if applied, err := networkingv1ac.ExtractIngress(&have, kube.FieldOwner); err == nil && equality.Semantic.DeepEqual(applied, want) {
			return nil
		}
	}
	return r.client.Apply(ctx, want, client.ForceOwnership)
}

func describe(want *networkingv1ac.IngressApplyConfiguration, why *problem.Problem) func(*fissionv1.HTTPTrigger) {
	return func(trigger *fissionv1.HTTPTrigger) {
		switch {
		case why != nil:
			status.Set(trigger, lodgev1.ConditionIngress, metav1.ConditionFalse, why.Reason, why.Detail)
		case want != nil:
			rule, host := want.Spec.Rules[0], "*"
			if rule.Host != nil {
				host = *rule.Host
			}
			status.Set(trigger, lodgev1.ConditionIngress, metav1.ConditionTrue, lodgev1.ReasonIngressCreated,
				fmt.Sprintf("Ingress %q leads %s%s to the router", *want.Name, host, *rule.HTTP.Paths[0].Path))
		default:
			meta.RemoveStatusCondition(&trigger.Status.Conditions, lodgev1.ConditionIngress)
		}
	}
}
