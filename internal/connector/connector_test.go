package connector

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/inpod"
)

func TestAssignment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, natsRig(t))
	w.shortLeases()
	release := w.hold()
	stop := w.consume()
	if status, _ := w.put("other", "", w.assignment()); status != http.StatusUnauthorized {
		t.Errorf("a wrong token got %d", status)
	}
	if status, _ := w.put("executor", "", []byte(`{"triggers":`)); status != http.StatusBadRequest {
		t.Errorf("half an assignment got %d", status)
	}

	w.send("x")
	w.awaitCalls(1)
	before := w.report()
	w.trigger.Generation++
	_, after := w.put("executor", fmt.Sprint("?after=", before.Serial), w.assignment())
	if state := after.Triggers[w.trigger.UID]; after.Serial == before.Serial || state.Generation != 2 || state.Reason != lodgev1.ReasonConsuming {
		t.Errorf("a new generation alone gave %+v", after)
	}
	release()
	eventually(t, "the delivery", func() bool { return w.report().Triggers[w.trigger.UID].Delivered == 1 })

	w.trigger.ResponseTopic = w.out
	w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, _ int) { fmt.Fprint(rw, "edited") })
	w.await(lodgev1.ReasonConsuming)
	w.send("y")
	if got := w.awaitMessage(w.out); got != "edited" {
		t.Errorf("respTopic got %q", got)
	}
	w.finish(stop, 1, 0)
}

// TestBadSettings runs every bad trigger beside a good one.
func TestBadSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t, natsRig(t))
	nowhere := newWire(t).Addr().String()
	type settings = map[string]string
	tests := map[string]struct {
		kind     string
		settings settings
		secret   string
	}{
		"is not served":               {kind: "gcp-pubsub"},
		`Secret "typo" does not`:      {kind: typeRedis, secret: "typo"},
		"address is missing":          {kind: typeRedis},
		"passwordFromEnv must name":   {kind: typeRedis, settings: settings{"address": nowhere, "passwordFromEnv": wrongPassword}},
		"address must be a URL":       {kind: typeRedis, settings: settings{"address": "unix://" + t.TempDir() + "/socket"}},
		"bootstrapServers is missing": {kind: typeKafka},
		"sasl must be one of":         {kind: typeKafka, settings: settings{"brokerList": nowhere, "sasl": "gssapi"}},
		"ca must hold":                {kind: typeKafka, settings: settings{"brokerList": nowhere, "tls": "enable", "ca": "ca.pem"}},
		"may not name a file":         {kind: typeRabbitMQ, settings: settings{"host": "amqps://" + nowhere + "/?cacertfile=ca.pem"}},
		"percent-encoded":             {kind: typeRabbitMQ, settings: settings{"host": "amqp://app:" + wrongPassword + "/%@" + nowhere}},
		"concurrent must be":          {kind: typeRabbitMQ, settings: settings{"host": "amqp://" + nowhere, "concurrent": "1000"}},
		"creds must hold":             {kind: typeJetStream, settings: settings{"natsServer": nowhere, "creds": "user.creds"}},
		"ackwait must be":             {kind: typeJetStream, settings: settings{"natsServer": nowhere, "ackwait": "30"}},
		"awsAccessKeyId is missing":   {kind: typeSQS, settings: settings{"queueURL": "http://" + nowhere + "/0/in", "awsRegion": "eu-west-1"}},
	}
	for want, tt := range tests {
		w.others = append(w.others, broker.Trigger{
			Name: "bad", UID: want, Function: "work", Topic: "in", Connection: broker.Connection{Type: tt.kind, Settings: tt.settings, Secret: tt.secret},
		})
	}
	stop := w.consume()
	for want := range tests {
		var got broker.State
		eventually(t, want, func() bool {
			got = w.report().Triggers[want]
			return got.Reason != lodgev1.ReasonConnecting
		})
		if got.Reason != lodgev1.ReasonBadQueueSettings || !strings.Contains(got.Message, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
	w.send("x")
	w.finish(stop, 1, 0)
}

func TestAccountTokenIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, natsRig(t))
	w.secret.Type = inpod.TypeAccountToken
	w.start()
	if got := w.await(lodgev1.ReasonBadQueueSettings).Message; !strings.Contains(got, "service-account token") {
		t.Errorf("message = %q", got)
	}
}

func TestErrorTopicKeepsABinaryMessage(t *testing.T) {
	t.Parallel()
	w := newWorld(t, natsRig(t))
	w.trigger.ErrorTopic = w.errors
	w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, _ int) { rw.WriteHeader(http.StatusBadRequest) })
	stop := w.consume()
	w.send("\xff\x00")
	var report errorReport
	sure(json.Unmarshal([]byte(w.awaitMessage(w.errors)), &report))
	if got := string(report.FunctionHTTPRequest.MessageBase64); got != "\xff\x00" {
		t.Errorf("errorTopic got the message as %q", got)
	}
	w.finish(stop, 0, 1)
}

func TestHugeAnswerIsAFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, natsRig(t))
	w.trigger.ResponseTopic, w.trigger.ErrorTopic = w.out, w.errors
	w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, _ int) {
		fmt.Fprint(rw, strings.Repeat("x", 2*maxAnswerBytes))
	})
	stop := w.consume()
	w.send("x")
	if got := w.awaitMessage(w.errors); !strings.Contains(got, "respTopic may get") {
		t.Errorf("errorTopic got %.100q", got)
	}
	w.finish(stop, 0, 1)
}

func TestErrorTopicGetsAMessageWhoseReportIsTooLarge(t *testing.T) {
	t.Parallel()
	type sample struct {
		rig         func(*testing.T) *rig
		size        int
		streamLimit int32
		wantError   string
	}
	const cause = `function "work:live" answered with status 400`
	sideBySide(t, map[string]sample{
		"Kafka":                 {rig: kafkaRig, size: 900 << 10, wantError: cause},
		"NATS":                  {rig: natsRig, size: 900 << 10, wantError: cause},
		"a stream's limit":      {rig: natsRig, size: 900, streamLimit: 1024, wantError: cause},
		"no room for the error": {rig: natsRig, size: 1024, streamLimit: 1024},
	}, func(t *testing.T, tt sample) {
		w := newWorld(t, tt.rig(t))
		w.trigger.ErrorTopic = w.errors
		w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, _ int) { rw.WriteHeader(http.StatusBadRequest) })
		stop := w.consume()
		body := make([]byte, tt.size)
		rand.Read(body)
		if tt.streamLimit > 0 {
			must(w.js.UpdateStream(t.Context(), jetstream.StreamConfig{Name: "shop", Subjects: []string{"shop.*"}, MaxMsgSize: tt.streamLimit}))
		}
		if w.js != nil && tt.wantError != "" {
			must(w.js.Publish(t.Context(), w.in, body, jetstream.WithMsgID("once")))
		} else {
			w.send(string(body))
		}
		if got := w.awaitMessage(w.errors); got != string(body) {
			t.Errorf("errorTopic got %d bytes that are not the message", len(got))
		}
		if got := w.header(w.errors, headerError); got != tt.wantError {
			t.Errorf("%s = %q, want %q", headerError, got, tt.wantError)
		}
		w.finish(stop, 0, 1)
	})
}
