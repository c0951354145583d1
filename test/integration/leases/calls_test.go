package leases

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
)

func TestColdBurst(t *testing.T) {
	framework.Shared(t).StartLodge(t, framework.Options{})
	s := deploy(t, 10, 2)
	release := s.holdCalls()
	wait := s.burst(60)
	s.awaitRunning(20)
	release()
	wait()

	s.expectPeaks(10, 10)
	if _, begun, _ := s.history(); begun != 60 || len(s.pods()) != 2 {
		t.Errorf("%d calls reached %d pods", begun, len(s.pods()))
	}
}

func TestOneAtATime(t *testing.T) {
	framework.Shared(t).StartLodge(t, framework.Options{})
	s := deploy(t, 1, 1)
	for range 2 { // cold, then warm
		release := s.holdCalls()
		wait := s.burst(8)
		s.awaitRunning(1)
		release()
		wait()
	}

	s.expectPeaks(1)
	if _, begun, _ := s.history(); begun != 16 || len(s.pods()) != 1 {
		t.Errorf("%d calls reached %d pods", begun, len(s.pods()))
	}
}

func TestCallsInARowOnTwoRoutersNeedOnePod(t *testing.T) {
	framework.Shared(t).StartLodge(t, framework.Options{})
	s := deploy(t, 1, 10)
	for router := range 100 {
		s.call(router)
	}
	s.expectPeaks(1)
	if pods := s.pods(); len(pods) != 1 {
		t.Errorf("%d pods were started", len(pods))
	}
}

func TestExecutorRestart(t *testing.T) {
	lodge := framework.Shared(t).StartLodge(t, framework.Options{})
	s := deploy(t, 2, 2)
	release := s.holdCalls()
	more, stop := s.load(0, 0, 0, 1, 1, 1)
	s.awaitRunning(4)
	release()
	before := s.pods()

	for range 10 {
		joined := strings.Count(lodge.Logs("router joined"), "\n")
		lodge.Restart(t, lodge.Executors[0])
		framework.Eventually(t, func() error {
			if strings.Count(lodge.Logs("router joined"), "\n") < joined+len(lodge.Routers) {
				return errors.New("the routers have not joined the new leader")
			}
			return nil
		})
		more()
	}
	stop()

	s.expectPeaks(2, 2)
	if after := s.pods(); !slices.Equal(before, after) {
		t.Errorf("the pods were %v, and are %v", before, after)
	}
}

func TestWarmCallsNeedNoExecutor(t *testing.T) {
	lodge := framework.Shared(t).StartLodge(t, framework.Options{})
	// One router must pass all the calls of the first; each has slots of the second.
	passed, split, cold := deploy(t, 1, 1), deploy(t, 4, 1), deploy(t, 1, 1)
	passed.burst(2)()
	split.burst(2)()
	lodge.Executors[0].Stop()

	waiting := cold.burst(2)
	passed.burst(10)()
	split.burst(10)()
	passed.expectPeaks(1)

	framework.Must(t, lodge.Executors[0].Start())
	waiting()
}

func TestRouterStopLosesNothing(t *testing.T) {
	for name, slots := range map[string]int{"the only slot": 1, "a share of the slots": 4} {
		t.Run(name, func(t *testing.T) {
			lodge := framework.Shared(t).StartLodge(t, framework.Options{})
			s := deploy(t, slots, 1)
			leaving, staying := lodge.Routers[0], lodge.Routers[1]
			s.call(0) // which gives the slot, if there is but one, to the router that will leave
			before := s.pods()

			release := s.holdCalls()
			own := s.burst(1)
			s.awaitRunning(1)
			more, stop := s.load(1, 1, 1, 1, 1)
			s.awaitRunning(slots)
			stopped := make(chan struct{})
			go func() {
				defer close(stopped)
				leaving.Stop()
			}()
			framework.Eventually(t, func() error {
				if leaving.Ready(t.Context()) == nil {
					return errors.New("the router is not draining")
				}
				return nil
			})
			release()
			own()
			<-stopped
			more()
			awaitRoster(t, staying.Address(stack.Mesh))

			// The router that stays has every slot now.
			release = s.holdCalls()
			s.awaitRunning(slots)
			release()
			stop()
			s.expectPeaks(slots)
			if after := s.pods(); !slices.Equal(before, after) {
				t.Errorf("the pods were %v, and are %v", before, after)
			}

			lodge.Restart(t, leaving)
			if r := s.Get(t, s.tenant, "/f"); r.Status != http.StatusOK {
				t.Errorf("the restarted router answers %s", r)
			}
		})
	}
}
