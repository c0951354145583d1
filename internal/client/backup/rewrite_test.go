package backup

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestArchiveURL(t *testing.T) {
	const service, old, now = "http://storagesvc.fission/v1/archive?id=", "http://old:1/v1/archive?id=", "http://new:2/v1/archive?id="
	own, operators := "lodge_acme_"+strings.Repeat("a", 32), "lodge_"+strings.Repeat("b", 32)
	r := rewriter{manifest: Manifest{StorageURL: "http://old:1"}, tenant: "acme", storageURL: "http://new:2", archives: map[string]bool{own: true, operators: true}}
	for address, want := range map[string]string{
		service + own: service + own, old + own: now + own, old + operators: now + operators,
		old + "lost": old + "lost", "https://example.com/code.zip": "https://example.com/code.zip",
	} {
		if got := r.archiveURL(address); got != want {
			t.Errorf("%s becomes %s, want %s", address, got, want)
		}
	}
	r.alone = true
	for _, id := range []string{operators, "lodge_acme_x/00000000-0000-0000-0000-000000000000", "../lodge.db"} {
		if got := r.archiveID(id); archiveOwner(got) != "acme" {
			t.Errorf("a tenant's restore would write %s as %s", id, got)
		}
	}
}

func TestATenantsNamespaceGetsOnlyLodgesKeys(t *testing.T) {
	saved := map[string]string{"lodge.dev/plan": "free", "pod-security.kubernetes.io/enforce": "privileged", "kubernetes.io/metadata.name": "x", "lodge.dev/restored": "b0"}
	kept, dropped := namespaceKeys(saved, true)
	if diff := cmp.Diff(map[string]string{"lodge.dev/plan": "free"}, kept) + cmp.Diff([]string{"pod-security.kubernetes.io/enforce"}, dropped); diff != "" {
		t.Error(diff)
	}
	if kept, _ := namespaceKeys(saved, false); len(kept) != 2 {
		t.Errorf("a whole restore keeps %v", kept)
	}
}
