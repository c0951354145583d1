package connector

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

const sqsMessageBytes = 64 << 10

// sqsServer speaks enough of the JSON protocol of SQS for the real SDK: signatures, long polls and visibility.
type sqsServer struct {
	mu     sync.Mutex
	queues map[string][]*sqsMessage
	// pinned keeps what has been received hidden for good.
	pinned   atomic.Bool
	renewals atomic.Int64
}

type sqsMessage struct {
	Body, ReceiptHandle string
	visible             time.Time
}

type sqsRequest struct {
	QueueURL, MessageBody, ReceiptHandle string
	WaitTimeSeconds, VisibilityTimeout   int
}

func signedWell(r *http.Request, body []byte) bool {
	names := regexp.MustCompile(`SignedHeaders=([^,]+)`).FindStringSubmatch(r.Header.Get("Authorization"))
	at, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if names == nil || err != nil {
		return false
	}
	again := must(http.NewRequest(r.Method, "http://"+r.Host+r.URL.Path, strings.NewReader(string(body))))
	for name := range strings.SplitSeq(names[1], ";") {
		if name != "host" && name != "content-length" {
			again.Header.Set(name, r.Header.Get(name))
		}
	}
	credentials := aws.Credentials{AccessKeyID: "AKIDTEST", SecretAccessKey: password}
	sure(signer.NewSigner().SignHTTP(r.Context(), credentials, again, fmt.Sprintf("%x", sha256.Sum256(body)), "sqs", "eu-west-1", at))
	return again.Header.Get("Authorization") == r.Header.Get("Authorization")
}

func (s *sqsServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var req sqsRequest
	if json.Unmarshal(body, &req) != nil || !signedWell(r, body) {
		http.Error(w, `{"__type":"com.amazon.coral.service#InvalidSignatureException"}`, http.StatusForbidden)
		return
	}
	if len(req.MessageBody) > sqsMessageBytes {
		http.Error(w, `{"__type":"com.amazonaws.sqs#InvalidParameterValue"}`, http.StatusBadRequest)
		return
	}
	for end := time.Now().Add(time.Duration(req.WaitTimeSeconds) * time.Second); r.Context().Err() == nil; time.Sleep(25 * time.Millisecond) {
		received, exists := s.act(strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "AmazonSQS."), req)
		if !exists {
			http.Error(w, `{"__type":"com.amazonaws.sqs#QueueDoesNotExist"}`, http.StatusBadRequest)
			return
		}
		if len(received) > 0 || time.Now().After(end) {
			_ = json.NewEncoder(w).Encode(map[string]any{"Messages": received})
			return
		}
	}
}

func (s *sqsServer) act(action string, req sqsRequest) (received []sqsMessage, exists bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := path.Base(req.QueueURL)
	messages, exists := s.queues[name]
	if !exists {
		return nil, false
	}
	hiddenUntil := time.Now().Add(time.Duration(req.VisibilityTimeout) * time.Second)
	if s.pinned.Load() && req.VisibilityTimeout > 0 {
		hiddenUntil = hiddenUntil.Add(time.Hour)
	}
	held := slices.IndexFunc(messages, func(m *sqsMessage) bool { return m.ReceiptHandle == req.ReceiptHandle })
	next := slices.IndexFunc(messages, func(m *sqsMessage) bool { return !m.visible.After(time.Now()) })
	switch {
	case action == "SendMessage":
		s.queues[name] = append(messages, &sqsMessage{Body: req.MessageBody})
	case action == "ReceiveMessage" && next >= 0:
		messages[next].ReceiptHandle, messages[next].visible = rand.Text(), hiddenUntil
		received = append(received, *messages[next])
	case action == "ChangeMessageVisibility" && held >= 0:
		messages[held].visible = hiddenUntil
		if req.VisibilityTimeout > 0 {
			s.renewals.Add(1)
		}
	case action == "DeleteMessage" && held >= 0:
		s.queues[name] = slices.Delete(messages, held, held+1)
	}
	return received, true
}

func (s *sqsServer) bodies(name string) (bodies []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range s.queues[name] {
		bodies = append(bodies, message.Body)
	}
	return bodies
}

func sqsRig(t *testing.T) *rig {
	s := &sqsServer{queues: map[string][]*sqsMessage{"in": nil, "out": nil, "errors": nil}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	wire := newWire(t)
	r := &rig{
		kind: typeSQS, passwordKey: "AWS_SECRET_ACCESS_KEY", in: "in", out: "out", errors: "errors",
		settings: map[string]string{
			"queueURL": "http://" + wire.Addr().String() + "/000000000000/in", "awsRegion": "eu-west-1", "awsAccessKeyID": "AKIDTEST", "visibilityTimeout": "3600",
		},
		up:    func() { wire.lead("tcp", server.Listener.Addr().String()) },
		down:  func() { wire.lead("", "") },
		send:  func(body string) { s.act("SendMessage", sqsRequest{QueueURL: "in", MessageBody: body}) },
		pin:   func() func() int64 { s.pinned.Store(true); return s.renewals.Load },
		left:  func() int { return len(s.bodies("in")) },
		first: func(topic string) string { return append(s.bodies(topic), "")[0] },
	}
	r.up()
	return r
}

func TestReportTooLargeForSQSHoldsUpNoOtherMessage(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sqsRig(t))
	w.trigger.ResponseTopic, w.trigger.ErrorTopic = w.out, w.errors
	w.answer(func(rw http.ResponseWriter, _ *http.Request, body string, _ int) {
		if body != "good" {
			rw.WriteHeader(http.StatusBadRequest)
		}
		fmt.Fprint(rw, "answer")
	})
	w.consume()
	w.send(strings.Repeat("x", sqsMessageBytes))
	w.send("good")
	w.awaitMessage(w.out)
	eventually(t, "only the failed message to be left", func() bool { return w.left() == 1 })
}
