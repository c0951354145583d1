package caller

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	expiring "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/model/membership"
)

const (
	// keepAddress is short, since a new pod can get the address of one that has gone.
	keepAddress = 2 * time.Second
	// A new pod can call before the kubelet has reported its address, so it is looked for again.
	addressTries = 4
	addressPause = 500 * time.Millisecond

	// headStart is how long the watch has to show a starting pod's address before the API server is asked.
	headStart = 1500 * time.Millisecond
	// keepStranger is how long an address at which the API server found a pod is spared that wait.
	keepStranger = 10 * time.Minute
	// patience is how long a call waits for the watch to show an address, or a shared spare's tenant.
	patience  = 5 * time.Second
	lookEvery = 20 * time.Millisecond
)

// Home is the namespace that a pod works for. It is zero if that is not known.
type Home struct {
	Namespace string
	// UID is set for a shared spare, which can outlive its tenant. It must be the present Namespace's.
	UID types.UID
}

// Pods finds callers by their address.
type Pods struct {
	api   client.Reader
	rules membership.Rules
	// own returns Lodge's pods that [addressesOf] files under a key.
	own func(key string) []*corev1.Pod
	// Questions about Lodge's pods that are being deleted have a rate of their own, which other pods cannot use up.
	others, leaving *answers[Home]
	strangers       *expiring.LRUExpireCache
}

// NewPods watches Lodge's own pods through informers. It needs the rights to list and watch pods everywhere.
func NewPods(ctx context.Context, informers cache.Informers, api client.Reader, rules membership.Rules) (*Pods, error) {
	view, err := kube.NewView(ctx, informers, &corev1.Pod{})
	if err != nil {
		return nil, err
	}
	own, err := view.Index(byAddress, addressesOf)
	if err != nil {
		return nil, err
	}
	return newPods(own, api, rules), nil
}

func newPods(own func(string) []*corev1.Pod, api client.Reader, rules membership.Rules) *Pods {
	return &Pods{
		api: api, rules: rules, own: own,
		others: newAnswers[Home](keepAddress), leaving: newAnswers[Home](keepAddress), strangers: expiring.NewLRUExpireCache(maxAnswers),
	}
}

type reply struct {
	home Home
	err  error
}

// Home returns whom the pod at ip works for. It is zero if there is no such pod, if
// pods of two tenants claim the address, or if it is a shared spare that nobody has taken.
//
// The watch is heard until the end, so one of Lodge's pods never waits for a question's turn.
func (p *Pods) Home(ctx context.Context, ip netip.Addr) (Home, error) {
	var (
		address, began = ip.Unmap().WithZone("").String(), time.Now()
		asked          chan reply
		got            *reply
	)
	for {
		own, waited := p.own(address), time.Since(began)
		sure := staying(own)
		if home := p.homeOf(sure); home != (Home{}) {
			return home, nil
		}
		switch watchMayTell := len(sure) > 0 || p.anyUnreported(); {
		case len(sure) > 0 && waited >= patience:
			return Home{}, nil
		case len(sure) > 0: // a shared spare's labels are on their way, or the end of the address's last holder is
		case got != nil:
			if got.home != (Home{}) || !watchMayTell || waited >= patience {
				return got.home, got.err
			}
		case asked != nil:
		case len(own) > 0:
			// A pod gives up its address before it is reported gone, and the watch does not see every heir.
			if heirHadItsTime := !watchMayTell || waited >= headStart; heirHadItsTime {
				asked = p.ask(ctx, p.leaving, address)
			}
		case !watchMayTell || waited >= headStart || p.stranger(address):
			asked = p.ask(ctx, p.others, address)
		}
		select {
		case <-ctx.Done():
			return Home{}, ctx.Err()
		case answer := <-asked:
			got = &answer
		case <-time.After(lookEvery):
		}
	}
}

func (p *Pods) anyUnreported() bool { return len(p.own(unreported)) > 0 }

func (p *Pods) stranger(address string) bool {
	_, known := p.strangers.Get(address)
	return known
}

// homeOf returns what the pods agree on.
func (p *Pods) homeOf(pods []*corev1.Pod) (home Home) {
	for i, pod := range pods {
		namespace, uid := p.rules.TenantOfPod(pod)
		its := Home{namespace, uid}
		shared := namespace != pod.Namespace
		untaken := shared && uid == ""
		disputed := i > 0 && its != home
		if namespace == "" || untaken || disputed {
			return Home{}
		}
		home = its
	}
	return home
}

func (p *Pods) ask(ctx context.Context, through *answers[Home], address string) chan reply {
	replies := make(chan reply, 1)
	go func() {
		home, err := through.get(ctx, address, func(ctx context.Context) (Home, error) {
			for try := 1; ; try++ {
				home, err := p.list(ctx, address)
				if home != (Home{}) {
					p.strangers.Add(address, nil, keepStranger)
				}
				if home != (Home{}) || err != nil || try == addressTries {
					return home, err
				}
				time.Sleep(addressPause)
			}
		})
		replies <- reply{home, err}
	}()
	return replies
}

func (p *Pods) list(ctx context.Context, address string) (Home, error) {
	var list corev1.PodList
	err := p.api.List(ctx, &list, client.MatchingFieldsSelector{Selector: fields.AndSelectors(
		fields.OneTermEqualSelector("status.podIP", address),
		// As in addressesOf.
		fields.OneTermNotEqualSelector("status.phase", string(corev1.PodSucceeded)),
		fields.OneTermNotEqualSelector("status.phase", string(corev1.PodFailed)),
		fields.OneTermEqualSelector("spec.hostNetwork", "false"),
	)})
	if err != nil {
		return Home{}, fmt.Errorf("find the caller's pod: %w", err)
	}
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range pods {
		pods[i] = &list.Items[i]
	}
	if heirs := staying(pods); len(heirs) > 0 {
		pods = heirs
	}
	return p.homeOf(pods), nil
}
