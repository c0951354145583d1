package connector

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/broker"
)

const (
	maxAssignmentBytes = 8 << 20
	longestWait        = 20 * time.Second
)

func (c *connector) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+broker.HealthPath, func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("PUT "+broker.AssignmentPath, c.putAssignment)
	return mux
}

func (c *connector) putAssignment(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+c.token)) != 1 {
		problem.New(http.StatusUnauthorized, lodgev1.ReasonUnauthenticated, "only the executor may assign work").Write(w)
		return
	}
	after, err := strconv.ParseInt(r.URL.Query().Get("after"), 10, 64)
	if err != nil && r.URL.Query().Has("after") {
		problem.New(http.StatusBadRequest, lodgev1.ReasonInvalidRequest, "after must be a report's serial").Write(w)
		return
	}
	var assignment broker.Assignment
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxAssignmentBytes)).Decode(&assignment); err != nil {
		problem.New(http.StatusBadRequest, lodgev1.ReasonInvalidRequest, "read the assignment: %v", err).Write(w)
		return
	}
	c.assign(assignment)

	ctx, cancel := context.WithTimeout(r.Context(), longestWait)
	defer cancel()
	c.board.await(ctx, after)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(c.report()) // fails only when the executor has gone
}
