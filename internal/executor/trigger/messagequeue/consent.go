package messagequeue

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
)

// epochName is that of a ConfigMap in Lodge's namespace, which came with the first release that served queues.
const epochName = "lodge-queues"

// epoch is when the install began to serve queues. The API server dates it as it
// does triggers, so neither an executor's clock nor its absence bears on which came first.
type epoch struct {
	created time.Time
	// version orders it among the objects of the same second.
	version int64
}

func readEpoch(ctx context.Context, opts Options) (served epoch, err error) {
	err = kube.Await(ctx, opts.Log, func(error) {}, func(ctx context.Context) error {
		var mark corev1.ConfigMap
		switch err := opts.API.Get(ctx, client.ObjectKey{Namespace: opts.Namespace, Name: epochName}, &mark); {
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
			opts.Log.WarnContext(ctx, "queue triggers that were made while no executor ran will wait for consent", "error", err)
			served = epoch{created: time.Now().Truncate(time.Second)}
		case err != nil:
			return fmt.Errorf("read ConfigMap %s: %w", epochName, err)
		default:
			version, _ := strconv.ParseInt(mark.ResourceVersion, 10, 64) // 0 orders it first
			served = epoch{created: mark.CreationTimestamp.Time, version: version}
		}
		return nil
	})
	return served, err
}

// consented reports whether a trigger may start. The owners of older ones were told to run consumers of their own.
func (e epoch) consented(obj queueTrigger) bool {
	verdict, created := meta.FindStatusCondition(obj.Status.Conditions, lodgev1.ConditionConsented), obj.CreationTimestamp.Time
	switch {
	case obj.Annotations[lodgev1.AnnotationConsume] == "true":
		return true
	case verdict != nil:
		return verdict.Status == metav1.ConditionTrue
	case len(obj.Status.Conditions) > 0:
		return false // this release writes no status without the verdict
	case created.Equal(e.created):
		return status.Arrival(obj) > e.version
	default:
		return created.After(e.created)
	}
}

// record puts the verdict into status, where it outlasts restarts and edits.
func (e epoch) record(obj queueTrigger) {
	if e.consented(obj) {
		status.Set(obj, lodgev1.ConditionConsented, metav1.ConditionTrue, lodgev1.ReasonConsuming, "Lodge may consume the topic")
	} else {
		status.Set(obj, lodgev1.ConditionConsented, metav1.ConditionFalse, lodgev1.ReasonAwaitsConsent, awaitsConsent().Detail)
	}
}

func awaitsConsent() *problem.Problem {
	return problem.New(http.StatusConflict, lodgev1.ReasonAwaitsConsent,
		"the trigger is older than Lodge's serving of queues, so another consumer may be running; the annotation %s=true starts it", lodgev1.AnnotationConsume)
}
