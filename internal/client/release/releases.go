package release

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Releases are those of one function, as users see them.
type Releases struct {
	Cluster  *cluster.Cluster
	Function client.ObjectKey
}

// List describes them, newest first.
func (r Releases) List(ctx context.Context) ([]manage.Release, error) {
	h, err := Read(ctx, r.Cluster, r.Function)
	if err != nil {
		return nil, err
	}
	return h.List(ctx, r.Cluster)
}

// Versioning says what keeps the function from having releases.
func (r Releases) Versioning(ctx context.Context) (v manage.Versioning, err error) {
	h, err := Read(ctx, r.Cluster, r.Function)
	if err != nil {
		return v, err
	}
	if len(h.Versions) == 0 {
		v.WhyNone = h.WhyNone()
	}
	for _, conditionType := range []string{lodgev1.ConditionReady, lodgev1.ConditionVersioned} {
		if fault := cluster.Current(h.Function, conditionType); fault != nil && fault.Status == metav1.ConditionFalse {
			v.Warnings = append(v.Warnings, cluster.Cause(fault))
		}
	}
	return v, nil
}

// Get returns the release that [History.Pick] picks.
func (r Releases) Get(ctx context.Context, version string) (manage.Release, error) {
	h, err := Read(ctx, r.Cluster, r.Function)
	if err != nil {
		return manage.Release{}, err
	}
	v, err := h.Pick(version)
	if err != nil {
		return manage.Release{}, err
	}
	list, err := h.List(ctx, r.Cluster)
	if err != nil {
		return manage.Release{}, err
	}
	return list[slices.IndexFunc(list, func(each manage.Release) bool { return each.Name == v.Name })], nil
}

// Rollback returns to the release that [History.Pick] picks, or changes nothing if that does not serve within timeout.
func (r Releases) Rollback(ctx context.Context, version string, timeout time.Duration) (manage.RolledBack, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	h, err := Read(ctx, r.Cluster, r.Function)
	if err != nil {
		return manage.RolledBack{}, err
	}
	v, err := h.Pick(version)
	if err != nil {
		return manage.RolledBack{}, err
	}
	serving, err := h.Rollback(ctx, r.Cluster, v)
	_, explained := errors.AsType[notLive](err)
	switch {
	case errors.Is(err, ErrOvertaken):
		err = manage.Conflictf("%v", err)
	case explained:
		// A problem's usual length would cut off the end of the runtime's complaint.
		err = &manage.Error{Problem: problem.Problem{Status: http.StatusUnprocessableEntity, Reason: manage.ReasonFailed, Detail: err.Error()}}
	}
	return manage.RolledBack{To: v.Name, Serving: serving}, err
}
