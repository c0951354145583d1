package code

import (
	"fmt"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Loss says that storage lacks an archive. A Package's Stored condition has one for each
// archive that is lost, which is how the fact outlasts an executor.
func Loss(archive fissionv1.Archive) string {
	var id string
	if address, err := url.Parse(archive.URL); err == nil {
		id = address.Query().Get("id")
	}
	return fmt.Sprintf("storage has no archive %.200q", id)
}

// Lost reports whether a Package's status says that storage lacks this archive.
func Lost(pkg *fissionv1.Package, archive fissionv1.Archive) bool {
	stored := meta.FindStatusCondition(pkg.Status.Conditions, lodgev1.ConditionStored)
	return stored != nil && stored.Status == metav1.ConditionFalse && len(archive.Literal) == 0 && strings.Contains(stored.Message, Loss(archive))
}
