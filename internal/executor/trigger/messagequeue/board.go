package messagequeue

import (
	"cmp"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger"
	"lodge.dev/lodge/internal/protocol/broker"
)

// board holds the triggers that may run, and the last word on each. It is safe for concurrent use.
type board struct {
	notifier trigger.Notifier

	mu sync.Mutex
	// entries is by namespace, then by name.
	entries map[string]map[string]*entry
}

type entry struct {
	broker.Trigger
	// state has no Reason until something is known.
	state broker.State
}

func newBoard(notifier trigger.Notifier) *board {
	return &board{notifier: notifier, entries: map[string]map[string]*entry{}}
}

// admit reports whether the trigger is news.
func (b *board) admit(namespace string, t broker.Trigger) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.entries[namespace][t.Name].is(t) {
		return false
	}
	if b.entries[namespace] == nil {
		b.entries[namespace] = map[string]*entry{}
	}
	b.entries[namespace][t.Name] = &entry{Trigger: t}
	return true
}

func (e *entry) is(t broker.Trigger) bool {
	return e != nil && e.UID == t.UID && e.Generation == t.Generation
}

func (b *board) dismiss(key client.ObjectKey) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if delete(b.entries[key.Namespace], key.Name); len(b.entries[key.Namespace]) == 0 {
		delete(b.entries, key.Namespace)
	}
}

// admitted returns a tenant's triggers by name: those on built-in topics, and those on brokers.
func (b *board) admitted(namespace string) (builtIn, brokers []broker.Trigger) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries[namespace] {
		if e.Type == fissionv1.QueueBuiltIn {
			builtIn = append(builtIn, e.Trigger)
		} else {
			brokers = append(brokers, e.Trigger)
		}
	}
	slices.SortFunc(builtIn, byName)
	slices.SortFunc(brokers, byName)
	return builtIn, brokers
}

func byName(a, b broker.Trigger) int { return cmp.Compare(a.Name, b.Name) }

func (b *board) state(key client.ObjectKey) (state broker.State, admitted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.entries[key.Namespace][key.Name]; e != nil {
		return e.state, true
	}
	return state, false
}

// hear takes in a consumer's word on the triggers that it was given.
func (b *board) hear(namespace string, triggers []broker.Trigger, report broker.Report) {
	b.update(namespace, triggers, func(e *entry) broker.State {
		state := report.Triggers[e.UID]
		if state.Generation != e.Generation {
			return broker.State{Reason: lodgev1.ReasonConnecting, Message: "the consumer has not taken the trigger yet"}
		}
		return vetted(state)
	})
}

// hinder notes why triggers have no consumer.
func (b *board) hinder(namespace string, triggers []broker.Trigger, why *problem.Problem) {
	b.update(namespace, triggers, func(e *entry) broker.State {
		state := e.state
		state.Reason, state.Message = why.Reason, why.Detail
		return state
	})
}

func (b *board) update(namespace string, triggers []broker.Trigger, next func(*entry) broker.State) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range triggers {
		e := b.entries[namespace][t.Name]
		if t.Paused || !e.is(t) {
			continue
		}
		was, key := e.state, client.ObjectKey{Namespace: namespace, Name: t.Name}
		switch e.state = next(e); {
		case e.state.Reason != was.Reason:
			b.notifier.Changed(key)
		case e.state != was:
			b.notifier.Progressed(key)
		}
	}
}

// vetted makes a consumer's word safe to store, since a connector runs within its tenant's reach.
func vetted(state broker.State) broker.State {
	if !slices.Contains([]string{
		lodgev1.ReasonConsuming, lodgev1.ReasonConnecting, lodgev1.ReasonBrokerAway, lodgev1.ReasonBrokerDenied,
		lodgev1.ReasonBadQueueSettings, lodgev1.ReasonMessageStuck, lodgev1.ReasonSecretNotFound, lodgev1.ReasonFunctionNotFound,
		lodgev1.ReasonLimitExceeded, lodgev1.ReasonSuspended,
	}, state.Reason) {
		state.Reason, state.Message = lodgev1.ReasonBrokerAway, state.Reason+": "+state.Message
	}
	bounded := func(text string) string { return problem.New(0, "", "%s", text).Detail }
	state.Message, state.LastFailure = bounded(state.Message), bounded(state.LastFailure)
	return state
}

// describe puts a state into status. Until there is one, what an earlier leader wrote stands.
func describe(obj queueTrigger, state broker.State) bool {
	switch state.Reason {
	case "":
		return false
	case lodgev1.ReasonConsuming:
		status.SetReady(obj, state.Reason, cmp.Or(state.Message, "messages are delivered as they come"))
	default:
		status.SetProblem(obj, &problem.Problem{Reason: state.Reason, Detail: state.Message})
	}
	// Only a consumer's own word has a generation, and counts.
	if state.Generation != 0 {
		obj.Status.Delivered, obj.Status.Failed = state.Delivered, state.Failed
		obj.Status.LastFailure = cmp.Or(state.LastFailure, obj.Status.LastFailure)
	}
	return true
}
