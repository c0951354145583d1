package connector

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func (w *world) produce(partition int32, count int) (bodies []string) {
	var records []*kgo.Record
	for i := range count {
		bodies = append(bodies, fmt.Sprintf("%d/%d", partition, i))
		records = append(records, &kgo.Record{Topic: w.in, Partition: partition, Value: []byte(bodies[i])})
	}
	sure(w.kafka.ProduceSync(w.t.Context(), records...).FirstErr())
	return bodies
}

// order returns a partition's calls, without the retries.
func (w *world) order(partition int) (bodies []string) {
	for _, call := range w.seen() {
		if strings.HasPrefix(call.body, fmt.Sprint(partition, "/")) {
			bodies = append(bodies, call.body)
		}
	}
	return slices.Compact(bodies)
}

func TestKafka(t *testing.T) {
	t.Parallel()
	sideBySide(t, map[string]func(*testing.T, *world){
		"a stuck partition keeps its order and delays no other": func(t *testing.T, w *world) {
			w.answer(func(rw http.ResponseWriter, _ *http.Request, body string, _ int) {
				if body == "0/3" {
					refuse(rw, http.StatusBadGateway, lodgev1.ReasonNoAnswer, 0)
				}
			})
			stop := w.consume()
			want := [][]string{w.produce(0, 20), w.produce(1, 20)}
			w.await(lodgev1.ReasonMessageStuck)
			want = append(want, w.produce(2, 20))
			eventually(t, "all but the stuck partition's rest to be committed", func() bool { return w.left() == 17 })
			w.answer(func(http.ResponseWriter, *http.Request, string, int) {})
			w.finish(stop, 60, 0)
			for partition := range want {
				if got := w.order(partition); !slices.Equal(got, want[partition]) {
					t.Errorf("partition %d came as %q", partition, got)
				}
			}
		},
		"a rebalance commits nothing unfinished": func(t *testing.T, w *world) {
			w.config.pace.grace = 0
			release := w.hold()
			w.consume()
			want := [][]string{w.produce(0, 3), w.produce(1, 3), w.produce(2, 3)}
			w.awaitCalls(3)
			second := w.trigger
			second.UID, second.Name = "uid-2", "second"
			w.others = append(w.others, second)
			w.report()
			w.awaitCalls(4) // a partition has moved, and begins again
			if left := w.left(); left != 9 {
				t.Errorf("%d records are left, want all 9", left)
			}
			release()
			w.awaitSettled()
			for partition := range want {
				if got := w.order(partition); !slices.Equal(got, want[partition]) {
					t.Errorf("partition %d came as %q", partition, got)
				}
			}
		},
		"latest skips what is there": func(t *testing.T, w *world) {
			w.send("old")
			stop := w.consume()
			w.send("new")
			w.finish(stop, 1, 0)
			if calls := w.seen(); len(calls) != 1 || calls[0].body != "new" {
				t.Errorf("calls = %v", calls)
			}
		},
		"earliest does not": func(_ *testing.T, w *world) {
			w.trigger.Settings["offsetResetPolicy"] = "earliest"
			w.send("old")
			w.finish(w.consume(), 1, 0)
		},
		"a missing topic is reported": func(t *testing.T, w *world) {
			w.trigger.Topic = "typo"
			w.start()
			eventually(t, "the topic to be named", func() bool { return strings.Contains(w.await(lodgev1.ReasonBrokerAway).Message, `"typo"`) })
		},
		"and so is one that goes later": func(_ *testing.T, w *world) {
			w.consume()
			req := kmsg.NewPtrDeleteTopicsRequest()
			req.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: &w.in}}
			must(req.RequestWith(w.t.Context(), w.kafka))
			w.await(lodgev1.ReasonBrokerAway)
		},
		"mqtkind fission": func(t *testing.T, w *world) {
			w.trigger.Classic, w.trigger.ErrorTopic = true, w.errors
			delete(w.trigger.Settings, "consumerGroup")
			w.answer(func(rw http.ResponseWriter, _ *http.Request, _ string, _ int) { rw.WriteHeader(http.StatusAccepted) })
			w.consume()
			sure(w.kafka.ProduceSync(t.Context(), &kgo.Record{Topic: w.in, Value: []byte("x"), Headers: []kgo.RecordHeader{
				{Key: "trace", Value: []byte("é")}, {Key: "binary", Value: []byte{0xff}}, {Key: "bad name", Value: []byte("x")},
				{Key: "x-fission-invoke-mode", Value: []byte("async")}, {Key: "X-Fission-MQTrigger-Topic", Value: []byte("other")},
			}}).FirstErr())
			if got := w.awaitMessage(w.errors); got != `function "work:live" answered with status 202` {
				t.Errorf("errorTopic got %q", got)
			}
			for name, want := range map[string]string{"X-Fission-MQTrigger-Topic": "in", "Trace": "é", "Binary": "", "X-Fission-Invoke-Mode": "", "KEDA-Topic": ""} {
				if got := strings.Join(w.seen()[0].header.Values(name), ","); got != want {
					t.Errorf("%s = %q, want %q", name, got, want)
				}
			}
		},
	}, func(t *testing.T, test func(*testing.T, *world)) { test(t, newWorld(t, kafkaRig(t))) })
}
