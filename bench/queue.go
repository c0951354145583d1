package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/headers"
)

const (
	callers      = 32
	acceptRounds = 3
	// startsPerRepeat gives a latency that costs little more samples.
	startsPerRepeat = 5
	// slowJob keeps a queue long, and its function's slots taken.
	slowJob = "?sleep=1s"
	jobBody = `{"order":12345,"customer":"someone@example.com","items":["a","b","c"],"note":"a hundred bytes or so"}`
)

// queueing is what asynchronous calls cost on one database.
type queueing struct {
	// QuietStart runs from the caller's 202 to the function's start, which can come first.
	QuietStart samples `json:"quietStart"`
	// Accepted and Inserted are per second, in alternate rounds.
	Accepted samples `json:"accepted"`
	Inserted samples `json:"inserted"`
	// CrowdedStart runs from the request to the function's start, while another tenant has at least Backlog calls queued.
	Backlog      float64 `json:"backlog"`
	CrowdedStart samples `json:"crowdedStart"`
}

func (b *bench) queue(ctx context.Context) error {
	b.results.Queue = map[string]*queueing{}
	return b.onEachDatabase(ctx, func(database, yardstick string) error {
		q, single, flooder := &queueing{}, b.unique(), b.unique()
		b.results.Queue[database] = q
		for _, tenant := range []string{single, flooder} {
			if err := b.createJob(ctx, tenant); err != nil {
				return err
			}
		}
		settle()
		var err error
		if _, q.QuietStart, err = b.starts(ctx, single); err != nil {
			return err
		}
		log.Printf("%s: from 202 to the start: p50 %.1f ms, at most %.1f ms", database, q.QuietStart.median(), q.QuietStart.quantile(1))

		if err := b.acceptAgainstInsert(ctx, q, flooder, yardstick); err != nil {
			return err
		}
		log.Printf("%s: %.0f calls accepted a second against %.0f bare inserts: %.2f times",
			database, q.Accepted.median(), q.Inserted.median(), q.Accepted.median()/q.Inserted.median())

		if err := b.startBehindBacklog(ctx, q, single, flooder); err != nil {
			return err
		}
		log.Printf("%s: a single call beside %.0f queued starts after p50 %.1f ms, at most %.1f ms",
			database, q.Backlog, q.CrowdedStart.median(), q.CrowdedStart.quantile(1))

		if err := b.remove(ctx, single, flooder); err != nil {
			return err
		}
		return poll(ctx, time.Second, func() (bool, error) {
			left, err := b.queued(ctx, flooder)
			return left == 0, err
		})
	})
}

// createJob makes a tenant with one warm pod.
func (b *bench) createJob(ctx context.Context, tenant string) error {
	objects := append([]client.Object{b.newNamespace(tenant, true), b.environment(tenant, 0)}, function(tenant, "job", 100, 1, 3600)...)
	objects[len(objects)-1].(*fissionv1.HTTPTrigger).Spec.Methods = []string{http.MethodPost}
	if err := b.create(ctx, objects...); err != nil {
		return err
	}
	return b.awaitStatus(ctx, http.MethodPost, b.router+pathOf(tenant, "job"), http.StatusOK)
}

// callJob returns the answer's body.
func (b *bench) callJob(ctx context.Context, tenant, query string, async bool) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, b.router+pathOf(tenant, "job")+query, strings.NewReader(jobBody))
	if err != nil {
		return nil, err
	}
	want := http.StatusOK
	if async {
		want = http.StatusAccepted
		req.Header.Set(headers.InvokeMode, "async")
	}
	resp, err := b.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != want {
		err = fmt.Errorf("a call was answered %d: %.300s", resp.StatusCode, body)
	}
	return body, err
}

// starts makes one call at a time, and times each to its start, by the clock that the node shares with this program.
func (b *bench) starts(ctx context.Context, tenant string) (fromRequest, fromAnswer samples, err error) {
	for range b.repeats * startsPerRepeat {
		key, sent := rand.String(12), time.Now()
		if _, err := b.callJob(ctx, tenant, "?note="+key, true); err != nil {
			return nil, nil, err
		}
		answered := time.Now()
		var notes map[string]struct{ First time.Time }
		err := poll(ctx, time.Millisecond, func() (bool, error) {
			time.Sleep(100 * time.Millisecond) // asking sooner would compete with the call
			body, err := b.callJob(ctx, tenant, "?notes", false)
			if err == nil {
				err = json.Unmarshal(body, &notes)
			}
			return !notes[key].First.IsZero(), err
		})
		if err != nil {
			return nil, nil, err
		}
		fromRequest.add(notes[key].First.Sub(sent))
		fromAnswer.add(notes[key].First.Sub(answered))
	}
	return fromRequest, fromAnswer, nil
}

func (b *bench) submitJobs(ctx context.Context, tenant string) (perSecond float64, err error) {
	return rate(ctx, b.duration, func(ctx context.Context) error {
		_, err := b.callJob(ctx, tenant, slowJob, true)
		return err
	})
}

func (b *bench) acceptAgainstInsert(ctx context.Context, q *queueing, tenant, yardstick string) error {
	for range acceptRounds {
		inserted, err := bareInserts(ctx, yardstick, b.duration)
		if err != nil {
			return fmt.Errorf("bare inserts: %w", err)
		}
		accepted, err := b.submitJobs(ctx, tenant)
		if err != nil {
			return err
		}
		q.Inserted, q.Accepted = append(q.Inserted, inserted), append(q.Accepted, accepted)
	}
	return nil
}

func (b *bench) startBehindBacklog(ctx context.Context, q *queueing, single, flooder string) error {
	// The margin is for the calls that end during the samples.
	const margin = 3000
	err := poll(ctx, time.Millisecond, func() (bool, error) {
		queued, err := b.queued(ctx, flooder)
		if err != nil || queued >= float64(b.backlog+margin) {
			return true, err
		}
		_, err = b.submitJobs(ctx, flooder)
		return false, err
	})
	if err != nil {
		return err
	}
	if q.CrowdedStart, _, err = b.starts(ctx, single); err != nil {
		return err
	}
	q.Backlog, err = b.queued(ctx, flooder)
	return err
}

func (b *bench) queued(ctx context.Context, tenant string) (float64, error) {
	metrics, err := b.storageMetrics(ctx)
	return sum(metrics["lodge_queue_calls"], func(labels map[string]string) bool { return labels["tenant"] == tenant }), err
}
