package deploy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/manage"
)

// shortestHidden is the length from which a value is taken out of messages. A shorter one would garble them, and hide nothing.
const shortestHidden = 4

// amendment changes one variable of a function of any origin, and leaves its code alone.
//
// It undoes only its own variable, so amendments of one function may run at once.
type amendment struct {
	*deployment
	variable string
	// before is the spec that was changed, or nil if none has been.
	before *fissionv1.FunctionSpec
}

// SetVariable gives a variable a value, or the key of a Secret if from names one, and returns once the function runs with it.
// If it does not, the function is put back, unless it did not run before either: that may take more than one variable to mend.
func (dr Deployer) SetVariable(ctx context.Context, function client.ObjectKey, name, value string, from SecretKey) error {
	if from.Secret != "" {
		return dr.amend(ctx, function, name, Settings{SecretVariables: map[string]SecretKey{name: from}})
	}
	return dr.amend(ctx, function, name, Settings{Variables: map[string]string{name: value}})
}

// UnsetVariable removes a variable, or all that a Secret of this name gives, with the promise of [Deployer.SetVariable].
func (dr Deployer) UnsetVariable(ctx context.Context, function client.ObjectKey, name string) error {
	return dr.amend(ctx, function, name, Settings{Unset: []string{name}})
}

func (dr Deployer) amend(ctx context.Context, function client.ObjectKey, variable string, settings Settings) error {
	ctx, cancel := context.WithTimeout(ctx, dr.Timeout)
	defer cancel()
	if err := settings.checkVariables(); err != nil {
		return manage.Invalidf("%v", err)
	}
	d, err := dr.existing(ctx, function)
	if err != nil {
		return err
	}
	d.Settings = settings
	a := &amendment{deployment: d, variable: variable}
	switch done := a.holds(&d.fn); {
	case done && len(settings.Unset) > 0:
		return manage.NotFoundf("function %q has no variable %.64q", d.Name, variable)
	case done:
		return nil
	}
	if err := errors.Join(a.requireNoDeploy(), d.checkSecrets(ctx)); err != nil {
		return err
	}
	if _, err := d.secureVersion(ctx); err != nil {
		return a.explain(err)
	}
	var wasBroken bool
	err = d.write(ctx, &d.fn, func() error {
		wasBroken = cluster.Readiness(&d.fn).Status == metav1.ConditionFalse
		d.oldFunction, a.before = *d.fn.Status.DeepCopy(), d.fn.Spec.DeepCopy()
		settings.fillVariables(&d.fn.Spec, false)
		return a.requireNoDeploy()
	})
	if err != nil {
		return a.explain(err)
	}
	switch err = a.awaitLive(ctx); {
	case err == nil:
		d.awaitVersion(ctx)
		return nil
	case errors.Is(err, ErrOvertaken):
		return a.explain(err)
	case wasBroken && ctx.Err() == nil:
		return a.explain(fmt.Errorf("the change of %s is kept, since the function did not run before it either: %w", variable, err))
	}
	if failure := a.putBack(ctx); failure != nil {
		return fmt.Errorf("put variable %s of %s back: %w", variable, d.Name, failure)
	}
	return a.explain(fmt.Errorf("nothing was changed, since the change of %s failed: %w", variable, err))
}

// existing starts on a function that exists.
func (dr Deployer) existing(ctx context.Context, function client.ObjectKey) (*deployment, error) {
	fn, err := dr.Cluster.Function(ctx, function)
	if err != nil {
		return nil, err
	}
	return &deployment{Deployer: dr, Request: Request{Namespace: function.Namespace, Name: function.Name}, fn: *fn}, nil
}

// requireNoDeploy keeps the promise of a deploy or a rollback, neither of which puts back a Function that another has edited.
func (a *amendment) requireNoDeploy() error {
	switch {
	case a.fn.UID == "":
		return changedMeanwhile("function", a.Name)
	case a.fn.Annotations[annotationAttempt] != "", a.fn.Annotations[lodgev1.AnnotationAwaitsCode] != "":
		return manage.Conflictf("a deploy or a rollback of %s has not ended; wait for it, or deploy again if it was cut off", a.Name)
	}
	return nil
}

// holds reports whether fn has the variable as it was asked for.
func (a *amendment) holds(fn *fissionv1.Function) bool {
	spec := fn.Spec.DeepCopy()
	a.Settings.fillVariables(spec, false)
	return equality.Semantic.DeepEqual(spec, &fn.Spec)
}

// notLive is a wait's end that the function's own status explains.
type notLive struct{ error }

func (a *amendment) awaitLive(ctx context.Context) error {
	var doubted time.Time
	return cluster.Await(ctx, func(ctx context.Context) error {
		var fn fissionv1.Function
		if err := a.refresh(ctx, "function", a.Name, &fn); err != nil {
			return err
		}
		if fn.UID != a.fn.UID || !a.holds(&fn) {
			return changedMeanwhile("function", a.Name)
		}
		stage, ready := expectation{code: fn.Status.Code, oldRevision: a.oldFunction.Revision}.judge(&fn), status.Ready(&fn)
		if stage != doubtful || doubted.IsZero() {
			doubted = time.Now()
		}
		switch {
		case stage == live:
			return nil
		case stage == failed, time.Since(doubted) > settle:
			return notLive{&RunError{a.Name, ready}}
		default:
			return cluster.Pending("%w", notLive{fmt.Errorf("%s is not live: %s", a.Name, cluster.Cause(&ready))})
		}
	})
}

// putBack also works after an interrupt.
func (a *amendment) putBack(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	fn := a.fn.DeepCopy()
	err := a.write(ctx, fn, func() error {
		if fn.UID == a.fn.UID && a.holds(fn) {
			fn.Spec.Env = restored(fn.Spec.Env, a.before.Env, func(v corev1.EnvVar) bool { return v.Name == a.variable })
			fn.Spec.EnvFrom = restored(fn.Spec.EnvFrom, a.before.EnvFrom, func(s corev1.EnvFromSource) bool { return secretOf(s) == a.variable })
		}
		return nil
	})
	if err != nil || fn.UID == "" {
		return err
	}
	return a.glance(ctx, settleTimeout, func(now *fissionv1.Function) bool {
		ready := cluster.Current(now, lodgev1.ConditionReady)
		return ready != nil && ready.Status == metav1.ConditionTrue
	})
}

// restored returns now with the chosen entries as they were before, and in their places.
func restored[T any](now, before []T, chosen func(T) bool) []T {
	now = slices.DeleteFunc(now, chosen)
	for i, entry := range before {
		if chosen(entry) {
			now = slices.Insert(now, min(i, len(now)), entry)
		}
	}
	return now
}

// explain turns what is the caller's business into a refusal, without the value: code that fails on one often prints it.
func (a *amendment) explain(err error) error {
	message := err.Error()
	if value := a.Settings.Variables[a.variable]; len(value) >= shortestHidden {
		message = strings.ReplaceAll(message, value, "[the value]")
	}
	_, explained := errors.AsType[notLive](err)
	switch {
	case errors.Is(err, ErrOvertaken):
		return manage.Conflictf("%s", message)
	case explained:
		return manage.Errorf(http.StatusUnprocessableEntity, manage.ReasonFailed, "%s", message)
	case apierrors.IsInvalid(err):
		// The API server's message may quote any of the function's values.
		return manage.Invalidf("function %q cannot have the variable %s: it has too many, or that name is reserved", a.Name, a.variable)
	default:
		return err
	}
}
