package connector

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"lodge.dev/lodge/internal/connector/jetstream"
	"lodge.dev/lodge/internal/connector/kafka"
	"lodge.dev/lodge/internal/connector/queue"
	"lodge.dev/lodge/internal/connector/rabbitmq"
	"lodge.dev/lodge/internal/connector/redis"
	"lodge.dev/lodge/internal/connector/sqs"
	"lodge.dev/lodge/internal/protocol/broker"
)

const (
	typeKafka     = "kafka"
	typeJetStream = "nats-jetstream"
	typeRabbitMQ  = "rabbitmq"
	typeRedis     = "redis"
	typeSQS       = "aws-sqs-queue"
)

// kind is a messageQueueType.
type kind struct {
	dial queue.Dial
	// answerHeaders is true if the response topic gets the function's headers.
	answerHeaders bool
	// keepsFailures is true if the broker offers a rejected message again, so that rejecting one loses nothing.
	keepsFailures bool
}

func kindOf(name string) (kind, error) {
	switch name {
	case typeKafka:
		return kind{dial: kafka.Dial, answerHeaders: true}, nil
	case typeJetStream:
		return kind{dial: jetstream.Dial}, nil
	case typeRabbitMQ:
		return kind{dial: rabbitmq.Dial}, nil
	case typeRedis:
		return kind{dial: redis.Dial}, nil
	case typeSQS:
		return kind{dial: sqs.Dial, answerHeaders: true, keepsFailures: true}, nil
	}
	return kind{}, queue.Bad("messageQueueType %q is not served", name)
}

// triggerHeaders tell a function where its message is from. Fission has three spellings of them.
func triggerHeaders(t broker.Trigger) map[string]string {
	switch {
	case t.Classic:
		const prefix = "X-Fission-MQTrigger-"
		return map[string]string{prefix + "Topic": t.Topic, prefix + "RespTopic": t.ResponseTopic, prefix + "ErrorTopic": t.ErrorTopic}
	case t.Type == typeJetStream:
		return map[string]string{"Topic": t.Topic, "RespTopic": t.ResponseTopic, "ErrorTopic": t.ErrorTopic, "Source-Name": t.Name}
	}
	return map[string]string{"KEDA-Topic": t.Topic, "KEDA-Response-Topic": t.ResponseTopic, "KEDA-Error-Topic": t.ErrorTopic, "KEDA-Source-Name": t.Name}
}

func succeeded(t broker.Trigger, status int) bool {
	if t.Classic {
		return status == http.StatusOK
	}
	return status/100 == 2
}

// errorReport is what the error topic of a trigger with mqtkind keda gets.
type errorReport struct {
	FunctionHTTPRequest struct {
		Message string
		// MessageBase64 stands in for a Message that is not text, which JSON would damage.
		MessageBase64 []byte `json:",omitempty"`
		HTTPEndpoint  string
		Headers       http.Header
	}
	FunctionHTTPResponse struct {
		ResponseBody string
		StatusCode   int
		ErrorString  string
	}
}

func (d *deliverer) errorMessage(sent queue.Message, last outcome) (queue.Message, error) {
	if d.Classic {
		header := http.Header{"MessageSource": {d.Topic}, "RecycleCounter": {strconv.FormatInt(d.state.read().Failed+1, 10)}}
		return queue.Message{Key: sent.Key, Header: header, Body: []byte(last.err.Error())}, nil
	}
	var report errorReport
	request, response := &report.FunctionHTTPRequest, &report.FunctionHTTPResponse
	request.HTTPEndpoint, request.Headers = d.address, sent.Header
	if utf8.Valid(sent.Body) {
		request.Message = string(sent.Body)
	} else {
		request.MessageBase64 = sent.Body
	}
	response.ResponseBody = string(last.body[:min(len(last.body), maxQuotedBytes)])
	response.StatusCode, response.ErrorString = http.StatusInternalServerError, last.err.Error()
	if last.status != 0 {
		response.StatusCode = last.status
	}
	body, err := json.Marshal(report)
	return queue.Message{Key: sent.Key, Header: http.Header{"Content-Type": {"application/json"}}, Body: body}, err
}

const (
	// headerError does not start with X-Lodge-, so that it reaches a function that reads the error topic.
	headerError   = "Lodge-Error"
	maxErrorBytes = 256
)

// standIns are what an error topic is offered in turn when a report is too large: the message with its error, and then without.
func standIns(original queue.Message, cause string) []queue.Message {
	bare := original
	bare.Header = http.Header{}
	for name, values := range original.Header {
		// These steer JetStream, which would drop a message with the original's Nats-Msg-Id as a duplicate.
		if !strings.HasPrefix(name, "Nats-") {
			bare.Header[name] = values
		}
	}
	cause = strings.Join(strings.Fields(cause), " ")
	explained := bare
	explained.Header = maps.Clone(bare.Header)
	explained.Header.Set(headerError, strings.ToValidUTF8(cause[:min(len(cause), maxErrorBytes)], ""))
	return []queue.Message{explained, bare}
}
