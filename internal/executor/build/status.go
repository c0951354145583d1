package build

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
)

func notReady(pkg *fissionv1.Package, state fissionv1.BuildStatus, reason, message string) {
	pkg.Status.BuildStatus = state
	status.Set(pkg, lodgev1.ConditionReady, metav1.ConditionFalse, reason, message)
}

func underWay(pkg *fissionv1.Package, state fissionv1.BuildStatus, reason, message string) {
	pkg.Status.BuildStatus = state
	status.Set(pkg, lodgev1.ConditionReady, metav1.ConditionUnknown, reason, message)
}

func succeed(pkg *fissionv1.Package) {
	const message = "the source has been built"
	pkg.Status.BuildStatus = fissionv1.BuildSucceeded
	status.SetReady(pkg, lodgev1.ReasonBuilt, message)
	status.Set(pkg, lodgev1.ConditionBuilt, metav1.ConditionTrue, lodgev1.ReasonBuilt, message)
}

// fail ends a build for good.
func fail(pkg *fissionv1.Package, reason, message string) {
	notReady(pkg, fissionv1.BuildFailed, reason, message)
	status.Set(pkg, lodgev1.ConditionBuilt, metav1.ConditionFalse, reason, message)
}

// lostUpload reports the loss of an archive that only its user can bring back.
func lostUpload(pkg *fissionv1.Package, state fissionv1.BuildStatus, field string, archive fissionv1.Archive) {
	notReady(pkg, state, lodgev1.ReasonArchiveNotFound, field+": "+code.Loss(archive)+"; upload it again")
}

// hinder reports what keeps a build from going ahead for now. Fission's CLI waits
// while a build is pending, so a fault that the user has to mend says failed.
func hinder(pkg *fissionv1.Package, fault *problem.Problem) {
	state := fissionv1.BuildPending
	if !fault.Transient() {
		state = fissionv1.BuildFailed
	}
	notReady(pkg, state, fault.Reason, fault.Detail)
}

// halt reports that nothing may run in the namespace. What has been built is kept.
func halt(pkg *fissionv1.Package, standing *problem.Problem) {
	if state := pkg.Status.BuildStatus; state == "" || state == fissionv1.BuildRunning {
		pkg.Status.BuildStatus = fissionv1.BuildPending
	}
	status.SetProblem(pkg, standing)
}

func provisioned(tenant *lodgev1.Tenant) bool {
	return tenant != nil && status.Ready(tenant).Status == metav1.ConditionTrue
}
