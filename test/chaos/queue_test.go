//go:build e2e

package chaos_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/test/framework"
)

const (
	submitters = 8
	// submitPause is after a refusal.
	submitPause = 50 * time.Millisecond
	// jobTime is long enough that each kill meets calls that run, and calls that wait.
	jobTime       = "200ms"
	queuePatience = 5 * time.Minute
)

// The last database is the one that the cluster is left with.
func TestAcceptedCallsSurvive(t *testing.T) {
	for _, database := range []string{"postgres", "sqlite"} {
		t.Run(database, func(t *testing.T) {
			s := &scene{T: t, c: framework.Shared(t)}
			s.run("hack/cluster-database", database)
			s.awaitControlPlane()
			tenant := s.tenant(0)
			// Its one pod counts the calls, and depends on no router's lease.
			s.deploy(tenant, "job", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
			pod := s.warm(tenant, "job").pod

			blows := []func(){
				func() { s.kill(s.podsOf("storagesvc")...) },
				func() { s.kill(s.podsOf("router")...) },
				func() {
					leader, _ := s.leader()
					s.kill(leader)
				},
			}
			if database == "postgres" {
				blows = append(blows, func() {
					s.run("hack/cluster-database", "crash")
					s.run("hack/cluster-database", "recover")
				})
			}
			jobs := s.submitThrough(tenant, sized(10_000, 1_000), blows)

			s.awaitControlPlane()
			s.warm(tenant, "job")
			lost, duplicates := s.drain(tenant, jobs.accepted)
			if now := s.warm(tenant, "job").pod; now != pod {
				t.Fatalf("the pod that counted the calls, %s, has given way to %s", pod, now)
			}
			fmt.Printf("\n%s: %d calls accepted, %d refused or cut off, %d lost, %d duplicates\n\n", database, len(jobs.accepted), jobs.refused.Load(), lost, duplicates)
			if lost > 0 {
				t.Errorf("%d accepted calls never reached the function", lost)
			}
		})
	}
}

// kill gives pods no chance to finish. It then deletes them, since the kubelet would restart them later each time.
func (s *scene) kill(pods ...corev1.Pod) {
	for _, pod := range pods {
		s.signal(pod, "KILL")
	}
	for _, pod := range pods {
		framework.Must(s, s.c.Client.Delete(s.Context(), &pod, client.GracePeriodSeconds(0)))
	}
}

// submissions are asynchronous calls, each with a key of its own. One that gets no 202 is not repeated.
type submissions struct {
	router, tenant string
	http           *http.Client
	next, refused  atomic.Int64

	mu       sync.Mutex
	accepted []string
}

// submitThrough has so many calls accepted in stretches, and deals a blow in the middle of each but the last.
func (s *scene) submitThrough(tenant string, calls int, blows []func()) *submissions {
	jobs := &submissions{router: s.c.RouterURLs[0], tenant: tenant, http: &http.Client{
		Timeout: 5 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: submitters},
	}}
	defer jobs.http.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(s.Context(), queuePatience)
	defer cancel()
	stretch := calls / (len(blows) + 1)
	for i, blow := range blows {
		jobs.fill(ctx, i*stretch+stretch/2, nil)
		struck := make(chan struct{})
		var submitting sync.WaitGroup
		submitting.Go(func() { jobs.fill(ctx, (i+1)*stretch, struck) })
		blow()
		close(struck)
		submitting.Wait()
	}
	if jobs.fill(ctx, calls, nil); len(jobs.accepted) < calls {
		s.Fatalf("%d of %d calls were accepted in %s", len(jobs.accepted), calls, queuePatience)
	}
	return jobs
}

// fill submits until so many calls have been accepted in all, and until struck is closed, if there is one.
func (j *submissions) fill(ctx context.Context, calls int, struck <-chan struct{}) {
	done := func() bool {
		select {
		case <-struck:
		default:
			if struck != nil {
				return false
			}
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		return len(j.accepted) >= calls
	}
	var callers sync.WaitGroup
	for range submitters {
		callers.Go(func() {
			for ctx.Err() == nil && !done() {
				if !j.submit(ctx) {
					j.refused.Add(1)
					time.Sleep(submitPause)
				}
			}
		})
	}
	callers.Wait()
}

func (j *submissions) submit(ctx context.Context) bool {
	key := fmt.Sprint(j.next.Add(1))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, j.router+"/job?sleep="+jobTime+"&note="+key, strings.NewReader("x"))
	if err != nil {
		return false
	}
	req.Host = j.tenant + "." + domain
	req.Header.Set(headers.InvokeMode, "async")
	resp, err := j.http.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
	if resp.StatusCode != http.StatusAccepted {
		return false
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.accepted = append(j.accepted, key)
	return true
}

// drain waits until every accepted call has arrived, and none is queued. That outlasts the claims
// of the storage that was killed, whose calls are the duplicates.
func (s *scene) drain(tenant string, accepted []string) (lost, duplicates int) {
	storage, queued := s.podsOf("storagesvc")[0], true
	_ = wait.PollUntilContextTimeout(s.Context(), time.Second, queuePatience, true, func(context.Context) (bool, error) {
		queued = strings.Contains(s.metrics(storage), `lodge_queue_calls{tenant="`+tenant+`"}`)
		lost, duplicates = s.countDeliveries(tenant, accepted)
		return !queued && lost == 0, nil
	})
	if queued {
		s.Errorf("calls are still queued after %s", queuePatience)
	}
	return lost, duplicates
}

func (s *scene) countDeliveries(tenant string, accepted []string) (lost, duplicates int) {
	var notes map[string]struct{ Calls int }
	framework.Must(s, json.Unmarshal([]byte(s.c.Call(s, framework.Request{Tenant: tenant, Path: "/job?notes"}).Body), &notes))
	for _, key := range accepted {
		if calls := notes[key].Calls; calls == 0 {
			lost++
		} else {
			duplicates += calls - 1
		}
	}
	return lost, duplicates
}
