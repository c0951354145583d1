package logs

import (
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/manage"
)

// The kinds of a [manage.LogReport].
const (
	kindLoss      = "dropped"
	kindBuild     = "build"
	kindIncident  = "incident"
	kindStatus    = "status"
	kindNoPod     = "no-pod"
	kindNoHistory = "no-history"
	kindUnseen    = "unseen"
	kindTrouble   = "trouble"
)

// Encode returns an event as the management API sends it. Of a fault it keeps only what Lodge has worded for the tenant.
func Encode(event Event) manage.LogEvent {
	notice := func(report manage.LogReport, format string, args ...any) manage.LogEvent {
		return manage.LogEvent{Notice: fmt.Sprintf(format, args...), Report: &report}
	}
	switch e := event.(type) {
	case Line:
		return manage.LogEvent{Line: &e.Line, Previous: e.Previous}
	case Loss:
		return notice(manage.LogReport{Kind: kindLoss, Time: e.Until, Text: e.Cause, Count: e.Count},
			"%d of this tenant's lines were dropped, up to %s: %s", e.Count, e.Until.UTC().Format(time.RFC3339), e.Cause)
	case BuildFailed:
		return notice(manage.LogReport{Kind: kindBuild, Text: e.Log}, "%s", strings.TrimSpace("The last build failed.\n"+e.Log))
	case Incident:
		return notice(manage.LogReport{Kind: kindIncident, Time: e.Time.Time, Pod: e.Pod, Reason: e.Reason, Text: e.Message}, "%s: %s", e.Reason, e.Message)
	case NotReady:
		return notice(manage.LogReport{Kind: kindStatus, Reason: e.Condition.Reason, Text: e.Condition.Message}, "%s", cluster.Cause(&e.Condition))
	case NoPod:
		return notice(manage.LogReport{Kind: kindNoPod, Text: e.Function}, "Function %s is not running now. A call starts it.", e.Function)
	case NoHistory:
		return notice(manage.LogReport{Kind: kindNoHistory, Text: public(e.Err), Retrying: e.Retrying}, "Past lines cannot be read: %s", public(e.Err))
	case Unseen:
		return notice(manage.LogReport{Kind: kindUnseen, Text: e.Function}, "The output of %s cannot be read while past lines cannot.", e.Function)
	case Trouble:
		return notice(manage.LogReport{Kind: kindTrouble, Text: public(e.Err), Retrying: e.Retrying}, "%s", public(e.Err))
	default:
		return manage.LogEvent{}
	}
}

func public(err error) string {
	if p := problem.As(err); p != nil {
		return p.Error()
	}
	return "a part of the platform does not answer"
}

// Decode undoes [Encode]. What a newer console has added becomes a [Trouble] with its notice.
func Decode(event manage.LogEvent) Event {
	if event.Line != nil {
		return Line{Line: *event.Line, Previous: event.Previous}
	}
	var r manage.LogReport
	if event.Report != nil {
		r = *event.Report
	}
	switch r.Kind {
	case kindLoss:
		return Loss{Count: r.Count, Until: r.Time, Cause: r.Text}
	case kindBuild:
		return BuildFailed{r.Text}
	case kindIncident:
		return Incident{Time: metav1.NewTime(r.Time), Pod: r.Pod, Reason: r.Reason, Message: r.Text}
	case kindStatus:
		return NotReady{metav1.Condition{Reason: r.Reason, Message: r.Text}}
	case kindNoPod:
		return NoPod{r.Text}
	case kindNoHistory:
		return NoHistory{Err: errors.New(r.Text), Retrying: r.Retrying}
	case kindUnseen:
		return Unseen{r.Text}
	default:
		return Trouble{Err: errors.New(event.Notice), Retrying: r.Retrying}
	}
}
