package courier

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/protocol/manage"
)

// The types of a [manage.DeployEvent].
const (
	typeWarning   = "warning"
	typeApplied   = "applied"
	typeKept      = "kept"
	typeSecuring  = "securing"
	typeRestored  = "restored"
	typeBuilding  = "building"
	typeWaiting   = "waiting"
	typeLoading   = "loading"
	typePathTaken = "pathTaken"
	typeChange    = "change"
	typeOutcome   = "outcome"
)

// NewsOf returns an event as it is sent. Those about packing and uploading are not, since the caller has seen its own.
func NewsOf(function string, event deploy.Event) (news manage.DeployEvent, sent bool) {
	switch e := event.(type) {
	case deploy.Warning:
		news = manage.DeployEvent{Type: typeWarning, Message: e.Text}
	case deploy.Applied:
		news = manage.DeployEvent{Type: typeApplied, Kind: e.Kind, Name: e.Name, Outcome: string(e.Outcome)}
	case deploy.Kept:
		news = manage.DeployEvent{Type: typeKept, Kind: e.Kind, Name: e.Name, Message: e.Why}
	case deploy.Securing:
		news.Type = typeSecuring
	case deploy.Restored:
		news.Type = typeRestored
	case deploy.Building:
		news = manage.DeployEvent{Type: typeBuilding, Reason: e.Condition.Reason, Message: e.Condition.Message}
	case deploy.Waiting:
		news = manage.DeployEvent{Type: typeWaiting, Reason: e.Condition.Reason, Message: e.Condition.Message}
	case deploy.Loading:
		news.Type = typeLoading
	case deploy.PathTaken:
		news = manage.DeployEvent{Type: typePathTaken, Message: e.Message}
	}
	news.Function = function
	return news, news.Type != ""
}

// eventOf returns nil for news that is no event.
func eventOf(news manage.DeployEvent) deploy.Event {
	condition := metav1.Condition{Reason: news.Reason, Message: news.Message}
	return map[string]deploy.Event{
		typeWarning:   deploy.Warning{Text: news.Message},
		typeApplied:   appliedOf(news),
		typeKept:      deploy.Kept{Kind: news.Kind, Name: news.Name, Why: news.Message},
		typeSecuring:  deploy.Securing{},
		typeRestored:  deploy.Restored{Name: news.Function},
		typeBuilding:  deploy.Building{Condition: condition},
		typeWaiting:   deploy.Waiting{Condition: condition},
		typeLoading:   deploy.Loading{},
		typePathTaken: deploy.PathTaken{Message: news.Message},
	}[news.Type]
}

func appliedOf(news manage.DeployEvent) deploy.Applied {
	return deploy.Applied{Kind: news.Kind, Name: news.Name, Outcome: deploy.Outcome(news.Outcome)}
}

// NewsOfChange returns what a preview says of one object. The manifest may be nil.
func NewsOfChange(change deploy.Applied, manifest map[string]any) manage.DeployEvent {
	return manage.DeployEvent{Type: typeChange, Kind: change.Kind, Name: change.Name, Outcome: string(change.Outcome), Manifest: manifest}
}

// NewsOfOutcome returns what has become of a function, as it is sent.
func NewsOfOutcome(o project.Outcome) manage.DeployEvent {
	return manage.DeployEvent{Type: typeOutcome, Function: o.Name, Result: &manage.DeployOutcome{
		State: string(o.State), URLs: o.URLs, Version: o.Version, Seconds: o.Took.Seconds(), Serves: o.Serves, Unknown: o.Unknown,
	}}
}

func outcomeOf(function string, o *manage.DeployOutcome) project.Outcome {
	return project.Outcome{
		Result: deploy.Result{Name: function, URLs: o.URLs, Version: o.Version, Took: time.Duration(o.Seconds * float64(time.Second))},
		State:  project.State(o.State), Serves: o.Serves, Unknown: o.Unknown,
	}
}
