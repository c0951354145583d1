package storage

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/records"
	"lodge.dev/lodge/internal/storage/service"
)

const maxQuestionBytes = 16 << 10

func (s *server) storeUsage(w http.ResponseWriter, r *http.Request) error {
	var record usage.Record
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, records.MaxBytes)).Decode(&record); err != nil {
		return service.BadRequest("read usage record: %v", err)
	}
	return s.records.Put(r.Context(), record)
}

func (s *server) reportUsage(w http.ResponseWriter, r *http.Request) error {
	if err := s.requireOperator(r); err != nil {
		return err
	}
	values := r.URL.Query()
	query := usage.Query{Tenant: values.Get("tenant")}
	for name, t := range map[string]*time.Time{"since": &query.Since, "until": &query.Until} {
		if text := values.Get(name); text != "" && t.UnmarshalText([]byte(text)) != nil {
			return service.BadRequest("%s must be a time such as 2026-01-31T00:00:00Z, not %.100q", name, text)
		}
	}
	report, err := s.records.Report(r.Context(), query, time.Now())
	if err != nil {
		return err
	}
	return service.WriteJSON(w, report)
}

func (s *server) reportRecent(w http.ResponseWriter, r *http.Request) error {
	if err := s.requireManager(r); err != nil {
		return err
	}
	recent, err := s.records.Recent(r.Context(), time.Now())
	if err != nil {
		return err
	}
	return service.WriteJSON(w, recent)
}

// answerManager serves a question about usage, which is the request's body.
func answerManager[Q, A any](s *server, ask func(context.Context, Q, time.Time) (A, error)) service.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := s.requireManager(r); err != nil {
			return err
		}
		var question Q
		body := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxQuestionBytes))
		body.DisallowUnknownFields()
		if err := body.Decode(&question); err != nil {
			return service.BadRequest("read the query: %v", err)
		}
		answer, err := ask(r.Context(), question, time.Now())
		if err != nil {
			return err
		}
		return service.WriteJSON(w, answer)
	}
}
