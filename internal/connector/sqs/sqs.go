// Package sqs consumes a queue of Amazon SQS, or of a server that speaks its protocol.
//
// The client is made from the tenant's settings alone. The SDK's config package, which
// would look in the environment, in files and at the node's metadata, is not used.
package sqs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/smithy-go"

	"lodge.dev/lodge/internal/connector/queue"
)

const (
	// These are limits of SQS, the first two in seconds.
	longestPoll       = 20
	longestVisibility = 12 * 60 * 60
	maxAttributes     = 10
)

var (
	regionInHost  = regexp.MustCompile(`^sqs\.([a-z0-9-]+)\.amazonaws\.com`)
	queueName     = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.fifo)?$`)
	attributeName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,256}$`)
	denial        = regexp.MustCompile(`AccessDenied|InvalidClientTokenId|Signature|UnrecognizedClient|ExpiredToken|InvalidSecurity|AuthFailure|InvalidAccessKeyId`)
)

type conn struct {
	client    *sqs.Client
	transport *http.Transport
	// beside is a queue's URL. The others differ in their last segment.
	beside     *url.URL
	concurrent int
	// visibility is in seconds.
	visibility int32
}

// Dial is a [queue.Dial]. It sends nothing, since the credentials may have no right but to receive or to send.
func Dial(_ context.Context, s *queue.Settings) (queue.Conn, error) {
	c := &conn{
		beside:     s.URL("queueURL", s.Need("queueURL"), "https", "http"),
		concurrent: s.Concurrent(1),
		visibility: int32(s.Number("visibilityTimeout", 30, longestVisibility)),
		transport:  &http.Transport{TLSClientConfig: s.TLS(true), MaxIdleConnsPerHost: queue.MaxConcurrent, IdleConnTimeout: time.Minute},
	}
	region := s.Get("awsRegion", "awsDefaultRegion")
	if match := regionInHost.FindStringSubmatch(c.beside.Host); region == "" && match != nil {
		region = match[1]
	} else if region == "" {
		region = s.Need("awsRegion")
	}
	endpoint := s.URL("awsEndpoint", cmp.Or(s.Get("awsEndpoint"), c.beside.Scheme+"://"+c.beside.Host), "https", "http")
	credentials := aws.Credentials{AccessKeyID: s.Need("awsAccessKeyId"), SecretAccessKey: s.Need("awsSecretAccessKey"), SessionToken: s.Get("awsSessionToken")}
	c.client = sqs.New(sqs.Options{
		Region:       region,
		BaseEndpoint: new(endpoint.String()),
		Credentials:  aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return credentials, nil }),
		HTTPClient:   &http.Client{Transport: c.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	})
	if err := s.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// classify keeps only the server's code, since its message can quote the signed request.
func classify(err error) error {
	known, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return err
	}
	err = fmt.Errorf("SQS answered %s", known.ErrorCode())
	switch code := known.ErrorCode(); {
	case denial.MatchString(code):
		return queue.Denied(err)
	case code == "InvalidMessageContents", code == "InvalidParameterValue":
		return queue.Unfit(err)
	}
	return err
}

func (c *conn) queueURL(name string) (*string, error) {
	if !queueName.MatchString(name) {
		return nil, queue.Bad("%q is not the name of a queue", name)
	}
	return new(c.beside.ResolveReference(&url.URL{Path: name}).String()), nil
}

func (c *conn) Consume(ctx context.Context, sub queue.Subscription) error {
	address, err := c.queueURL(sub.Topic)
	if err != nil {
		return err
	}
	// The first poll is short, so that the state is soon known.
	var wait int32 = 1
	queue.Pump(ctx, sub, c.concurrent, func() (*queue.Job, error) {
		poll, cancel := context.WithTimeout(ctx, time.Duration(wait)*time.Second+queue.Timeout)
		defer cancel()
		received, err := c.client.ReceiveMessage(poll, &sqs.ReceiveMessageInput{
			QueueUrl: address, MaxNumberOfMessages: 1, WaitTimeSeconds: wait, VisibilityTimeout: c.visibility, MessageAttributeNames: []string{"All"},
		})
		if err != nil {
			return nil, fmt.Errorf("receive from queue %q: %w", sub.Topic, classify(err))
		}
		wait = longestPoll
		if sub.Ready(); len(received.Messages) == 0 {
			return nil, nil
		}
		message := received.Messages[0]
		return &queue.Job{Bytes: len(aws.ToString(message.Body)), Run: func() error { return c.handle(ctx, sub, address, message) }}, nil
	})
	return nil
}

func (c *conn) handle(ctx context.Context, sub queue.Subscription, address *string, received types.Message) error {
	hide := func(seconds int32) error {
		ctx, cancel := queue.Settling(ctx)
		defer cancel()
		_, err := c.client.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{QueueUrl: address, ReceiptHandle: received.ReceiptHandle, VisibilityTimeout: seconds})
		return classify(err)
	}
	message := queue.Message{Header: http.Header{}, Body: []byte(aws.ToString(received.Body))}
	for name, attribute := range received.MessageAttributes {
		if attribute.StringValue != nil {
			message.Header[name] = []string{*attribute.StringValue}
		}
	}
	switch sub.Holding(ctx, message, time.Duration(c.visibility)*time.Second, func() error { return hide(c.visibility) }) {
	case queue.Done:
		ctx, cancel := queue.Settling(ctx)
		defer cancel()
		_, err := c.client.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: address, ReceiptHandle: received.ReceiptHandle})
		return classify(err)
	case queue.Failed:
		return nil // it comes again after its visibility timeout, until the queue's redrive policy moves it
	default:
		return hide(0)
	}
}

func (c *conn) Publish(ctx context.Context, topic string, message queue.Message) error {
	address, err := c.queueURL(topic)
	if err != nil {
		return err
	}
	if len(message.Body) == 0 {
		return queue.ErrEmpty
	}
	if !utf8.Valid(message.Body) {
		return queue.Unfit(errors.New("SQS takes only text"))
	}
	input := &sqs.SendMessageInput{QueueUrl: address, MessageBody: new(string(message.Body)), MessageAttributes: map[string]types.MessageAttributeValue{}}
	for _, name := range slices.Sorted(maps.Keys(message.Header)) {
		if value := message.Header.Get(name); value != "" && attributeName.MatchString(name) && len(input.MessageAttributes) < maxAttributes {
			input.MessageAttributes[name] = types.MessageAttributeValue{DataType: new("String"), StringValue: &value}
		}
	}
	if strings.HasSuffix(topic, ".fifo") {
		input.MessageGroupId, input.MessageDeduplicationId = new("lodge"), new(rand.Text())
	}
	_, err = c.client.SendMessage(ctx, input)
	return classify(err)
}

// Ping has nothing to add: a consumer is always either polling or renewing a message's visibility.
func (c *conn) Ping(context.Context) error { return nil }

func (c *conn) Close() { c.transport.CloseIdleConnections() }
