package remote

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"lodge.dev/lodge/internal/client/calls"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
)

// The types of this file have the methods of their namesakes, which work with a kubeconfig.

// Tenant is the API for one tenant.
type Tenant struct {
	manage.Client
	manage.InTenant
}

// Function returns the part of a request that names one of its functions.
func (t Tenant) Function(name string) manage.InFunction {
	return manage.InFunction{Tenant: t.Tenant, Function: name}
}

func everything() manage.Paging { return manage.Paging{Limit: manage.MaxPageItems} }

// Functions describes each.
func (t Tenant) Functions(ctx context.Context) ([]manage.Function, error) {
	return manage.All(ctx, t.Client, &manage.ListFunctions{InTenant: t.InTenant, Paging: everything()})
}

// Calls are a tenant's asynchronous calls.
type Calls Tenant

// Page returns at most limit calls after those that gave token.
func (c Calls) Page(ctx context.Context, f calls.Filter, limit int, token string) (delivery.Page, error) {
	page, err := manage.Call(ctx, c.Client, manage.ListCalls{
		InTenant: c.InTenant, Function: f.Function, State: string(f.State), Paging: manage.Paging{Limit: min(limit, manage.MaxPageItems), Page: token},
	})
	return delivery.Page{Calls: page.Items, NextToken: page.Next}, err
}

// Get returns a call with its request and its result.
func (c Calls) Get(ctx context.Context, id string) (delivery.Call, error) {
	return manage.Call(ctx, c.Client, manage.GetCall{InTenant: c.InTenant, ID: id})
}

// Cancel keeps a call from being tried any more.
func (c Calls) Cancel(ctx context.Context, id string) (delivery.Call, error) {
	return manage.Call(ctx, c.Client, manage.CancelCall{InTenant: c.InTenant, ID: id})
}

// Redrive queues a dead letter again.
func (c Calls) Redrive(ctx context.Context, id string) (delivery.Call, error) {
	return manage.Call(ctx, c.Client, manage.RedriveCall{InTenant: c.InTenant, ID: id})
}

// Topics are a tenant's.
type Topics Tenant

func (t Topics) topic(name string) manage.InTopic {
	return manage.InTopic{Tenant: t.Tenant, Topic: name}
}

// List returns the built-in topics that have an event or a trigger.
func (t Topics) List(ctx context.Context) ([]delivery.Topic, error) {
	return manage.All(ctx, t.Client, &manage.ListTopics{InTenant: t.InTenant, Paging: everything()})
}

// Publish returns once the event is committed.
func (t Topics) Publish(ctx context.Context, event delivery.Event) (delivery.Published, error) {
	if err := event.CheckSize(); err != nil {
		return delivery.Published{}, err
	}
	return manage.Call(ctx, t.Client, manage.PublishEvent{InTopic: t.topic(event.Topic), Body: manage.EventSpec{
		Body: event.Body, ContentType: event.ContentType, Broker: event.Type, Secret: event.Secret,
	}})
}

// Peek returns the newest events that a topic keeps, or the newest before a number that is not 0.
func (t Topics) Peek(ctx context.Context, topic string, limit int, before int64) (delivery.Peek, error) {
	// A request leaves a zero out, which would then pass for the default.
	if limit == 0 {
		return delivery.Peek{}, errors.New("the limit must be 1 or more")
	}
	return manage.Call(ctx, t.Client, manage.PeekTopic{InTopic: t.topic(topic), Count: limit, Before: before})
}

// Purge deletes a topic's events, and counts them.
func (t Topics) Purge(ctx context.Context, topic string) (int64, error) {
	purged, err := manage.Call(ctx, t.Client, manage.PurgeTopic{InTopic: t.topic(topic)})
	return purged.Count, err
}

// Secrets are a tenant's.
type Secrets Tenant

// Set stores values in a secret, beside its other keys.
func (s Secrets) Set(ctx context.Context, name string, values map[string][]byte) (manage.Written, error) {
	return manage.Call(ctx, s.Client, manage.SetSecret{InTenant: s.InTenant, Name: name, Body: manage.SecretSpec{Binary: values}})
}

// List describes each.
func (s Secrets) List(ctx context.Context) ([]manage.Secret, error) {
	return manage.All(ctx, s.Client, &manage.ListSecrets{InTenant: s.InTenant, Paging: everything()})
}

// Delete removes a secret, or one key of it, and returns the functions that used it.
func (s Secrets) Delete(ctx context.Context, name, key string, force bool) (usedBy []string, err error) {
	deleted, err := manage.Call(ctx, s.Client, manage.DeleteSecret{InTenant: s.InTenant, Name: name, Key: key, Force: force})
	return deleted.UsedBy, err
}

// Keys are the API keys of one function, or of one of its routes.
type Keys struct {
	manage.Client
	manage.InFunction
	Route string
}

// List returns the keys, and the paths that need none.
func (k Keys) List(ctx context.Context) (manage.Keys, error) {
	return manage.Call(ctx, k.Client, manage.GetKeys{InFunction: k.InFunction, Route: k.Route})
}

// Create adds a key to each route.
func (k Keys) Create(ctx context.Context, name string) (manage.IssuedKey, error) {
	return manage.Call(ctx, k.Client, manage.CreateKey{InFunction: k.InFunction, Body: manage.KeySpec{Name: name, Route: k.Route}})
}

// Revoke takes a key off each route.
func (k Keys) Revoke(ctx context.Context, name string, mayOpen bool) (manage.Key, error) {
	return manage.Call(ctx, k.Client, manage.RevokeKey{InFunction: k.InFunction, Name: name, Route: k.Route, Open: mayOpen})
}

// Releases are those of one function.
type Releases struct {
	manage.Client
	manage.InFunction
}

// List describes them, newest first.
func (r Releases) List(ctx context.Context) ([]manage.Release, error) {
	return manage.All(ctx, r.Client, &manage.ListReleases{InFunction: r.InFunction, Paging: everything()})
}

// Versioning says what keeps the function from having releases.
func (r Releases) Versioning(ctx context.Context) (manage.Versioning, error) {
	return manage.Call(ctx, r.Client, manage.GetVersioning{InFunction: r.InFunction})
}

// Get returns the release that a user means by 3, v3, its full name or nothing.
func (r Releases) Get(ctx context.Context, version string) (manage.Release, error) {
	return manage.Call(ctx, r.Client, manage.GetRelease{InFunction: r.InFunction, Version: cmp.Or(version, manage.PreviousRelease)})
}

// putBackTime is what the console may need, after a rollback's timeout, to put the function back and say so.
const putBackTime = time.Minute

// Rollback returns to a release, or changes nothing if that does not serve within timeout.
func (r Releases) Rollback(ctx context.Context, version string, timeout time.Duration) (manage.RolledBack, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout+putBackTime)
	defer cancel()
	return manage.Call(ctx, r.Client, manage.Rollback{InFunction: r.InFunction, Body: manage.RollbackSpec{
		Version: version, TimeoutSeconds: int(max(math.Ceil(timeout.Seconds()), 1)),
	}})
}
