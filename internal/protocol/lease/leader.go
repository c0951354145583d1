package lease

import (
	"crypto/rand"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
)

const (
	// LeaderLease is the Lease, in Lodge's namespace, that the leading executor holds.
	LeaderLease = "lodge-executor"
	// LeaderTerm is how long a holder leads after its last renewal.
	LeaderTerm = 12 * time.Second
)

// Leader is the identity under which an executor holds [LeaderLease]: its mesh
// address, and a part that tells it from an earlier process there. It is empty for nobody.
type Leader string

// NewLeader returns an identity for the executor at a mesh address.
func NewLeader(address string) Leader { return Leader(address + "_" + rand.Text()) }

// LeaderOf returns who holds the Lease, or held it last without giving it up.
func LeaderOf(election *coordinationv1.Lease) Leader {
	return Leader(ptr.Deref(election.Spec.HolderIdentity, ""))
}

// Address returns the host and port of the leader's mesh.
func (l Leader) Address() string {
	address, _, _ := strings.Cut(string(l), "_")
	return address
}

// Renewed reports whether two readings of the Lease, at most [LeaderTerm] apart,
// prove that its holder lives. Unlike its renewTime, that needs no two clocks to agree.
func Renewed(before, after *coordinationv1.Lease) bool {
	return LeaderOf(after) != "" && after.ResourceVersion != before.ResourceVersion
}
