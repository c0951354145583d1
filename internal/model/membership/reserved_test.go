package membership

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestReservedNamespacesAreNoTenants(t *testing.T) {
	for name, reserved := range map[string]bool{
		"faas": true, "faas-spares": true, "kube-system": true, "kube-public": true, "kube-node-lease": true,
		"fission": false, "default": false, "kube-shop": false,
	} {
		rules := Rules{Home: "faas", Installed: []string{name}}
		_, tenant := rules.Of(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: pairs{"fission.io/managed": "true"}}})
		if why := rules.Reserved(name); tenant == reserved || (why != nil) != reserved {
			t.Errorf("%s: tenant is %v, because %v", name, tenant, why)
		}
	}
}

func TestChartReservesTheSameNamespaces(t *testing.T) {
	var names []string
	for _, reserved := range (Rules{Home: "fission"}).reservations() {
		names = append(names, reserved.namespace)
	}
	list, _ := json.Marshal(names)
	rendered, err := os.ReadFile("../../../deploy/multitenant/rbac.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(rendered), string(list)) {
		t.Errorf("the chart's admission policies do not reserve %s; change lodge.reserved and run make generate", list)
	}
}
