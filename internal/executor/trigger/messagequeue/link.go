package messagequeue

import (
	"context"
	"net/http"
	"reflect"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/broker"
)

const (
	// pollTimeout is longer than a connector holds a request back.
	pollTimeout = 30 * time.Second
	// pollPause bounds what a connector can cost the executor, however fast it answers or refuses.
	pollPause = 250 * time.Millisecond
	// A connector may take startPatience to listen, and fail to answer for hiccup later, before that is a fault.
	startPatience = 20 * time.Second
	hiccup        = 3 * time.Second

	maxReportBytes = 4 << 20
)

// link gives one assignment to one pod, over and over, and keeps its last answer.
type link struct {
	pod  types.UID
	work broker.Assignment
	stop context.CancelFunc

	mu     sync.Mutex
	report *broker.Report
	// failing is since when requests have failed, the last with err.
	failing time.Time
	err     error
}

// dial replaces last, which may be nil. It calls changed after each request.
func dial(ctx context.Context, last *link, pod types.UID, address, token string, work broker.Assignment, changed func()) *link {
	l := &link{pod: pod, work: work}
	if last != nil {
		last.stop()
		last.mu.Lock()
		if last.pod == pod {
			l.failing, l.err = last.failing, last.err
		}
		last.mu.Unlock()
	}
	ctx, l.stop = context.WithCancel(ctx)
	go l.run(ctx, address, token, changed)
	return l
}

func (l *link) run(ctx context.Context, address, token string, changed func()) {
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	connector := peer{url: "http://" + address, limit: maxReportBytes, http: &http.Client{
		Transport: transport, Timeout: pollTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for query := ""; ; {
		report := &broker.Report{}
		err := connector.exchange(ctx, http.MethodPut, broker.AssignmentPath+query, http.Header{"Authorization": {"Bearer " + token}}, l.work, report)
		if query = ""; err == nil {
			query = "?after=" + strconv.FormatInt(report.Serial, 10)
		}
		if ctx.Err() != nil {
			return
		}
		l.note(report, err)
		changed()
		select {
		case <-time.After(pollPause):
		case <-ctx.Done():
			return
		}
	}
}

func (l *link) note(report *broker.Report, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch l.err = err; {
	case err == nil:
		l.report, l.failing = report, time.Time{}
	case l.failing.IsZero():
		l.failing = time.Now()
	}
}

func (l *link) carries(pod *corev1.Pod, work broker.Assignment) bool {
	return l.pod == pod.UID && reflect.DeepEqual(l.work, work)
}

func (l *link) silence() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		return 0
	}
	return time.Since(l.failing)
}

// heard returns the last answer, or why there is none. Both are nil until the first request has ended.
func (l *link) heard() (*broker.Report, *problem.Problem) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch silence := time.Since(l.failing); {
	case l.err == nil:
		return l.report, nil
	case l.report != nil && silence < hiccup:
		return l.report, nil
	case l.report == nil && silence < startPatience:
		return nil, connecting("the tenant's connector is starting")
	default:
		return nil, problem.New(http.StatusServiceUnavailable, lodgev1.ReasonPodSilent, "the tenant's connector does not answer: %v", withoutURL(l.err))
	}
}
