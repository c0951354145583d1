// Package kafka consumes a topic in a consumer group: each partition in its order, and the partitions side by side.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"lodge.dev/lodge/internal/connector/queue"
)

// maxFrameBytes bounds one request or response.
const maxFrameBytes = 16 << 20

type conn struct {
	settings *queue.Settings
	options  []kgo.Opt
	// client publishes and pings. Consuming has a client of its own, which leaves the group before this one closes.
	client *kgo.Client
	// consumed is the topic that a ping looks for.
	consumed atomic.Pointer[string]
}

// hangUp notices a broker that closes the connection on the credentials, as some do in place of an answer.
type hangUp struct{ seen atomic.Bool }

func (h *hangUp) OnBrokerRead(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, err error) {
	if key == kmsg.SASLAuthenticate.Int16() && errors.Is(err, io.EOF) {
		h.seen.Store(true)
	}
}

// Dial is a [queue.Dial].
func Dial(ctx context.Context, s *queue.Settings) (queue.Conn, error) {
	servers := s.List("bootstrapServers", "brokerList")
	if slices.ContainsFunc(servers, func(server string) bool { return strings.ContainsAny(server, "@/") }) {
		s.Refuse("bootstrapServers must be a list of host:port")
	}
	c := &conn{settings: s, options: []kgo.Opt{
		kgo.SeedBrokers(servers...), kgo.ClientID("lodge"), kgo.DisableClientMetrics(),
		kgo.BrokerMaxReadBytes(maxFrameBytes), kgo.FetchMaxBytes(queue.MaxMessageBytes),
	}}
	if mechanism := login(s); mechanism != nil {
		c.options = append(c.options, kgo.SASL(mechanism))
	}
	if config := s.TLS(false); config != nil {
		c.options = append(c.options, kgo.DialTLSConfig(config))
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	var (
		hungUp hangUp
		err    error
	)
	c.client, err = kgo.NewClient(slices.Concat(c.options, []kgo.Opt{
		kgo.WithHooks(&hungUp), kgo.AllowAutoTopicCreation(), kgo.ProducerBatchMaxBytes(maxFrameBytes / 2),
		// An idempotent producer cannot give up on a record, and delivery is at least once anyway.
		kgo.DisableIdempotentWrite(),
	})...)
	if err != nil {
		return nil, queue.Bad("%v", err)
	}
	if err := c.Ping(ctx); err != nil {
		c.Close()
		if hungUp.seen.Load() {
			return nil, queue.Denied(errors.New("it closed the connection during the login"))
		}
		return nil, err
	}
	return c, nil
}

func login(s *queue.Settings) sasl.Mechanism {
	switch s.Choice("sasl", "none", "plaintext", "scram_sha256", "scram_sha512") {
	case "plaintext":
		return plain.Auth{User: s.Need("username"), Pass: s.Get("password")}.AsMechanism()
	case "scram_sha256":
		return scram.Auth{User: s.Need("username"), Pass: s.Get("password")}.AsSha256Mechanism()
	case "scram_sha512":
		return scram.Auth{User: s.Need("username"), Pass: s.Get("password")}.AsSha512Mechanism()
	}
	return nil
}

func classify(err error) error {
	known, _ := errors.AsType[*kerr.Error](err)
	switch known {
	case kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState,
		kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed:
		return queue.Denied(err)
	case kerr.InvalidTopicException, kerr.InvalidGroupID:
		return queue.Bad("%v", err)
	case kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord:
		return queue.Unfit(err)
	}
	return err
}

// findTopic makes a missing topic a fault. A consumer would wait for it in silence.
func (c *conn) findTopic(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, queue.Timeout)
	defer cancel()
	req := kmsg.NewPtrMetadataRequest()
	req.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	resp, err := req.RequestWith(ctx, c.client)
	if err == nil && len(resp.Topics) > 0 {
		err = kerr.ErrorForCode(resp.Topics[0].ErrorCode)
	}
	if err != nil {
		return classify(fmt.Errorf("look up topic %q: %w", name, err))
	}
	return nil
}

func (c *conn) Publish(ctx context.Context, topic string, message queue.Message) error {
	record := &kgo.Record{Topic: topic, Key: message.Key, Value: message.Body}
	for name, values := range message.Header {
		for _, value := range values {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
		}
	}
	return classify(c.client.ProduceSync(ctx, record).FirstErr())
}

func (c *conn) Ping(ctx context.Context) error {
	if err := c.client.Ping(ctx); err != nil {
		return classify(err)
	}
	if topic := c.consumed.Load(); topic != nil {
		return c.findTopic(ctx, *topic)
	}
	return nil
}

func (c *conn) Close() { c.client.Close() }
