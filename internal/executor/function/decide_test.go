package function

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/model/podspec"
)

// newScene returns a poolmgr function whose revision "new" began a minute ago and has not been tried.
func newScene() *situation {
	fn := &fissionv1.Function{}
	fn.Namespace, fn.Name, fn.UID = "acme", "hello", "uid"
	s := &situation{now: time.Unix(1e9, 0)}
	s.key, s.target = keyOf(fn), target{fn: fn, tenant: tenantOn(lodgev1.TenantPlanSpec{}), rev: revisionOf(fn, "new")}
	s.usage.Pods, s.notes = map[string]ledger.PodUsage{}, map[string]podNote{}
	s.rollout, s.health = rolloutOf(fn, "new", s.ago(60)), healthOf(fn, "new", s.ago(60))
	return s
}

func (s *situation) ago(seconds int) time.Time {
	return s.now.Add(-time.Duration(seconds) * time.Second)
}

// loadedPod adds a pod that has just loaded a revision.
func (s *situation) loadedPod(name, revision string) *fleet.Pod {
	pod := fleet.Pod{Role: lodgev1.RolePool, Phase: fleet.Loaded, Served: true, Running: true, Since: s.now, Checked: s.ago(1)}
	pod.Key.Namespace, pod.Key.Name, pod.Target.UID = "acme", name, name
	pod.Assignment = revisionOf(s.fn, revision).Assignment()
	if s.fn.Spec.Executor() != fissionv1.ExecutorPool {
		pod.Role = lodgev1.RoleDeployment
	}
	s.pods = append(s.pods, pod)
	return &s.pods[len(s.pods)-1]
}

// warmPod adds a pod that routers hold, and that has been answering.
func (s *situation) warmPod(name, revision string, use ledger.PodUsage) *fleet.Pod {
	pod := s.loadedPod(name, revision)
	pod.Since, use.Held = s.ago(50), true
	if use.LastUsed.IsZero() {
		use.LastUsed = s.ago(10)
	}
	s.usage.Pods[name], s.notes[name] = use, podNote{offered: true}
	if revision == "new" {
		s.rollout.phase, s.rollout.loaded, s.usage.Outcomes.Answered = live, s.ago(50), s.ago(10)
	}
	return pod
}

// retiredPod adds a pod that has been withdrawn a second ago.
func (s *situation) retiredPod(name, revision string, use ledger.PodUsage) *fleet.Pod {
	pod := s.warmPod(name, revision, use)
	pod.Retired, s.usage.Pods[name], s.notes[name] = s.ago(1), use, podNote{offered: true, withdrawn: true}
	return pod
}

func (s *situation) deploy(minScale, replicas int) {
	s.fn.Spec.InvokeStrategy.ExecutionStrategy = fissionv1.ExecutionStrategy{ExecutorType: fissionv1.ExecutorDeployment, MinScale: minScale, MaxScale: 5}
	s.stocks.deployment, s.woke = supply.Stock{Exists: true, Pods: replicas, Revision: "new"}, s.ago(300)
}

func (s *situation) wait(calls int) { s.usage.Demand, s.usage.Waiting = calls, calls }

func (s *situation) crash(pod *fleet.Pod) {
	pod.Phase, pod.Fault, pod.Since = fleet.Failed, fault(lodgev1.ReasonContainerFailed), s.ago(1)
	pod.Incident = &fissionv1.Incident{Time: metav1.NewTime(s.now), Pod: pod.Key.Name, Reason: lodgev1.ReasonCrashed}
}

func fault(reason string) *problem.Problem { return problem.New(500, reason, "it is broken") }

// outline is a decision in few words.
type outline struct {
	Fail, Retire, Offer, Withdraw, Forget, Check, Delete, Events []string
	Claim, Load, Replicas                                        int
	End, Squeeze, AsksRoom                                       bool
	Refusal, Ready                                               string
}

func outlineOf(d decision) (o outline) {
	names := func(pods []fleet.Pod) (names []string) {
		for _, pod := range pods {
			names = append(names, pod.Key.Name)
		}
		return names
	}
	o.Retire, o.Check, o.Withdraw, o.Forget = names(d.retire), names(d.check), d.leases.withdraw, d.leases.forget
	for _, v := range d.verdicts {
		o.Fail = append(o.Fail, v.pod.Key.Name+" "+v.cause.Reason)
	}
	for _, offer := range d.leases.offer {
		o.Offer = append(o.Offer, offer.Pod.UID)
	}
	for _, r := range d.removals {
		o.Delete = append(o.Delete, fmt.Sprint(r.pod.Key.Name, " ", r.grace))
	}
	for _, incident := range d.incidents {
		o.Events = append(o.Events, incident.Reason)
	}
	o.Claim, o.Load = d.wants.pool.Pods, d.wants.pool.Load
	o.Replicas, o.End, o.Squeeze = d.wants.deployment.Pods, d.wants.deployment.End, d.wants.deployment.Squeeze
	o.AsksRoom = d.need != nil && d.need.Obstacle != nil
	if d.refusal != nil {
		o.Refusal = d.refusal.Reason
	}
	if d.report != nil {
		ready := status.Ready(&fissionv1.Function{Status: d.report.status})
		o.Ready = fmt.Sprint(ready.Status, " ", ready.Reason)
	}
	return o
}

func TestDecide(t *testing.T) {
	const isLive, untried, updating = "True Live", "True NotLoadedYet", "Unknown Updating"
	a, b, old := []string{"a"}, []string{"b"}, []string{"old"}
	var none ledger.PodUsage
	full := capacity.Full(newScene().tenant.Plan)

	for name, tt := range map[string]struct {
		scene func(*situation)
		want  outline
	}{
		"an idle function costs nothing": {func(*situation) {}, outline{Ready: untried}},
		"a burst on untried code loads one pod first": {
			func(s *situation) { s.wait(3) }, outline{Claim: 3, Load: 1, Ready: untried},
		},
		"a preload needs no call": {
			func(s *situation) { s.fn.Annotations = map[string]string{lodgev1.AnnotationPreload: "true"} },
			outline{Claim: 1, Load: 1, Ready: updating},
		},
		"a pod that has loaded is leased": {
			func(s *situation) { s.wait(1); s.loadedPod("a", "new") }, outline{Offer: a, Ready: isLive},
		},
		"concurrency bounds the claim": {
			func(s *situation) { s.fn.Spec.Concurrency = 3; s.wait(9); s.warmPod("a", "new", none) },
			outline{Offer: a, Claim: 2, Load: 2, Ready: isLive},
		},
		"an idle pod is retired, but not those of retainPods": {
			func(s *situation) {
				s.fn.Spec.RetainPods, s.fn.Spec.IdleTimeout = 1, new(5)
				s.warmPod("a", "new", none)
				s.warmPod("b", "new", none)
			},
			outline{Offer: a, Retire: b, Withdraw: b, Ready: isLive},
		},
		"a retired pod stays while a router holds it": {
			func(s *situation) { s.retiredPod("a", "new", ledger.PodUsage{Held: true}) }, outline{Ready: isLive},
		},
		"a drained pod is deleted": {
			func(s *situation) { s.retiredPod("a", "new", none) }, outline{Delete: []string{"a 5s"}, Ready: isLive},
		},
		"an old pod serves while its successor starts": {
			func(s *situation) { s.warmPod("old", "old", none) }, outline{Offer: old, Claim: 1, Load: 1, Ready: updating},
		},
		"the new revision takes over, but is not live while the old may answer": {
			func(s *situation) { s.warmPod("old", "old", none); s.loadedPod("a", "new") },
			outline{Offer: a, Retire: old, Withdraw: old, Ready: updating},
		},
		"code that does not load leaves the old pod serving": {
			func(s *situation) {
				s.warmPod("old", "old", none)
				pod := s.loadedPod("a", "new")
				pod.Phase, pod.Served, pod.Fault = fleet.Failed, false, fault(lodgev1.ReasonLoadFailed)
			},
			outline{Offer: old, Retire: a, Ready: "False LoadFailed"},
		},
		"calls are refused during the back-off": {
			func(s *situation) { s.wait(1); s.rollout = s.rollout.failed(fault(lodgev1.ReasonLoadFailed), s.ago(1)) },
			outline{Refusal: lodgev1.ReasonLoadFailed, Ready: "False LoadFailed"},
		},
		"after the back-off one pod is tried": {
			func(s *situation) { s.wait(5); s.rollout = s.rollout.failed(fault(lodgev1.ReasonLoadFailed), s.ago(2)) },
			outline{Claim: 1, Load: 1, Ready: "False LoadFailed"},
		},
		"a missing Package leaves warm pods serving": {
			func(s *situation) {
				s.warmPod("a", "new", none)
				s.rev, s.fault = nil, fault(lodgev1.ReasonPackageNotFound)
			},
			outline{Offer: a, Ready: "False PackageNotFound"},
		},
		"a deleted function drains": {
			func(s *situation) {
				s.warmPod("a", "new", none)
				s.wait(1)
				s.fn, s.rev, s.fault, s.barred = nil, nil, fault(lodgev1.ReasonFunctionNotFound), true
			},
			outline{Retire: a, Withdraw: a, End: true, Refusal: lodgev1.ReasonFunctionNotFound},
		},
		"a stale cache stops nothing": {
			func(s *situation) { s.warmPod("a", "new", none); s.fn, s.rev, s.doubtful = nil, nil, true }, outline{Offer: a},
		},

		"a call is not refused for code that a version can stand in for": {
			func(s *situation) {
				s.wait(1)
				s.fallback, s.rollout = revisionOf(s.fn, "old"), s.rollout.failed(fault(lodgev1.ReasonLoadFailed), s.ago(600))
			},
			outline{Claim: 1, Load: 1, Ready: "False LoadFailed"},
		},
		"a version stands in for a spec with a fault": {
			func(s *situation) {
				s.warmPod("old", "old", none)
				s.wait(2)
				s.fallback, s.rev, s.fault = revisionOf(s.fn, "old"), nil, fault(lodgev1.ReasonSecretNotFound)
			},
			outline{Offer: old, Claim: 1, Load: 1, Ready: "False SecretNotFound"},
		},
		"a version stands in for a pod that cannot start": {
			func(s *situation) {
				s.wait(1)
				s.fallback, s.answers.pool.Obstacle = revisionOf(s.fn, "old"), fault(lodgev1.ReasonImagePullFailed)
			},
			outline{Claim: 1, Load: 1, Ready: "False ImagePullFailed"},
		},
		"calls do not wait long for a pod that no node takes, if a version can stand in": {
			func(s *situation) {
				unschedulable := fault(lodgev1.ReasonUnschedulable)
				unschedulable.RetryAfter = 5
				s.wait(1)
				s.fallback, s.answers.pool.Obstacle, s.cold = revisionOf(s.fn, "old"), unschedulable, s.ago(10)
			},
			outline{Claim: 1, Load: 1, Ready: "False Unschedulable"},
		},
		"an app's pod takes many calls": {
			func(s *situation) { s.wait(150); s.warmPod("a", "new", none).Assignment.Slots = 100 },
			outline{Offer: a, Claim: 1, Load: 1, Ready: isLive},
		},
		"a version that is not called has no Deployment": {
			func(s *situation) {
				s.deploy(0, 0)
				s.stocks.deployment, s.version = supply.Stock{}, &fissionv1.FunctionVersion{}
			},
			outline{Ready: untried},
		},

		"a stuck pod is given up": {
			func(s *situation) { s.warmPod("a", "new", ledger.PodUsage{Stuck: true}) },
			outline{Fail: []string{"a PodStuck"}, Offer: a, Ready: isLive},
		},
		"a verdict that came too late does not shield the pod from the next": {
			func(s *situation) {
				s.warmPod("a", "new", ledger.PodUsage{Stuck: true})
				s.notes["a"] = podNote{offered: true, condemnedIn: fleet.Loading}
			},
			outline{Fail: []string{"a PodStuck"}, Offer: a, Ready: isLive},
		},
		"a pool pod that was withdrawn while unready is replaced": {
			func(s *situation) { s.wait(1); s.retiredPod("a", "new", none).Retired = time.Time{} },
			outline{Retire: a, Delete: []string{"a 5s"}, Claim: 1, Load: 1, Ready: isLive},
		},
		"a stuck pod's other calls get their time, and its successor starts": {
			func(s *situation) {
				s.wait(1)
				pod := s.retiredPod("a", "new", ledger.PodUsage{Held: true, Stuck: true})
				pod.Phase, pod.Fault = fleet.Failed, fault(lodgev1.ReasonPodStuck)
			},
			outline{Claim: 1, Load: 1, Ready: isLive},
		},
		"a pod that a router cannot reach is checked": {
			func(s *situation) { s.warmPod("a", "new", ledger.PodUsage{Broken: true}) }, outline{Offer: a, Check: a, Ready: isLive},
		},
		"a pod that only the executor can reach is given up": {
			func(s *situation) {
				s.warmPod("a", "new", ledger.PodUsage{Broken: true})
				s.notes["a"] = podNote{offered: true, unreachable: s.ago(10)}
			},
			outline{Fail: []string{"a PodSilent"}, Offer: a, Check: a, Ready: isLive},
		},
		"a crashed pod stays until the cause is known": {
			func(s *situation) {
				pod := s.retiredPod("a", "new", none)
				s.crash(pod)
				pod.Incident, pod.Tracing = nil, true
			},
			outline{Ready: isLive},
		},
		"a crash is reported, and only the last such pod is kept": {
			func(s *situation) {
				s.crash(s.retiredPod("a", "new", none))
				s.notes["a"] = podNote{withdrawn: true, incident: s.pods[0].Incident}
				s.crash(s.retiredPod("b", "new", none))
			},
			outline{Events: []string{"Crashed"}, Delete: []string{"a 5s"}, Ready: isLive},
		},
		"a function that has only ever crashed is not live": {
			func(s *situation) { s.crash(s.retiredPod("a", "new", none)); s.usage.Outcomes = ledger.Outcomes{} },
			outline{Events: []string{"Crashed"}, Ready: "False Crashed"},
		},
		"two timeouts after an answer are no verdict": {
			func(s *situation) {
				s.warmPod("a", "new", none)
				s.usage.Outcomes.Unanswered, s.usage.Outcomes.Failed = 2, s.now
			},
			outline{Offer: a, Ready: isLive},
		},
		"three are": {
			func(s *situation) {
				s.warmPod("a", "new", none)
				s.usage.Outcomes.Unanswered, s.usage.Outcomes.Failed = 3, s.now
			},
			outline{Offer: a, Ready: "False CallsUnanswered"},
		},
		"the timeouts of old code are not held against the new": {
			func(s *situation) {
				s.retiredPod("old", "old", none)
				s.warmPod("a", "new", none)
				s.usage.Outcomes = ledger.Outcomes{Unanswered: 5, Failed: s.now}
			},
			outline{Offer: a, Delete: []string{"old 5s"}, Ready: isLive},
		},
		"an answer clears an ailment": {
			func(s *situation) { s.warmPod("a", "new", none); s.health.ailment = fault(lodgev1.ReasonCrashed) },
			outline{Offer: a, Ready: isLive},
		},
		"a vanished pod is forgotten and replaced": {
			func(s *situation) { s.warmPod("a", "new", none); s.pods = nil; s.wait(1) },
			outline{Forget: a, Claim: 1, Load: 1, Ready: isLive},
		},
		"a pod that a router declares is awaited": {func(s *situation) { s.usage.Pods["a"] = none }, outline{Ready: untried}},
		"a pod that never passes its readiness probe is a fault": {
			func(s *situation) { s.warmPod("a", "new", none).Withheld = true }, outline{Withdraw: a, Ready: "False ContainerFailed"},
		},

		"a plan that allows no call leaves no function ready": {
			func(s *situation) { s.tenant.Plan.CallsInFlight = 0 }, outline{Ready: "False LimitExceeded"},
		},
		"calls wait while room is made": {
			func(s *situation) { s.wait(1); s.answers.pool.Obstacle = full },
			outline{Claim: 1, Load: 1, AsksRoom: true, Ready: untried},
		},
		"calls are refused when no room comes": {
			func(s *situation) { s.wait(1); s.answers.pool.Obstacle, s.room = full, capacity.Room{Waiting: true} },
			outline{Claim: 1, Load: 1, AsksRoom: true, Refusal: lodgev1.ReasonLimitExceeded, Ready: "False LimitExceeded"},
		},

		"a call wakes a Deployment":     {func(s *situation) { s.deploy(0, 0); s.wait(1) }, outline{Replicas: 1, Ready: untried}},
		"an idle Deployment goes to 0":  {func(s *situation) { s.deploy(0, 2) }, outline{Ready: updating}},
		"the HPA's count is left alone": {func(s *situation) { s.deploy(1, 3) }, outline{Replicas: 3, Ready: updating}},
		"a Deployment that has lost its pod is not idle sooner for it": {
			func(s *situation) { s.deploy(0, 1); s.called = s.ago(1) }, outline{Replicas: 1, Ready: updating},
		},
		"a Deployment yields its room": {
			func(s *situation) { s.deploy(0, 1); s.warmPod("a", "new", none); s.room.Yield = true }, outline{Offer: a, Ready: isLive},
		},
		"an update without room squeezes": {
			func(s *situation) {
				s.deploy(1, 1)
				s.warmPod("old", "old", none)
				s.answers.deployment.Obstacle, s.room = full, capacity.Room{Waiting: true, Hopeful: true, Overdue: true}
			},
			outline{Offer: old, Replicas: 1, Squeeze: true, AsksRoom: true, Ready: updating},
		},
		"a crashed replica is deleted": {
			func(s *situation) { s.deploy(1, 1); s.crash(s.warmPod("a", "new", none)) },
			outline{Withdraw: a, Delete: []string{"a 5s"}, Events: []string{"Crashed"}, Replicas: 1, Ready: isLive},
		},
		"replicas under old terms go when their successors are refused": {
			func(s *situation) {
				s.deploy(2, 2)
				s.warmPod("old", "old", none).Terms = "earlier"
				s.answers.deployment.Obstacle = fault(lodgev1.ReasonPodRefused)
			},
			outline{Withdraw: old, Ready: "False PodRefused"},
		},
		"a pod that is too large for the plan is no last working revision": {
			func(s *situation) {
				memory := func(amount string) corev1.ResourceList {
					return corev1.ResourceList{"memory": resource.MustParse(amount)}
				}
				s.warmPod("a", "new", none).Size = podspec.SizeOf(&corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: memory("1Gi")}}}})
				s.tenant = tenantOn(lodgev1.TenantPlanSpec{Resources: lodgev1.Resources{Max: memory("256Mi")}})
				s.rev, s.fault = nil, fault(lodgev1.ReasonPodRefused)
			},
			outline{Retire: a, Withdraw: a, End: true, Ready: "False PodRefused"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			tt.scene(s)
			s.neighbours, s.candidate = slices.Clone(s.pods), s.rollout
			before := fmt.Sprintf("%+v %+v", *s, s.fn)

			d, _ := decide(s.observation, s.memory, s.now)
			if diff := cmp.Diff(tt.want, outlineOf(d), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("decide() (-want +got):\n%s", diff)
			}
			if after := fmt.Sprintf("%+v %+v", *s, s.fn); after != before {
				t.Errorf("decide() changed its arguments from\n%s\nto\n%s", before, after)
			}
		})
	}
}

func TestAnAilmentOutlastsTheMemoryOfIt(t *testing.T) {
	s := newScene()
	s.crash(s.retiredPod("a", "new", ledger.PodUsage{}))
	s.usage.Outcomes, s.neighbours, s.candidate = ledger.Outcomes{}, s.pods, s.rollout
	d, _ := decide(s.observation, s.memory, s.now)

	next := newScene()
	next.fn.Status = d.report.status
	if d, _ := decide(next.observation, memory{}, next.now); d.report != nil || !d.forget || d.again != 0 {
		t.Errorf("a new leader decided %+v, want it to leave the status alone and forget the function", d)
	}
}

func TestTheSpecsSecretIsReadAgainWhileAVersionStandsIn(t *testing.T) {
	for name, scene := range map[string]func(*situation){
		"a key is missing": func(s *situation) { s.rev, s.fault = nil, fault(lodgev1.ReasonInvalidConfiguration) },
		"a value fails the load": func(s *situation) {
			s.candidate = s.rollout.failed(fault(lodgev1.ReasonLoadFailed), s.ago(60))
			s.warmPod("old", "old", ledger.PodUsage{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			s.fallback = revisionOf(s.fn.DeepCopy(), "old")
			s.fn.Spec.Secrets = []fissionv1.Reference{{Name: "db"}}
			scene(s)
			s.neighbours = s.pods
			if d, _ := decide(s.observation, s.memory, s.now); d.again == 0 || d.again > missingConfigEvery {
				t.Errorf("the next look is in %s, want one within %s", d.again, missingConfigEvery)
			}
		})
	}
}

func TestStatusWaitsForFissionsCLI(t *testing.T) {
	tests := map[string]struct {
		edit func(*situation)
		want bool
	}{
		"the Package has just changed":     {func(*situation) {}, true},
		"the CLI has written the Function": {func(s *situation) { s.fn.Generation++ }, false},
		"the CLI does not come":            {func(s *situation) { s.now = s.now.Add(clientGrace) }, false},
		"another client made the Function": {func(s *situation) { s.fn.Spec.Package.PackageRef.ResourceVersion = "" }, false},
		"the code is the same":             {func(s *situation) { s.fn.Status.Code = s.rev.Code() }, false},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			s.fn.Spec.Package.PackageRef.ResourceVersion, s.fn.Status.Code = "7", "old"
			s.candidate = rolloutOf(s.fn, "new", s.now)
			tt.edit(s)
			d, _ := decide(s.observation, s.memory, s.now)
			if waits := d.report == nil; waits != tt.want || (d.again > 0) != tt.want {
				t.Errorf("status waits = %v with another look in %s, want %v", waits, d.again, tt.want)
			}
		})
	}
	s := newScene()
	s.fn.Spec.Package.PackageRef.ResourceVersion, s.candidate.began = "7", s.now
	if s.awaitsClient("first") {
		t.Error("status waits although the code is the first")
	}
}
