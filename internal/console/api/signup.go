package api

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/tenant"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	tenantsPath = manage.Prefix + "/tenants"
	// signUpToken is the name of the token that a sign-up gives.
	signUpToken = "sign-up"
)

// createTenant keeps nothing in memory, and each of its steps can be repeated: storage ties the key
// to one body, the Namespace has the request's mark, and the audit entry and the token follow from those.
func (s *Server) createTenant(ctx context.Context, c *call, in *manage.CreateTenant) (answer manage.SignedUp, err error) {
	c.Detail = strings.TrimSuffix("tenant "+in.Body.Name+", plan "+in.Body.Plan, ", plan ")
	if !s.CreateTenants {
		return answer, needsCreateTenants("create")
	}
	ctx, cancel := context.WithTimeout(ctx, tenantTimeout)
	defer cancel()

	request := tenant.SignUp{Plan: in.Body.Plan, Commit: func(context.Context) error { return nil }}
	if in.IdempotencyKey != "" {
		request.Mark = digestOf(in.IdempotencyKey, in.Body)
		request.Commit = func(ctx context.Context) error {
			return s.Accounts.Claim(ctx, account.Claim{Key: digestOf(in.IdempotencyKey), Request: request.Mark})
		}
	}
	ns, err := s.tenantClient(in.Body.Name).Create(ctx, request)
	if err != nil {
		return answer, err
	}
	if answer, err = s.welcome(ctx, c, ns, in); err == nil {
		return answer, nil
	}
	if p := problem.As(err); p != nil && p.Status == http.StatusConflict {
		return answer, conflict("tenant %q exists, but this request cannot give its token: %s", ns.Name, p.Detail)
	}
	if in.IdempotencyKey == "" {
		// A repeat would be refused, so the caller must not be told to try again.
		return answer, manage.Errorf(http.StatusServiceUnavailable, manage.ReasonUnavailable,
			"tenant %q was created, but its sign-up has not finished: %v; once it is ready, create a token for it", ns.Name, err)
	}
	return answer, unavailable("tenant %q was created, but its sign-up has not finished: %v; repeat the request", ns.Name, err)
}

// welcome takes a new namespace to where its customer can deploy.
func (s *Server) welcome(ctx context.Context, c *call, ns *corev1.Namespace, in *manage.CreateTenant) (answer manage.SignedUp, err error) {
	owner := account.Owner{Tenant: ns.Name, UID: string(ns.UID)}
	// Repeats replace the entry, since its id is the same.
	entry := manage.AuditEntry{
		ID: owner.UID, Time: ns.CreationTimestamp.UTC(), Actor: c.Who.Actor(), Operation: in.Op().ID,
		Path: tenantsPath, Detail: c.Detail, Status: http.StatusCreated,
	}
	if err := s.Accounts.Record(ctx, owner, entry); err != nil {
		return answer, err
	}
	if answer.Tenant, err = s.awaitDeployable(ctx, ns); err != nil {
		return answer, err
	}
	answer.URL, answer.ConsoleURL = answer.Tenant.URL, s.ConsoleURL
	if in.Body.WithoutToken {
		return answer, nil
	}
	order := account.Order{TokenSpec: manage.TokenSpec{Name: signUpToken, Role: manage.Deploy}, CreatedBy: c.Who.Actor()}
	if in.IdempotencyKey != "" {
		order.Seed = digestOf(signUpToken, in.IdempotencyKey)
	}
	issued, err := s.Accounts.Issue(ctx, owner, order)
	answer.Token = issued.Secret
	return answer, err
}

// awaitDeployable waits until a tenant is onboarded, and the API server honours the console's binding in it.
func (s *Server) awaitDeployable(ctx context.Context, ns *corev1.Namespace) (view manage.Tenant, err error) {
	err = cluster.Await(ctx, func(ctx context.Context) error {
		member, known := s.Directory.Lookup(ns.Name)
		report, reported := s.Tenants.Get(ns.Name, ns.Name)
		if !known || member.UID != ns.UID || !reported || status.Ready(report).Status == "" {
			return cluster.Pending("the executor has not picked it up")
		}
		if ready := status.Ready(report); ready.Status != metav1.ConditionTrue {
			return cluster.Pending("%s", cluster.Cause(&ready))
		}
		if err := s.Cluster.List(ctx, &fissionv1.FunctionList{}, client.InNamespace(ns.Name), client.Limit(1)); err != nil {
			return cluster.Pending("the console cannot work in it: %w", err)
		}
		view = s.viewTenant(member, true)
		return nil
	})
	return view, err
}

func digestOf(parts ...any) string {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(fmt.Errorf("a request that came as JSON is none: %w", err))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
