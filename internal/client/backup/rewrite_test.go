package backup

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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

func TestStatusThatIsKept(t *testing.T) {
	const (
		deployment = `,"spec":{"InvokeStrategy":{"ExecutionStrategy":{"ExecutorType":"newdeploy"}}}`
		onOld      = `,"status":{"revision":"r","pods":1,"runtime":{"image":"old"}`
	)
	for name, tt := range map[string]struct{ kind, saved, want string }{
		"a function's image": {"Function", onOld + `}`, `{"runtime":{"image":"old"}}`},
		"a version's image":  {"FunctionVersion", onOld + `}`, `{"runtime":{"image":"old"}}`},
		"the image on which it last answered": {
			"Function", `,"status":{"runtime":{"image":"new"},"previousRuntime":{"image":"old"}}`, `{"runtime":{"image":"old"}}`,
		},
		"an idle Deployment":  {"Function", deployment + onOld + `}`, `{"runtime":{"image":"old"}}`},
		"a Package's builder": {"Package", `,"status":{"builder":{"image":"old"}}`, `{"builder":{"image":"old"}}`},
		"a trigger that awaits consent": {
			"MessageQueueTrigger", `,"status":{"conditions":[{"type":"Ready"},{"type":"Consented","status":"False"}]}`,
			`{"conditions":[{"observedGeneration":1,"status":"False","type":"Consented"}]}`,
		},
	} {
		var saved unstructured.Unstructured
		must(t, saved.UnmarshalJSON([]byte(object("fission.io/v1", tt.kind, "acme", tt.saved))))
		_, status := (&rewriter{}).object(&saved)
		if got, _ := json.Marshal(status); string(got) != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}
