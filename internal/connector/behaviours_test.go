package connector

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/delivery"
)

// TestBrokers holds every broker to the same promises.
func TestBrokers(t *testing.T) {
	behaviours := map[string]func(*testing.T, *world){
		"success":                    testSuccess,
		"retries":                    testRetries,
		"error topic":                testErrorTopic,
		"failure without a topic":    testFailure,
		"no answer without a topic":  testNoAnswer,
		"missing error topic":        testMissingErrorTopic,
		"long call":                  testLongCall,
		"crash before the ack":       testCrash,
		"SIGTERM":                    testSIGTERM,
		"stop gives back":            testGiveBack,
		"broker restarted":           testRestart,
		"wrong password, then right": testPassword,
		"outbox":                     testOutbox,
	}
	shared := func(newRig func(*testing.T) *rig) func(*testing.T) func(*testing.T) *rig {
		return func(*testing.T) func(*testing.T) *rig { return newRig }
	}
	brokers := map[string]func(*testing.T) func(*testing.T) *rig{
		typeJetStream: shared(natsRig), typeKafka: shared(kafkaRig), typeRedis: shared(valkeyRig), typeSQS: shared(sqsRig), typeRabbitMQ: startRabbitMQ,
	}
	t.Parallel()
	sideBySide(t, brokers, func(t *testing.T, prepare func(*testing.T) func(*testing.T) *rig) {
		newRig := prepare(t)
		sideBySide(t, behaviours, func(t *testing.T, test func(*testing.T, *world)) { test(t, newWorld(t, newRig(t))) })
	})
}

// finish stops the connector once it has counted its messages, and wants the broker to be left with none.
func (w *world) finish(stop func(), delivered, failed int64) {
	w.t.Helper()
	eventually(w.t, fmt.Sprintf("%d delivered and %d failed", delivered, failed), func() bool {
		state := w.report().Triggers[w.trigger.UID]
		return state.Delivered >= delivered && state.Failed >= failed
	})
	stop()
	w.awaitSettled()
}

// shortLeases is for a case in which a message comes again only when its lease lapses, or can go to a poll whose connection
// has just closed. Other leases outlast any test. With one message in flight, a stall cannot make a second call of a lapse.
func (w *world) shortLeases() {
	w.trigger.Settings["ackwait"], w.trigger.Settings["visibilityTimeout"] = "1s", "1"
}

// hold makes the function wait for release, or for its caller to go.
func (w *world) hold() (release func()) {
	released := make(chan struct{})
	w.answer(func(_ http.ResponseWriter, r *http.Request, _ string, _ int) {
		select {
		case <-released:
		case <-r.Context().Done():
		case <-w.t.Context().Done():
		}
	})
	return func() { close(released) }
}

func refuse(rw http.ResponseWriter, status int, reason string, retryAfter int) {
	(&problem.Problem{Status: status, Reason: reason, RetryAfter: retryAfter}).Write(rw)
}

func testSuccess(t *testing.T, w *world) {
	w.trigger.ResponseTopic, w.trigger.ErrorTopic = w.out, w.errors
	stop := w.consume()
	w.send("héllo")
	if got := w.awaitMessage(w.out); got != "re: héllo" {
		t.Errorf("respTopic got %q", got)
	}
	w.finish(stop, 1, 0)
	w.wantCalls(1)
	want := map[string]string{"KEDA-Topic": w.in, "KEDA-Response-Topic": w.out, "KEDA-Error-Topic": w.errors, "KEDA-Source-Name": "orders"}
	if w.kind == typeJetStream {
		want = map[string]string{"Topic": w.in, "RespTopic": w.out, "ErrorTopic": w.errors, "Source-Name": "orders"}
	}
	want["Content-Type"] = "text/plain"
	for name, value := range want {
		if got := w.seen()[0].header.Get(name); got != value {
			t.Errorf("%s = %q, want %q", name, got, value)
		}
	}
}

func testRetries(_ *testing.T, w *world) {
	w.trigger.MaxRetries, w.trigger.ErrorTopic = 2, w.errors
	w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, nth int) {
		// Only the second and the fifth use an attempt.
		switch nth {
		case 1:
			refuse(rw, http.StatusTooManyRequests, lodgev1.ReasonQueueFull, 1)
		case 2, 5:
			rw.WriteHeader(http.StatusInternalServerError)
		case 3:
			panic(http.ErrAbortHandler)
		case 4:
			refuse(rw, http.StatusNotFound, lodgev1.ReasonFunctionNotFound, 0)
		}
	})
	stop := w.consume()
	w.send("again")
	w.finish(stop, 1, 0)
	w.wantCalls(6)
}

func testErrorTopic(t *testing.T, w *world) {
	w.trigger.MaxRetries, w.trigger.ErrorTopic = 1, w.errors
	w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, _ int) {
		http.Error(rw, "no", http.StatusTeapot)
	})
	stop := w.consume()
	w.send("bad")
	var report errorReport
	sure(json.Unmarshal([]byte(w.awaitMessage(w.errors)), &report))
	if got := report.FunctionHTTPResponse; report.FunctionHTTPRequest.Message != "bad" || got.StatusCode != http.StatusTeapot || got.ResponseBody != "no\n" {
		t.Errorf("errorTopic got %+v", report)
	}
	w.finish(stop, 0, 1)
	w.wantCalls(2)
}

func testMissingErrorTopic(t *testing.T, w *world) {
	if w.kind == typeRedis {
		t.Skip("a list is made by its first message")
	}
	w.trigger.ErrorTopic = "typo"
	w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, _ int) { rw.WriteHeader(http.StatusBadRequest) })
	stop := w.consume()
	w.send("kept")
	if got := w.await(lodgev1.ReasonMessageStuck).Message; !strings.Contains(got, `errorTopic "typo"`) {
		t.Errorf("message = %q", got)
	}
	w.trigger.ErrorTopic = w.errors
	w.report()
	if got := w.awaitMessage(w.errors); !strings.Contains(got, `"Message":"kept"`) {
		t.Errorf("errorTopic got %q", got)
	}
	w.finish(stop, 0, 1)
}

func testFailure(t *testing.T, w *world) {
	if w.kind == typeSQS {
		w.shortLeases()
	}
	w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, nth int) {
		if nth == 1 {
			rw.WriteHeader(http.StatusInternalServerError)
		}
	})
	stop := w.consume()
	w.send("bad")
	w.send("good")
	want := 2
	if w.kind == typeSQS {
		want = 3 // SQS offers the failed one again
	}
	w.awaitCalls(want)
	if got := w.await(lodgev1.ReasonConsuming).LastFailure; !strings.Contains(got, "500") {
		t.Errorf("LastFailure = %q", got)
	}
	w.finish(stop, int64(want-1), 1)
	w.wantCalls(want)
}

func testNoAnswer(_ *testing.T, w *world) {
	if w.kind == typeSQS {
		w.shortLeases()
	}
	w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, _ int) {
		refuse(rw, http.StatusGatewayTimeout, lodgev1.ReasonFunctionTimeout, 0)
	})
	stop := w.consume()
	w.send("slow")
	w.awaitCalls(2)
	if w.kind != typeSQS {
		w.await(lodgev1.ReasonMessageStuck)
	}
	w.answer(func(http.ResponseWriter, *http.Request, string, int) {})
	w.await(lodgev1.ReasonConsuming)
	w.finish(stop, 1, 0)
}

func testLongCall(t *testing.T, w *world) {
	// A Secret that is read again, and has not changed, must not end the call.
	w.config.pace.reread, w.config.pace.grace = 200*time.Millisecond, 0
	// With room for a second call, a message that is let go shows as one.
	w.trigger.Settings["concurrent"] = "2"
	w.shortLeases()
	release := w.hold()
	stop := w.consume()
	var renewals func() int64
	if w.pin != nil {
		renewals = w.pin()
	}
	w.send("long")
	w.awaitCalls(1)
	reads := w.secretReads.Load()
	eventually(t, "the Secret to be read again", func() bool { return w.secretReads.Load() >= reads+2 })
	if renewals != nil {
		// That they come in time is shown in package queue, on a clock that cannot stall.
		eventually(t, "renewals for longer than one lease", func() bool { return renewals() > 3 })
	}
	release()
	w.finish(stop, 1, 0)
	w.wantCalls(1)
}

func testCrash(t *testing.T, w *world) {
	w.shortLeases()
	release := w.hold()
	process, wait := w.spawn()
	w.await(lodgev1.ReasonConsuming)
	w.send("precious")
	w.awaitCalls(1)
	sure(process.Kill())
	_ = wait()
	release()

	stop := w.consume()
	if got := w.awaitCalls(2)[1].body; got != "precious" {
		t.Errorf("after the crash, the function got %q", got)
	}
	w.finish(stop, 1, 0)
}

func testSIGTERM(t *testing.T, w *world) {
	release := w.hold()
	process, wait := w.spawn()
	w.await(lodgev1.ReasonConsuming)
	w.send("last")
	w.awaitCalls(1)
	sure(process.Signal(syscall.SIGTERM))
	eventually(t, "the connector to begin its stop", func() bool { return strings.Contains(w.log(), "stopping") })
	release()
	if err := wait(); err != nil {
		t.Error(err)
	}
	w.awaitSettled()
	w.wantCalls(1)
}

func testGiveBack(_ *testing.T, w *world) {
	w.config.pace.grace = time.Millisecond
	w.trigger.ErrorTopic = w.errors
	release := w.hold()
	stop := w.consume()
	w.send("unfinished")
	w.awaitCalls(1)
	stop()
	release()
	w.finish(w.consume(), 1, 0)
	w.wantCalls(2)
}

func testRestart(t *testing.T, w *world) {
	w.shortLeases()
	w.trigger.ResponseTopic = w.out
	stop := w.consume()
	w.down()
	w.await(lodgev1.ReasonBrokerAway)
	w.up()
	w.send("after")
	w.await(lodgev1.ReasonConsuming)
	if got := w.awaitMessage(w.out); got != "re: after" {
		t.Errorf("respTopic got %q", got)
	}
	w.finish(stop, 1, 0)
}

func testPassword(_ *testing.T, w *world) {
	w.shortLeases()
	w.config.pace.reread = 500 * time.Millisecond
	w.setPassword(wrongPassword)
	stop := w.start()
	w.await(lodgev1.ReasonBrokerDenied)
	w.setPassword(password)
	w.await(lodgev1.ReasonConsuming)
	// A change is noticed on a connection that works, too.
	w.setPassword(wrongPassword)
	w.await(lodgev1.ReasonBrokerDenied)
	w.setPassword(password)
	w.send("at last")
	w.finish(stop, 1, 0)
}

func testOutbox(t *testing.T, w *world) {
	w.outlets = []broker.Outlet{
		{Name: "broker", Connection: w.trigger.Connection},
		{Name: "missing", Connection: broker.Connection{Type: w.kind, Secret: "missing"}},
	}
	w.locked(func() {
		for _, name := range []string{"missing", "unknown", "broker"} {
			w.outbox = append(w.outbox, delivery.Outgoing{ID: name, Event: delivery.Event{Type: w.kind, Secret: name, Topic: w.out, ContentType: "text/plain", Body: []byte("for " + name)}})
		}
	})
	w.consume()
	eventually(t, "three settlements", func() (all bool) {
		w.locked(func() { all = len(w.settled) == 3 })
		return all
	})
	w.locked(func() {
		if got := w.settled; got["broker"] != "" || !strings.Contains(got["missing"], "does not exist") || !strings.Contains(got["unknown"], "no broker") {
			t.Errorf("settled as %q", got)
		}
	})
	if got := w.awaitMessage(w.out); got != "for broker" {
		t.Errorf("the topic got %q", got)
	}
	if got := w.report().Outlets[w.outlets[0].Key()]; got.Reason != lodgev1.ReasonConsuming || got.Delivered != 1 {
		t.Errorf("the outlet is %+v", got)
	}
}
