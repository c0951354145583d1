package build

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/podspec"
)

const defaultCommand = "build"

// recipe is a build that a Package needs.
type recipe struct {
	env     *fissionv1.Environment
	command []string
	// inputs identifies the build, and builder all of it but the source.
	inputs, builder string
	// shareable means that any result of the same inputs will do.
	shareable bool
	// previous is an earlier result whose dependencies the builder may reuse, or nil.
	previous *fissionv1.Artifact
	// lostURL is that of the artifact which the same inputs gave before, if storage has lost it.
	lostURL string
}

// assess settles the status of pkg, which is a copy, if that takes no build, and
// otherwise returns the build. Env is nil if it does not exist.
func assess(pkg *fissionv1.Package, env *fissionv1.Environment) *recipe {
	needsBuild := noteArchives(pkg)
	ref, state := pkg.Spec.Environment, fissionv1.BuildSucceeded
	if needsBuild {
		state = fissionv1.BuildFailed
	}
	switch {
	case !needsBuild && pkg.Status.Deployment == "":
		notReady(pkg, fissionv1.BuildFailed, lodgev1.ReasonNoCode, "the Package has neither spec.source nor spec.deployment")
	case !ref.Within(pkg.Namespace):
		notReady(pkg, state, lodgev1.ReasonForeignReference,
			fmt.Sprintf("spec.environment refers to %q in another namespace; a Package can use only its own namespace's Environments", ref.Name))
	case env == nil:
		if needsBuild {
			state = fissionv1.BuildPending // it may simply be applied next
		}
		notReady(pkg, state, lodgev1.ReasonEnvironmentNotFound, fmt.Sprintf("Environment %q does not exist", ref.Name))
	case !needsBuild && code.Lost(pkg, pkg.Spec.Deployment):
		lostUpload(pkg, fissionv1.BuildFailed, "spec.deployment", pkg.Spec.Deployment)
	case !needsBuild && code.Lost(pkg, pkg.Spec.Source):
		lostUpload(pkg, fissionv1.BuildSucceeded, "spec.source", pkg.Spec.Source)
	case !needsBuild:
		pkg.Status.BuildStatus = fissionv1.BuildSucceeded
		status.SetReady(pkg, lodgev1.ReasonRunnable, "spec.deployment runs as it is")
	case env.Spec.Builder.Image == "":
		notReady(pkg, fissionv1.BuildFailed, lodgev1.ReasonNoBuilder,
			fmt.Sprintf("the Package has source, but Environment %q has no spec.builder.image; give it one, or use spec.deployment", env.Name))
	default:
		return recall(pkg, newRecipe(pkg, env))
	}
	return nil
}

// noteArchives reports whether the Package's code has to come from a build. A
// deployment that is new to Lodge is taken to be the result of the source beside
// it, as in a Package that Fission built, and stands until that source changes.
func noteArchives(pkg *fissionv1.Package) (needsBuild bool) {
	source, deployment, s := code.Digest(pkg.Spec.Source), code.Digest(pkg.Spec.Deployment), &pkg.Status
	prebuilt := digest("prebuilt", source, pkg.Annotations[lodgev1.AnnotationRebuild])
	isNew := deployment != s.Deployment
	standsForSource := isNew || s.BuildInputs == prebuilt
	s.Deployment = deployment
	switch {
	case source == "":
		s.BuildInputs, s.BuildLog = "", ""
	case deployment != "" && standsForSource:
		// Fission's log of that build is kept, but not one of Lodge's.
		if s.BuildInputs != "" && s.BuildInputs != prebuilt {
			s.BuildLog = ""
		}
		s.BuildInputs = prebuilt
	default:
		return true
	}
	s.Artifact = nil
	meta.RemoveStatusCondition(&s.Conditions, lodgev1.ConditionBuilt)
	return false
}

func newRecipe(pkg *fissionv1.Package, env *fissionv1.Environment) *recipe {
	builder := env.Spec.Builder
	command := strings.Fields(cmp.Or(strings.TrimSpace(pkg.Spec.BuildCommand), strings.TrimSpace(builder.Command), defaultCommand))
	// An upgrade must keep the inputs: a new build is a new revision, and replaces warm pods.
	inputs := func(source, rebuild string) string {
		return digest(source, rebuild, command, builder.Image, podspec.Frozen(builder.Container), podspec.Frozen(builder.PodSpec))
	}
	source, rebuild := code.Digest(pkg.Spec.Source), pkg.Annotations[lodgev1.AnnotationRebuild]
	// What is behind a URL without a checksum may have changed since another Package fetched it.
	knownContent := pkg.Spec.Source.URL == "" || pkg.Spec.Source.Checksum.Sum != ""
	build := &recipe{env: env, command: command, inputs: inputs(source, rebuild), builder: inputs("", rebuild), shareable: knownContent}
	if last := pkg.Status.Artifact; last != nil {
		if forced := last.Rebuild != rebuild && last.Inputs == inputs(source, last.Rebuild); forced {
			build.shareable = false
		}
		if last.Builder == build.builder && !code.Lost(pkg, fissionv1.Archive{URL: last.URL}) {
			build.previous = last
		}
	}
	return build
}

// recall settles the status if this build has ended before, and otherwise returns it.
func recall(pkg *fissionv1.Package, build *recipe) *recipe {
	s := &pkg.Status
	// With a checksum the URL is no input, so the user may have mended it since.
	last := meta.FindStatusCondition(s.Conditions, lodgev1.ConditionBuilt)
	mended := last != nil && last.Reason == lodgev1.ReasonChecksumMismatch && last.ObservedGeneration != pkg.Generation
	if s.BuildInputs != build.inputs || mended {
		s.BuildInputs, s.BuildLog = build.inputs, ""
		meta.RemoveStatusCondition(&s.Conditions, lodgev1.ConditionBuilt)
	}
	done := s.Artifact != nil && s.Artifact.Inputs == build.inputs
	// A lost artifact stays in the status until it is replaced, since it may yet be restored.
	if done && code.Lost(pkg, fissionv1.Archive{URL: s.Artifact.URL}) {
		done, build.lostURL = false, s.Artifact.URL
	}
	switch built, sourceLost := meta.FindStatusCondition(s.Conditions, lodgev1.ConditionBuilt), code.Lost(pkg, pkg.Spec.Source); {
	case sourceLost && done:
		lostUpload(pkg, fissionv1.BuildSucceeded, "spec.source", pkg.Spec.Source)
	case sourceLost:
		lostUpload(pkg, fissionv1.BuildFailed, "spec.source", pkg.Spec.Source)
	case done:
		succeed(pkg)
	case built != nil && built.Status == metav1.ConditionFalse:
		fail(pkg, built.Reason, built.Message)
	default:
		meta.RemoveStatusCondition(&s.Conditions, lodgev1.ConditionBuilt)
		return build
	}
	return nil
}

func digest(parts ...any) string {
	encoded, _ := json.Marshal(parts) // all were decoded from JSON
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}
