package function

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"lodge.dev/lodge/internal/executor/supply"
)

// apply carries out the parts of a decision that wait for no network.
func (s *Scaler) apply(seen observation, d decision) {
	key := seen.key
	for _, v := range d.verdicts {
		s.Fleet.Fail(v.pod, v.cause)
	}
	for _, pod := range d.retire {
		s.Fleet.Retire(pod)
	}
	for _, uid := range d.leases.withdraw {
		s.Ledger.Withdraw(key, uid)
	}
	for _, uid := range d.leases.forget {
		s.Ledger.Forget(key, uid)
	}
	for _, offer := range d.leases.offer {
		s.Ledger.Offer(key, offer)
	}
	for _, pod := range d.check {
		s.Fleet.Check(pod)
	}
	for _, removal := range d.removals {
		s.Fleet.Delete(removal.pod, removal.grace)
	}
	switch {
	case d.need != nil:
		s.Capacity.Ask(*d.need)
	case seen.room.Waiting:
		s.Capacity.Done(key)
	}
	for _, granted := range s.turns.ask(key, d.wantsTurn) {
		s.wake(granted)
	}
	s.record(seen, d)
}

// record tells logs, Events, metrics and usage of what a decision has noticed.
func (s *Scaler) record(seen observation, d decision) {
	key := seen.key
	for _, pod := range d.failedLoads {
		s.metrics.loadFailed(key)
		s.Log.Warn("function did not load", "tenant", key.Namespace, "function", key.Name, "pod", pod.Key.Name, "error", pod.Fault)
	}
	var subject runtime.Object = seen.fn
	if seen.version != nil {
		subject = seen.version
	}
	for _, incident := range d.incidents {
		s.Log.Warn("function pod went wrong", "tenant", key.Namespace, "function", key.Name, "pod", incident.Pod, "reason", incident.Reason)
		s.Status.Events.Eventf(subject, corev1.EventTypeWarning, incident.Reason, "pod %s: %s", incident.Pod, incident.Message)
	}
	for range d.leases.fresh {
		s.metrics.coldStart(key, d.coldFor)
		s.Meter.For(key.Namespace, seen.tenant.UID, key.Name).ColdStart()
	}
}

func (s *Scaler) provide(ctx context.Context, wants bySource[supply.Want]) (answers bySource[supply.Answer], err error) {
	var poolErr error
	answers.pool, poolErr = s.Pools.Provide(ctx, wants.pool)
	answers.deployment, err = s.Deployments.Provide(ctx, wants.deployment)
	if errors.Is(err, supply.ErrMoved) {
		err = nil // the event of that change is on its way
	}
	return answers, errors.Join(poolErr, err)
}
