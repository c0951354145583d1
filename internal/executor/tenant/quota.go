package tenant

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/base/kube"
)

// recountAfter is how long Kubernetes has to count a quota before it is made anew.
const recountAfter = 3 * time.Second

var errUncounted = errors.New("the plan's quota refuses new objects until Kubernetes has counted them")

// applyQuota succeeds once the quota admits Lodge's kinds.
func (p *reconciliation) applyQuota(want *corev1.ResourceQuota) step {
	return func(ctx context.Context) error {
		have, err := p.children.quota.ensure(ctx, p, want)
		if err != nil {
			return err
		}
		if name := uncounted(have.Spec.Hard, have.Status.Used); name != "" {
			return fmt.Errorf("%w (%s)", errUncounted, name)
		}
		return nil
	}
}

// passedOver reports a quota that Kubernetes counted before it had noticed Lodge's CRDs, which takes it
// up to 30 seconds after an install. It would look again only after 5 minutes, or at a new quota.
func passedOver(quota *corev1.ResourceQuota, now time.Time) bool {
	return uncounted(quota.Status.Hard, quota.Status.Used) != "" && now.Sub(quota.CreationTimestamp.Time) > recountAfter
}

// uncounted returns a limit on one of Lodge's kinds that has no count. Limits on other kinds may never get one.
func uncounted(hard, used corev1.ResourceList) corev1.ResourceName {
	for _, kind := range kube.TenantKinds() {
		name := corev1.ResourceName("count/" + kind.Resource + "." + kind.Group)
		_, limited := hard[name]
		if _, counted := used[name]; limited && !counted {
			return name
		}
	}
	return ""
}
