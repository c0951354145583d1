// Package queues reads MessageQueueTriggers and topic destinations: which can be served, and through which broker.
//
// It is pure, and the executor and the doctor both go by it.
package queues

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/broker"
)

// The keys of a Kafka trigger's metadata that mqtkind fission takes from elsewhere.
const (
	keyBrokers = "bootstrapServers"
	keyGroup   = "consumerGroup"
)

// maxSettingsBytes bounds a trigger's text, so that all of a tenant's fit into one request.
const maxSettingsBytes = 16 << 10

// Types returns the values of messageQueueType that are served.
func Types() []string {
	return []string{fissionv1.QueueBuiltIn, fissionv1.QueueKafka, fissionv1.QueueJetStream, fissionv1.QueueRabbitMQ, fissionv1.QueueRedis, fissionv1.QueueSQS}
}

// BuiltIn reports whether a trigger reads one of Lodge's own topics.
func BuiltIn(obj *fissionv1.MessageQueueTrigger) bool {
	return obj.Spec.MessageQueueType == fissionv1.QueueBuiltIn
}

// Check says why a trigger cannot be served, as far as that shows without asking its broker.
func Check(obj *fissionv1.MessageQueueTrigger) *problem.Problem {
	spec := &obj.Spec
	switch {
	case !slices.Contains(Types(), spec.MessageQueueType):
		return bad("messageQueueType %q is not served; the types are %s", spec.MessageQueueType, strings.Join(Types(), ", "))
	case !slices.Contains([]string{"", "keda", fissionv1.QueueKindClassic}, spec.Kind):
		return bad("mqtkind %q is neither keda nor %s", spec.Kind, fissionv1.QueueKindClassic)
	case spec.FunctionReference.Type == fissionv1.FunctionReferenceWeights:
		return bad("functionref has weights, which a queue does not take; name an alias that has a weight")
	case spec.FunctionReference.Name == "":
		return bad("functionref names no function")
	case spec.MaxRetries < 0:
		return bad("maxRetries is %d, and must be 0 or more", spec.MaxRetries)
	case spec.PodSpec != nil && !equality.Semantic.DeepEqual(spec.PodSpec, &corev1.PodSpec{}):
		return bad("podspec cannot be honoured, since a tenant's triggers share one pod that its plan shapes; remove it")
	case size(spec) > maxSettingsBytes:
		return bad("the topics and metadata have %d bytes, and may have %d; put certificates into the Secret", size(spec), maxSettingsBytes)
	default:
		return nil
	}
}

func size(spec *fissionv1.MessageQueueTriggerSpec) int {
	n := len(spec.Topic) + len(spec.ResponseTopic) + len(spec.ErrorTopic) + len(spec.ContentType) + len(spec.Secret)
	for key, value := range spec.Metadata {
		n += len(key) + len(value)
	}
	return n
}

// MinPods is the least that a plan must allow for a broker. Alone, the connector would leave no room for the function that it calls.
const MinPods = 2

// TooSmall is the problem of a plan with fewer.
func TooSmall(plan membership.Plan) *problem.Problem {
	why := membership.OverLimit("pods", int64(plan.Pods))
	why.Detail += ", and a broker needs two: one for the connector and one for the function"
	return why
}

// Install is what the operator contributes to triggers.
type Install struct {
	// KafkaBrokers are those of triggers with mqtkind fission, separated by commas.
	KafkaBrokers string
}

// Check adds to [Check] what depends on the install.
func (i Install) Check(obj *fissionv1.MessageQueueTrigger) *problem.Problem {
	if why := Check(obj); why != nil {
		return why
	}
	if reach := i.connection(obj); classicKafka(obj) && reach.Settings[keyBrokers] == "" && reach.Secret == "" {
		return bad("mqtkind %s reads the installation's Kafka, and the chart's value kafka.brokers names none; "+
			"have the operator set it, or set metadata.%s", fissionv1.QueueKindClassic, keyBrokers)
	}
	return nil
}

// Trigger returns a trigger as its consumer is told of it.
func (i Install) Trigger(obj *fissionv1.MessageQueueTrigger) broker.Trigger {
	spec := &obj.Spec
	return broker.Trigger{
		Name: obj.Name, UID: string(obj.UID), Generation: obj.Generation,
		Connection: i.connection(obj), Classic: spec.Kind == fissionv1.QueueKindClassic,
		Function: routing.ReferenceOf(spec.FunctionReference).String(),
		Topic:    spec.Topic, ResponseTopic: spec.ResponseTopic, ErrorTopic: spec.ErrorTopic,
		MaxRetries: spec.MaxRetries, ContentType: spec.ContentType,
	}
}

func (i Install) connection(obj *fissionv1.MessageQueueTrigger) broker.Connection {
	reach := broker.Connection{Type: obj.Spec.MessageQueueType, Settings: obj.Spec.Metadata, Secret: obj.Spec.Secret}
	if classicKafka(obj) {
		reach.Settings = map[string]string{}
		maps.Copy(reach.Settings, obj.Spec.Metadata)
		reach.Settings[keyGroup] = string(obj.UID)
		if i.KafkaBrokers != "" {
			reach.Settings[keyBrokers] = i.KafkaBrokers
		}
	}
	return reach
}

func classicKafka(obj *fissionv1.MessageQueueTrigger) bool {
	return obj.Spec.Kind == fissionv1.QueueKindClassic && obj.Spec.MessageQueueType == fissionv1.QueueKafka
}

func bad(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, lodgev1.ReasonBadQueueSettings, format, args...)
}
