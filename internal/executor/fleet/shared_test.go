package fleet

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/mesh"
)

func TestAFetcherCannotNameAnotherTenant(t *testing.T) {
	keys := Keys{mesh.NewKey()}
	own := Pod{Key: client.ObjectKey{Namespace: "acme", Name: "pod"}}
	spare := Pod{Key: client.ObjectKey{Namespace: "fission-spares", Name: "pod"}, Commons: Commons{Plan: "free"}}
	taken, neighbour := spare, spare
	taken.Confirmed, neighbour.Key.Name = true, "other"

	sealed := fetcherapi.Assignment{Function: "web", FunctionUID: "1", Tenant: "acme", TenantUID: "2"}
	sealed.Seal = keys.loanSeal(spare.Key, sealed)
	forged := sealed
	forged.Tenant = "rival"
	for name, tt := range map[string]struct {
		pod      Pod
		says     fetcherapi.Assignment
		believed bool
	}{
		"a free spare":                      {spare, fetcherapi.Assignment{}, true},
		"an earlier executor's order":       {spare, sealed, true},
		"another tenant":                    {taken, forged, false},
		"another pod's order":               {neighbour, sealed, false},
		"free again after it was taken":     {taken, fetcherapi.Assignment{}, false},
		"a tenant's own pod":                {own, fetcherapi.Assignment{FunctionUID: "1"}, true},
		"an own pod that claims to be lent": {own, forged, false},
	} {
		if got := keys.vouch(tt.pod, answer{status: fetcherapi.Status{Assignment: tt.says}}); (got.err == nil) != tt.believed {
			t.Errorf("%s: got %v, want it believed: %t", name, got.err, tt.believed)
		}
	}
}
