package deploy

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/releases"
)

const (
	// secureTimeout leaves time for a pod to start, since a version must have loaded to stand in.
	secureTimeout = 45 * time.Second
	// publishTimeout bounds the wait for the version of what has loaded.
	publishTimeout = 10 * time.Second
)

func (d *deployment) fillVersioning(fn *fissionv1.Function) {
	annotate(fn, lodgev1.AnnotationPreload, "true")
	if d.versioned && fn.Spec.Versioning == nil {
		fn.Spec.Versioning = &fissionv1.Versioning{}
	}
}

// secureVersion lets what serves become a version, and returns the one that can stand in for it, if any.
func (d *deployment) secureVersion(ctx context.Context) (*fissionv1.FunctionVersion, error) {
	if d.oldServer {
		return nil, nil
	}
	d.versioned = true
	unversioned := d.fn.Spec.Versioning == nil
	err := d.write(ctx, &d.fn, func() error {
		if d.fn.UID == "" {
			return changedMeanwhile("function", d.Name)
		}
		d.fillVersioning(&d.fn)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("write function %q: %w", d.Name, err)
	}
	if unversioned {
		d.report(Securing{})
	}
	var standIn *fissionv1.FunctionVersion
	err = d.glance(ctx, secureTimeout, func(fn *fissionv1.Function) bool {
		if unversioned {
			d.oldFunction = fn.Status
		}
		last, current := d.lastVersion(ctx, fn)
		ready := cluster.Current(fn, lodgev1.ConditionReady)
		broken := ready != nil && ready.Status == metav1.ConditionFalse
		setAside := broken || fn.Annotations[annotationAttempt] != ""
		if current || setAside {
			standIn = last
			return true
		}
		return !releases.Automatic(fn) || cluster.Current(fn, lodgev1.ConditionVersioned) != nil
	})
	return standIn, err
}

// lastVersion returns the last version that has loaded, and whether that is what the Function is now.
func (d *deployment) lastVersion(ctx context.Context, fn *fissionv1.Function) (last *fissionv1.FunctionVersion, current bool) {
	last = &fissionv1.FunctionVersion{}
	if fn.Status.Version == "" || d.read(ctx, fn.Status.Version, last) != nil || last.UID == "" {
		return nil, false
	}
	return last, releases.Matches(fn, fn.Status.Code, last)
}

// awaitVersion returns the name of the version that has gone live. Without one the deploy has still succeeded.
func (d *deployment) awaitVersion(ctx context.Context) (name string) {
	if !releases.Automatic(&d.fn) {
		return ""
	}
	why := "the executor has not published it yet"
	err := d.glance(ctx, publishTimeout, func(fn *fissionv1.Function) bool {
		if last, current := d.lastVersion(ctx, fn); current {
			name = last.Name
			return true
		}
		refused := cluster.Current(fn, lodgev1.ConditionVersioned)
		if refused != nil {
			why = cluster.Cause(refused)
		}
		return refused != nil || fn.Generation != d.fn.Generation
	})
	if err == nil && name == "" {
		d.report(Warning{"this deploy has no version to return to: " + why})
	}
	return name
}
