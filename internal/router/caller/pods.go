package caller

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// keepAddress is short, since a new pod can get the address of one that has gone.
	keepAddress = 2 * time.Second
	// A new pod can call before the kubelet has reported its address, so it is looked for again.
	addressTries = 4
	addressPause = 500 * time.Millisecond
)

// Pods finds callers by their address.
type Pods struct {
	api     client.Reader
	answers *answers
}

// NewPods needs the right to list pods everywhere.
func NewPods(api client.Reader) *Pods { return &Pods{api: api, answers: newAnswers(keepAddress)} }

// Namespace returns the namespace of the pod that has ip. It is empty if there is no
// such pod, or if pods of two namespaces claim the address.
func (p *Pods) Namespace(ctx context.Context, ip netip.Addr) (string, error) {
	return p.answers.get(ctx, ip.String(), func(ctx context.Context) (string, error) {
		for try := 1; ; try++ {
			namespace, err := p.list(ctx, ip)
			if namespace != "" || err != nil || try == addressTries {
				return namespace, err
			}
			time.Sleep(addressPause)
		}
	})
}

func (p *Pods) list(ctx context.Context, ip netip.Addr) (namespace string, err error) {
	var pods corev1.PodList
	err = p.api.List(ctx, &pods, client.MatchingFieldsSelector{Selector: fields.AndSelectors(
		fields.OneTermEqualSelector("status.podIP", ip.String()),
		// A finished pod still shows its old address, and a node's address is everyone's.
		fields.OneTermNotEqualSelector("status.phase", string(corev1.PodSucceeded)),
		fields.OneTermNotEqualSelector("status.phase", string(corev1.PodFailed)),
		fields.OneTermEqualSelector("spec.hostNetwork", "false"),
	)})
	if err != nil {
		return "", fmt.Errorf("find the caller's pod: %w", err)
	}
	for i := range pods.Items {
		if i > 0 && pods.Items[i].Namespace != namespace {
			return "", nil
		}
		namespace = pods.Items[i].Namespace
	}
	return namespace, nil
}
