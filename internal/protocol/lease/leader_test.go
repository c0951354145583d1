package lease

import (
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
)

func TestLeader(t *testing.T) {
	reading := func(version string, holder Leader) *coordinationv1.Lease {
		election := &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: new(string(holder))}}
		election.ResourceVersion = version
		return election
	}
	const address = "[fd00::1]:8891"
	leader := NewLeader(address)
	first := reading("1", leader)
	if LeaderOf(first).Address() != address || leader == NewLeader(address) {
		t.Errorf("%q must name its address and no other process", leader)
	}
	if got := Leader("10.0.0.1:8891_ABC").Address(); got != "10.0.0.1:8891" {
		t.Errorf("a released executor is taken to be at %q", got)
	}
	if !Renewed(first, reading("2", leader)) || Renewed(first, first) || Renewed(first, reading("2", "")) || Renewed(first, &coordinationv1.Lease{}) {
		t.Error("only a new version with a holder proves a leader")
	}
}
