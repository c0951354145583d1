package builds_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestPackagesSayWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	builder := func(name string, edit func(*fissionv1.Builder)) func(*fissionv1.Package) {
		s.Create(t, s.Environment(s.name, name, func(env *fissionv1.Environment) { edit(&env.Spec.Builder) }))
		return func(pkg *fissionv1.Package) { pkg.Spec.Environment.Name = name }
	}
	command := func(text string) func(*fissionv1.Package) {
		return func(pkg *fissionv1.Package) { pkg.Spec.BuildCommand = text }
	}
	const failed, succeeded = fissionv1.BuildFailed, fissionv1.BuildSucceeded
	source := s.source("x")
	rows := []struct {
		pkg          *fissionv1.Package
		state        fissionv1.BuildStatus
		reason, text string
	}{
		{framework.Package(s.name, "runnable", "binary", "echo"), succeeded, lodgev1.ReasonRunnable, ""},
		{framework.Package(s.name, "orphan", "gone", "echo"), succeeded, lodgev1.ReasonEnvironmentNotFound, `"gone"`},
		{s.pkg("empty", fissionv1.Archive{}), failed, lodgev1.ReasonNoCode, "spec.source"},
		{s.pkg("foreign", source, func(pkg *fissionv1.Package) { pkg.Spec.Environment.Namespace = "other" }), failed, lodgev1.ReasonForeignReference, "spec.environment"},
		{s.pkg("no-builder", source, builder("plain", func(b *fissionv1.Builder) { b.Image = "" })), failed, lodgev1.ReasonNoBuilder, "spec.builder.image"},
		{s.pkg("wrong-image", source, builder("typo", func(b *fissionv1.Builder) { b.Image = "local/typo:1" })), failed, lodgev1.ReasonImagePullFailed, "local/typo:1"},
		{s.pkg("overlay", source, builder("host", func(b *fissionv1.Builder) {
			b.PodSpec = &corev1.PodSpec{HostPID: true, Containers: []corev1.Container{{Name: "builder"}}}
		})), failed, lodgev1.ReasonInvalidPodSpec, "hostPID"},
		{s.pkg("stuck-creating", source, builder("mount", func(b *fissionv1.Builder) {
			b.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{Name: "builder"}}, Volumes: []corev1.Volume{
				{Name: "absent", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "absent"}}},
			}}
		})), failed, lodgev1.ReasonSecretNotFound, `secret "absent" not found`},
		{s.pkg("no-command", source, command("no-such-command")), failed, lodgev1.ReasonBuildFailed, "no-such-command"},
		{s.pkg("no-result", source, command("true")), failed, lodgev1.ReasonBuildFailed, "DEPLOY_PKG"},
		{s.pkg("wrapped", framework.Literal(zipOf("app/build.sh", "")), command("sh build.sh")), failed, lodgev1.ReasonBuildFailed, `wrapping folder "app"`},
		{s.pkg("corrupt", framework.Literal(zipOf("a", "a")[:30])), failed, lodgev1.ReasonBadArchive, "corrupt"},
		{s.pkg("escape", framework.Literal(zipOf("../a", "a"))), failed, lodgev1.ReasonBadArchive, `"../a"`},
	}
	for _, row := range rows {
		s.Create(t, row.pkg)
	}
	for _, row := range rows {
		wantText(t, s.await(row.pkg, row.state, row.reason), row.text)
	}
}

func TestArchivesAsPeopleMakeThem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	deploy := func(name, archive, entrypoint string) *fissionv1.Function {
		return s.serve(framework.Package(s.name, name, "binary", archive), entrypoint)
	}
	deploy("windows", zipOf(`bin\gr`+"\x81n.sh", "echo windows"), "bin/grün.sh")
	deploy("macos", zipOf("cafe\u0301.sh", "echo macos", "__MACOSX/._cafe\u0301.sh", "litter"), "caf\u00e9.sh")
	for _, name := range []string{"windows", "macos"} {
		s.AwaitBody(t, s.name, "/"+name, name)
	}
	for _, tt := range []struct{ name, archive, reason, text string }{
		{"wrapped", zipOf("app/main.sh", "echo"), lodgev1.ReasonLoadFailed, `wrapping folder "app"`},
		{"corrupt", zipOf("main.sh", "echo")[:30], lodgev1.ReasonBadArchive, "corrupt"},
		{"escape", zipOf(`..\main.sh`, "echo"), lodgev1.ReasonBadArchive, "outside"},
	} {
		fn := deploy(tt.name, tt.archive, "main.sh")
		s.AwaitResponse(t, framework.Request{Tenant: s.name, Path: "/" + tt.name}, func(r framework.Response) error {
			return wantReason(r, tt.reason)
		})
		wantText(t, s.AwaitCondition(t, fn, lodgev1.ConditionLoaded, metav1.ConditionFalse, tt.reason).Message, tt.text)
	}
}
