package function

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/protocol/lease"
)

// patchScene returns an idle function that has loaded as "old" on image :1, as a new executor with :2 finds it.
func patchScene(t *testing.T) *situation {
	t.Helper()
	s := newScene()
	s.fn.Annotations = map[string]string{lodgev1.AnnotationPreload: "true"}
	s.rev, s.memory = revisionOf(s.fn, "old"), memory{notes: map[string]podNote{}}
	s.rev.Runtime = &fissionv1.RuntimeImage{Name: "node", Image: ":1"}
	s.fn.Status.Revision = "old"
	meta.SetStatusCondition(&s.fn.Status.Conditions, metav1.Condition{Type: lodgev1.ConditionLoaded, Status: metav1.ConditionTrue, Reason: lodgev1.ReasonLive})
	s.advance()
	s.former, s.rev, s.memory = s.rev, revisionOf(s.fn, "new"), memory{notes: map[string]podNote{}}
	s.former.Former, s.rev.Runtime = true, &fissionv1.RuntimeImage{Name: "node", Image: ":2"}
	return s
}

// advance decides, keeps the memory and stores the status.
func (s *situation) advance() (d decision) {
	if d, s.memory = decide(s.observation, s.memory, s.now); d.report != nil {
		s.fn.Status = d.report.status
	}
	return d
}

func (s *situation) wantPods(t *testing.T, revision string, pods int) decision {
	t.Helper()
	d := s.advance()
	if want := d.wants.pool; want.Revision.ID != revision || want.Pods != pods || d.refusal != nil {
		t.Fatalf("it wants %d pods of %q and refuses with %v; want %d of %q", want.Pods, want.Revision.ID, d.refusal, pods, revision)
	}
	return d
}

func (s *situation) wantHold(t *testing.T, reason string) {
	t.Helper()
	held := meta.FindStatusCondition(s.fn.Status.Conditions, lodgev1.ConditionRuntimeCurrent)
	if held == nil || held.Reason != reason || s.fn.Status.Runtime.Image != ":1" {
		t.Fatalf("status is %+v, want %s on :1", s.fn.Status, reason)
	}
}

func TestPatchLeavesAnIdleFunctionAlone(t *testing.T) {
	if d := patchScene(t).wantPods(t, "old", 0); d.report != nil || d.wantsTurn || !d.forget {
		t.Errorf("an idle function costs something: %+v", d)
	}
}

func TestPatchLeavesARestoredDeploymentAlone(t *testing.T) {
	s := patchScene(t)
	s.fn.Annotations, s.fn.Status = map[string]string{lodgev1.AnnotationRestored: "b0"}, fissionv1.FunctionStatus{Runtime: s.former.Runtime}
	s.fn.Spec.InvokeStrategy.ExecutionStrategy.ExecutorType = fissionv1.ExecutorDeployment
	if s.advance(); s.patch.onTrial {
		t.Error("a trial has begun that no pod will end")
	}
	s.wait(1)
	if s.advance(); !s.patch.onTrial {
		t.Error("its first call does not try the new image")
	}
}

func TestPatchMovesAWarmFunctionInItsTurn(t *testing.T) {
	s := patchScene(t)
	s.warmPod("a", "old", ledger.PodUsage{})
	if d := s.wantPods(t, "old", 0); !d.wantsTurn {
		t.Fatal("it asks for no turn")
	}
	s.hasTurn = true
	if d := s.wantPods(t, "new", 1); !d.wantsTurn || d.report != nil || len(d.retire) > 0 {
		t.Fatalf("the trial has given something up: %+v", d)
	}
	s.loadedPod("b", "new")
	s.advance()
	if d, got := s.advance(), s.fn.Status; d.wantsTurn || got.Runtime.Image != ":2" || got.PreviousRuntime.Image != ":1" {
		t.Fatalf("after the load it wants a turn (%t) with status %+v", d.wantsTurn, got)
	}

	s.pods, s.now = s.pods[1:], s.now.Add(time.Second)
	s.usage.Outcomes.Answered = s.now
	if s.advance(); s.fn.Status.PreviousRuntime != nil {
		t.Error("an answer has not ended the way back")
	}
}

func TestPatchAnswersAColdCallOnTheFormerImage(t *testing.T) {
	for name, tt := range map[string]struct {
		fail   func(*situation)
		reason string
	}{
		"the code does not load": {func(s *situation) {
			pod := s.loadedPod("b", "new")
			pod.Phase, pod.Served, pod.Fault = fleet.Failed, false, fault(lodgev1.ReasonLoadFailed)
		}, lodgev1.ReasonRuntimeRejected},
		"the image cannot be pulled": {func(s *situation) { s.answers.pool.Obstacle = fault(lodgev1.ReasonImagePullFailed) }, lodgev1.ReasonRuntimeDelayed},
		"the pull never ends":        {func(s *situation) { s.advance(); s.now = s.now.Add(fallBackAfter) }, lodgev1.ReasonRuntimeDelayed},
	} {
		t.Run(name, func(t *testing.T) {
			s := patchScene(t)
			s.wait(1)
			s.wantPods(t, "new", 1)
			tt.fail(s)
			s.wantPods(t, "old", 1)
			s.wantHold(t, tt.reason)

			s.memory, s.pods = memory{}, nil // a restart
			s.wantPods(t, "old", 1)
			s.wantHold(t, tt.reason)

			s.wait(0)
			s.warmPod("a", "old", ledger.PodUsage{})
			if d := s.advance(); d.wantsTurn != (tt.reason == lodgev1.ReasonRuntimeDelayed) {
				t.Errorf("once it is warm, wantsTurn is %t", d.wantsTurn)
			}
			s.rev.ID, s.hasTurn = "later", true
			s.wantPods(t, "later", 1)
		})
	}
}

func TestPatchIsUndoneByACrash(t *testing.T) {
	s := patchScene(t)
	s.wait(1)
	s.advance()
	s.loadedPod("b", "new")
	s.advance()
	s.now = s.now.Add(5 * time.Second)
	s.crash(&s.pods[0])
	s.advance()
	s.advance()
	s.wantPods(t, "old", 1)
	s.wantHold(t, lodgev1.ReasonRuntimeRejected)
}

func TestPatchIsUndoneByAHang(t *testing.T) {
	for _, timedOut := range []bool{true, false} {
		s := patchScene(t)
		s.wait(1)
		s.advance()
		s.loadedPod("b", "new")
		s.advance()
		s.now = s.now.Add(time.Minute)
		s.usage.Outcomes.Unanswered, s.usage.Outcomes.Failed, s.usage.Outcomes.TimedOut = 1, s.now, timedOut
		s.advance()
		if s.advance(); timedOut {
			s.wantHold(t, lodgev1.ReasonRuntimeRejected)
		} else if s.fn.Status.Runtime.Image != ":2" {
			t.Error("a connection that was cut has been blamed on the image")
		}
	}
}

func TestPatchLeavesAShortCallTimeForTheFormerImage(t *testing.T) {
	s := patchScene(t)
	s.fn.Spec.FunctionTimeout = 8
	s.wait(1)
	s.advance()
	s.wantPods(t, "new", 1)
	s.now = s.now.Add(4 * time.Second)
	s.wantPods(t, "old", 1)
}

func TestPatchGoesOnWhenTheFormerImageIsGone(t *testing.T) {
	s := patchScene(t)
	s.wait(1)
	s.advance()
	s.advance()
	s.now = s.now.Add(fallBackAfter)
	s.wantPods(t, "old", 1)

	gone := fault(lodgev1.ReasonImagePullFailed)
	s.answers.pool.Obstacle = gone
	s.wantPods(t, "new", 1)
	s.advance()
	s.now = s.now.Add(3 * fallBackAfter)
	s.wantPods(t, "new", 1)

	// If neither can be pulled, calls hear of it, and the new one is tried again in time.
	s.answers.pool.Obstacle = gone
	s.wantPods(t, "old", 1)
	s.answers.pool.Obstacle = gone
	if d := s.advance(); d.refusal != gone {
		t.Fatalf("calls are refused with %v", d.refusal)
	}
	s.now = s.now.Add(retryPatchAfter)
	s.wantPods(t, "new", 1)
}

func TestPatchMendsWhatNeverStartedOnTheFormerImage(t *testing.T) {
	preloaded := func(status metav1.ConditionStatus, reason string) *situation {
		s := patchScene(t)
		meta.SetStatusCondition(&s.fn.Status.Conditions, metav1.Condition{Type: lodgev1.ConditionLoaded, Status: status, Reason: reason})
		s.advance()
		return s
	}
	preloaded(metav1.ConditionUnknown, lodgev1.ReasonUpdating).wantPods(t, "new", 1)
	preloaded(metav1.ConditionFalse, lodgev1.ReasonImagePullFailed).wantPods(t, "new", 1)
	preloaded(metav1.ConditionFalse, lodgev1.ReasonLoadFailed).wantPods(t, "old", 0)

	s := patchScene(t)
	s.deploy(1, 1)
	s.stocks.deployment.Revision = "old"
	pod := s.loadedPod("a", "old")
	pod.Phase, pod.Served, pod.Fault = fleet.Starting, false, fault(lodgev1.ReasonImagePullFailed)
	for range 2 {
		if got := s.advance().wants.deployment.Revision.ID; got != "new" {
			t.Fatalf("a Deployment whose image cannot be pulled stays on %q", got)
		}
	}
}

func TestPatchGivesUpItsTurnDuringALongLoad(t *testing.T) {
	s := patchScene(t)
	s.fn.Spec.InvokeStrategy.ExecutionStrategy.SpecializationTimeout, s.fn.Spec.RetainPods = 1e6, 1
	s.warmPod("a", "old", ledger.PodUsage{})
	s.hasTurn = true
	s.wantPods(t, "new", 1)
	s.loadedPod("b", "new").Phase = fleet.Loading
	if d := s.advance(); !d.wantsTurn || d.again == 0 || d.again > turnFor {
		t.Fatalf("it wants its turn (%t), and looks again in %s", d.wantsTurn, d.again)
	}
	s.now = s.now.Add(turnFor)
	if d := s.wantPods(t, "new", 0); d.wantsTurn {
		t.Error("it keeps other tenants in line")
	}
}

func TestPatchRefusesNoCallForLackOfRoom(t *testing.T) {
	s := patchScene(t)
	s.warmPod("a", "old", ledger.PodUsage{})
	s.hasTurn = true
	s.wantPods(t, "new", 1)
	s.usage.Demand, s.answers.pool.Obstacle, s.room.Waiting = 1, fault(lodgev1.ReasonLimitExceeded), true
	if d := s.wantPods(t, "old", 0); d.wantsTurn {
		t.Error("it keeps its turn")
	}
	s.wantHold(t, lodgev1.ReasonRuntimeDelayed)
}

func TestPatchTurnsAreBounded(t *testing.T) {
	var (
		turns   patchTurns
		holders []lease.Function
	)
	const tenants, each = 20, 5
	for i := range tenants * each {
		holders = append(holders, turns.ask(lease.Function{Namespace: fmt.Sprint(i / each), Name: fmt.Sprint(i)}, true)...)
	}
	if len(holders) != maxPatching {
		t.Fatalf("%d have a turn, want %d", len(holders), maxPatching)
	}
	moved := 0
	for ; len(holders) > 0; moved++ {
		first := holders[0]
		others := slices.DeleteFunc(slices.Clone(holders), func(fn lease.Function) bool { return fn.Namespace != first.Namespace })
		if len(holders) > maxPatching || len(others) > maxPatchingPerTenant || !turns.has(first) {
			t.Fatalf("the turns are with %v", holders)
		}
		holders = append(holders[1:], turns.ask(first, false)...)
	}
	if moved != tenants*each || len(turns.asked) > 0 {
		t.Errorf("%d have had a turn, and %d are left", moved, len(turns.asked))
	}
}
