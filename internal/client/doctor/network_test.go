package doctor

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/protocol/netprobe"
)

func TestEachClosedPortHasOneCause(t *testing.T) {
	probe, ports := networkProbe{executor: withExecutor().executor, id: "a"}, netprobe.PodPorts()
	in, out := probe.policies()[0].Spec, probe.policies()[1].Spec
	var got []int
	for _, port := range append(in.Ingress[0].Ports, out.Egress[0].Ports...) {
		got = append(got, port.Port.IntValue())
	}
	if diff := cmp.Diff([]int{ports.Control, ports.Egress, ports.Control, ports.Ingress}, got); diff != "" {
		t.Errorf("open ports of the listener, then of the dialer (-want +got):\n%s", diff)
	}
	if !cmp.Equal(in.PodSelector.MatchLabels, probe.pod(endListener).Labels) || !cmp.Equal(out.PodSelector.MatchLabels, probe.pod(endDialer).Labels) {
		t.Errorf("the policies select %v and %v", in.PodSelector, out.PodSelector)
	}
}
