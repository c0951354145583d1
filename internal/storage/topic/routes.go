package topic

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/storage/service"
)

const maxJSONBytes = 4 << 20

// tenantHandler answers for the tenant that the router has settled on.
type tenantHandler func(http.ResponseWriter, *http.Request, membership.Tenant) error

// Routes are served on the mesh port.
func (s *Service) Routes() map[string]service.Handler {
	const topics, outbox = delivery.TenantPrefix + delivery.TopicsPath, delivery.TenantPrefix + delivery.OutboxPath
	own := func(handler tenantHandler) service.Handler { return s.serve(s.env.TenantOf, handler) }
	return map[string]service.Handler{
		"GET " + topics:                 own(s.getTopics),
		"POST " + topics + "/{topic}":   own(s.postEvent),
		"GET " + topics + "/{topic}":    own(s.getEvents),
		"DELETE " + topics + "/{topic}": own(s.deleteTopic),

		"POST " + outbox:             own(s.postClaim),
		"POST " + outbox + "/settle": own(s.postSettlements),

		"PUT " + delivery.TenantPrefix + delivery.SubscriptionsPath: own(s.putSubscriptions),
		"GET /v1" + delivery.SubscriptionsPath:                      s.getReports,

		"POST " + delivery.TopicPrefix + "/publish": s.serve(s.tenantInScope, s.postEvent),
		"GET " + delivery.TopicPrefix + "/peek":     s.serve(s.tenantInScope, s.getEvents),
	}
}

func (s *Service) serve(tenantOf func(*http.Request) (membership.Tenant, error), handler tenantHandler) service.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		tenant, err := tenantOf(r)
		if err != nil {
			return err
		}
		return handler(w, r, tenant)
	}
}

// tenantInScope is for Fission's paths, on which only the operator's ?namespace= counts.
func (s *Service) tenantInScope(r *http.Request) (membership.Tenant, error) {
	scope, namespace := r.Header.Get(delivery.HeaderScope), r.URL.Query().Get("namespace")
	switch {
	case scope == "":
		return membership.Tenant{}, problem.New(http.StatusForbidden, lodgev1.ReasonStorageDenied, "the request is made for no tenant")
	case scope != delivery.ScopeAll:
		return s.env.Tenant(scope, r.Header.Get(delivery.HeaderTenantUID))
	case namespace == "":
		return membership.Tenant{}, service.BadRequest("namespace is required of a caller who is not a tenant")
	}
	tenant, ok := s.env.Lookup(namespace)
	if !ok {
		return tenant, problem.New(http.StatusNotFound, lodgev1.ReasonNotATenant, "the namespace %.80q is not a tenant", namespace)
	}
	return tenant, nil
}

func topicOf(r *http.Request) string { return cmp.Or(r.PathValue("topic"), r.URL.Query().Get("topic")) }

func builtInTopicOf(r *http.Request) (string, error) {
	if kind := r.URL.Query().Get("mqtype"); kind != "" && kind != delivery.BuiltIn {
		return "", service.BadRequest("Lodge keeps only built-in topics; ask the broker for its own")
	}
	if err := delivery.CheckTopicName(topicOf(r)); err != nil {
		return "", service.BadRequest("%v", err)
	}
	return topicOf(r), nil
}

func (s *Service) postEvent(w http.ResponseWriter, r *http.Request, tenant membership.Tenant) error {
	if tenant.Suspended {
		return suspended()
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, delivery.MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.New(http.StatusRequestEntityTooLarge, lodgev1.ReasonLimitExceeded, "an event has at most %d KiB", delivery.MaxBodyBytes>>10)
	} else if err != nil {
		return service.BadRequest("the event did not arrive whole")
	}
	query := r.URL.Query()
	seq, err := s.publish(r.Context(), tenant, delivery.Event{
		Type: cmp.Or(query.Get("mqtype"), delivery.BuiltIn), Topic: topicOf(r), Secret: query.Get("secret"),
		ContentType: r.Header.Get("Content-Type"), Body: body,
	})
	if err != nil {
		return err
	}
	return service.WriteJSON(w, delivery.Published{Published: true, Seq: seq})
}

func number(r *http.Request, name string, unset int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return unset, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 {
		return 0, service.BadRequest("%s must be a whole number above 0, not %.80q", name, text)
	}
	return n, nil
}

func readJSON(w http.ResponseWriter, r *http.Request, into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxJSONBytes))
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return service.BadRequest("the body is not the JSON that this route takes: %v", err)
	}
	return nil
}

func suspended() error {
	return problem.New(http.StatusForbidden, lodgev1.ReasonSuspended, "the tenant is suspended")
}
