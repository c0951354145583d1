package queues_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/queues"
)

type spec = fissionv1.MessageQueueTriggerSpec

func kafka(created int64, edit func(*spec)) *fissionv1.MessageQueueTrigger {
	obj := &fissionv1.MessageQueueTrigger{
		ObjectMeta: metav1.ObjectMeta{UID: "the-uid", CreationTimestamp: metav1.Unix(created, 0)},
		Spec:       spec{MessageQueueType: fissionv1.QueueKafka, FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "f"}},
	}
	edit(&obj.Spec)
	return obj
}

func TestCheck(t *testing.T) {
	for want, edit := range map[string]func(*spec){
		`"stan" is not served`: func(s *spec) { s.MessageQueueType = "stan" },
		"mqtkind \"other\"":    func(s *spec) { s.Kind = "other" },
		"weights":              func(s *spec) { s.FunctionReference.Type = fissionv1.FunctionReferenceWeights },
		"names no function":    func(s *spec) { s.FunctionReference = fissionv1.FunctionReference{} },
		"maxRetries":           func(s *spec) { s.MaxRetries = -1 },
		"podspec":              func(s *spec) { s.PodSpec = &corev1.PodSpec{NodeName: "mine"} },
		"bytes":                func(s *spec) { s.Metadata = map[string]string{"ca": strings.Repeat("x", 1<<20)} },
		"kafka.brokers":        func(s *spec) { s.Kind = fissionv1.QueueKindClassic },
	} {
		if why := (queues.Install{}).Check(kafka(0, edit)); why == nil || why.Reason != lodgev1.ReasonBadQueueSettings || !strings.Contains(why.Detail, want) {
			t.Errorf("got %v, want %q", why, want)
		}
	}
	if why := queues.Check(kafka(0, func(s *spec) { s.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{}} })); why != nil {
		t.Errorf("an empty podspec is refused: %v", why)
	}
}

func TestClassicKafkaUsesTheInstallsBrokers(t *testing.T) {
	obj := kafka(0, func(s *spec) {
		s.Kind, s.Metadata = fissionv1.QueueKindClassic, map[string]string{"consumerGroup": "mine"}
	})
	got := queues.Install{KafkaBrokers: "kafka:9092"}.Trigger(obj)
	if !got.Classic || got.Settings["bootstrapServers"] != "kafka:9092" || got.Settings["consumerGroup"] != "the-uid" {
		t.Errorf("got %+v", got)
	}
	if obj.Spec.Metadata["consumerGroup"] != "mine" {
		t.Error("the cache's object was changed")
	}
}

func TestOutlet(t *testing.T) {
	triggers := []*fissionv1.MessageQueueTrigger{
		kafka(3, func(s *spec) { s.Secret = "newer" }),
		kafka(2, func(s *spec) { s.Secret = "oldest" }),
		kafka(1, func(s *spec) { s.Secret, s.MaxRetries = "malformed", -1 }),
	}
	for secret, want := range map[string]string{"": "oldest", "own": "own"} {
		got, why := queues.Install{}.Outlet(fissionv1.TopicDestination{MessageQueueType: fissionv1.QueueKafka, Secret: secret}, triggers)
		if why != nil || got.Name != secret || got.Secret != want {
			t.Errorf("with secret %q: got %+v, %v", secret, got, why)
		}
	}
	if _, why := (queues.Install{}).Outlet(fissionv1.TopicDestination{MessageQueueType: fissionv1.QueueRedis}, triggers); why == nil {
		t.Error("a destination without a broker has an outlet")
	}
}
