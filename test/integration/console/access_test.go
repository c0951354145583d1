package console_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

const (
	// accessName is that of each of the victim's objects, and accessAbsent, which is as long, that of none.
	accessName, accessAbsent = "victim", "absent"
	// accessSecret is in the victim's code, variable, secret, queued call and event.
	accessSecret = "c4n4ry"
)

// accessVictim is a tenant that has something under every name that a path can take.
type accessVictim struct {
	*framework.Cluster
	in     manage.InTenant
	owner  manage.Client
	target accessTarget
}

func newAccessVictim(t *testing.T, c *framework.Cluster) accessVictim {
	host := framework.Unique(accessName) + ".test"
	tenant := c.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationHosts] = host })
	v := accessVictim{Cluster: c, in: manage.InTenant{Tenant: tenant}, owner: c.API(t, tenant, manage.Deploy)}
	v.target = accessTarget{"": accessName, "tenant": tenant, "host": host, "version": accessName + "-v1"}
	fn := manage.InFunction{Tenant: tenant, Function: accessName}

	c.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(tenant, accessName), StringData: map[string]string{"key": accessSecret}},
		&fissionv1.TimeTrigger{ObjectMeta: framework.Meta(tenant, accessName), Spec: fissionv1.TimeTriggerSpec{
			Cron: "0 0 29 2 *", FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: accessName},
		}})
	c.Deploy(t, tenant, accessName, "#!/bin/sh\n# "+accessSecret+"\necho hello")
	c.AwaitBody(t, tenant, "/"+accessName, "hello")
	tokensCall(t, v.owner, manage.SetVariable{InFunction: fn, Name: accessName, Body: manage.VariableSpec{Value: accessSecret}})
	tokensCall(t, v.owner, manage.CreateToken{InTenant: v.in, Body: manage.TokenSpec{Name: accessName}})
	tokensCall(t, v.owner, manage.CreateKey{InFunction: fn, Body: manage.KeySpec{Name: accessName}})
	tokensCall(t, v.owner, manage.PublishEvent{InTopic: manage.InTopic{Tenant: tenant, Topic: accessName}, Body: manage.EventSpec{Body: []byte(accessSecret)}})
	var queued struct{ InvocationID string }
	accepted := tokensCall(t, v.owner, manage.Invoke{InFunction: fn, Body: manage.Invocation{Async: true, Body: []byte(accessSecret)}})
	framework.Must(t, json.Unmarshal(accepted.Body, &queued))
	v.target["id"] = queued.InvocationID
	return v
}

// absent is a target in the same tenant, with names of the same shapes that nothing has.
func (v accessVictim) absent() accessTarget {
	absent := accessTarget{}
	for parameter, value := range v.target {
		absent[parameter] = strings.Replace(value, accessName, accessAbsent, 1)
	}
	id, last := v.target["id"], "2"
	if strings.HasSuffix(id, last) {
		last = "3"
	}
	return absent.with("tenant", v.in.Tenant).with("id", id[:len(id)-1]+last)
}

// state has all that a request could change. Every change that is let in is in the audit log.
func (v accessVictim) state(t *testing.T) map[string]any {
	state := map[string]any{}
	for _, list := range []client.ObjectList{
		&fissionv1.FunctionList{}, &fissionv1.HTTPTriggerList{}, &fissionv1.TimeTriggerList{}, &fissionv1.EnvironmentList{}, &corev1.SecretList{},
	} {
		framework.Must(t, v.Client.List(t.Context(), list, client.InNamespace(v.in.Tenant)))
		framework.Must(t, meta.EachListItem(list, func(item runtime.Object) error {
			obj := item.(client.Object)
			key := fmt.Sprintf("%T %s", obj, obj.GetName())
			state[key] = fmt.Sprint(obj.GetUID(), obj.GetGeneration(), obj.GetDeletionTimestamp())
			if secret, ok := obj.(*corev1.Secret); ok {
				state[key] = secret.ResourceVersion
			}
			return nil
		}))
	}
	state["namespace"] = framework.Await(t, v.Cluster, &corev1.Namespace{ObjectMeta: framework.Meta("", v.in.Tenant)}, nil).ObjectMeta
	for _, token := range tokensCall(t, v.owner, manage.ListTokens{InTenant: v.in}).Items {
		state["token "+token.Name] = token.CreatedAt
	}
	state["audit"] = tokensCall(t, v.owner, manage.ListAudit{InTenant: v.in}).Items
	return state
}

// endedTokens returns two that had the role deploy in the victim.
func (v accessVictim) endedTokens(t *testing.T) (revoked, expired string) {
	revoked = tokensCall(t, v.owner, manage.CreateToken{InTenant: v.in, Body: manage.TokenSpec{Name: "revoked"}}).Secret
	tokensCall(t, manage.Client{URL: v.ConsoleURL(), Token: revoked}, manage.RevokeToken{InTenant: v.in, Name: "revoked"})
	framework.Eventually(t, func() error {
		issued, err := manage.Call(t.Context(), v.owner, manage.CreateToken{InTenant: v.in, Body: manage.TokenSpec{Name: "expired", ExpiresAt: time.Now().Add(time.Second)}})
		expired = issued.Secret
		return err
	})
	tokensAwaitEnd(t, v.ConsoleURL(), revoked, expired)
	return revoked, expired
}

func TestNoOperationLeaks(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	v := newAccessVictim(t, c)
	neighbour := c.Tenant(t)
	foreign, viewer := c.Token(t, neighbour, manage.Deploy), c.Token(t, v.in.Tenant, manage.View)
	revoked, expired := v.endedTokens(t)
	notATenant := c.Namespace(t)
	before := v.state(t)

	names := []accessTarget{v.target, v.absent()}
	strangeTenants := []accessTarget{v.target.with("tenant", "no-such-tenant"), v.target.with("tenant", notATenant), v.target.with("tenant", framework.LodgeNamespace)}
	everywhere := slices.Concat(names, strangeTenants)

	for _, op := range accessOperations(t, c) {
		t.Run(op.ID, func(t *testing.T) {
			send := func(token string, target accessTarget) framework.Response {
				return accessComparable(c.Call(t, op.request(c, token, target)))
			}
			refusedAlike := func(who, token string, status int, targets []accessTarget) {
				t.Helper()
				first := send(token, targets[0])
				if first.Status != status || first.Header.Get("Content-Type") != problem.ContentType {
					t.Errorf("%s got %v, want a refusal with %d", who, first, status)
				}
				for _, target := range targets[1:] {
					if diff := cmp.Diff(first, send(token, target)); diff != "" {
						t.Errorf("%s can tell %v from %v:\n%s", who, targets[0], target, diff)
					}
				}
			}
			refusedAlike("no token", "", http.StatusUnauthorized, everywhere)
			refusedAlike("a revoked token", revoked, http.StatusUnauthorized, everywhere)
			refusedAlike("an expired token", expired, http.StatusUnauthorized, everywhere)

			switch {
			case op.Role == manage.Operator:
				refusedAlike("a view token", viewer, http.StatusForbidden, everywhere)
				refusedAlike("the owner's token", v.owner.Token, http.StatusForbidden, everywhere)
				refusedAlike("another tenant's token", foreign, http.StatusForbidden, everywhere)
				return
			case !op.inTenant():
				if answer := send(foreign, v.target); op.Method != http.MethodGet || answer.Status != http.StatusOK || strings.Contains(answer.Body, v.in.Tenant) {
					t.Errorf("an operation that is neither a tenant's nor the operator's answers %s with %v", op.Method, answer)
				}
				return
			case op.Role == manage.Deploy:
				refusedAlike("a view token", viewer, http.StatusForbidden, names)
			case op.Role != manage.View, op.Method != http.MethodGet:
				t.Fatalf("%s needs only the role %q", op.Method, op.Role)
			default:
				if answer := send(viewer, v.target); answer.Status != http.StatusOK || accessTells(answer) {
					t.Errorf("a view token got %v, want 200 and no secret", answer)
				}
			}
			refusedAlike("a view token", viewer, http.StatusNotFound, strangeTenants)
			refusedAlike("another tenant's token", foreign, http.StatusNotFound, everywhere)

			if op.Method == http.MethodGet {
				if answer := send(v.owner.Token, v.target); answer.Status != http.StatusOK {
					t.Errorf("the victim lacks what this reads, so nothing is proved: %v", answer)
				}
			}
			// The victim's names must mean nothing in the neighbour's own tenant. A PUT would create them there.
			if len(op.names()) > 0 && op.Method != http.MethodPut {
				known, unknown := send(foreign, v.target.with("tenant", neighbour)), send(foreign, v.absent().with("tenant", neighbour))
				for _, name := range op.names() {
					unknown.Body = strings.ReplaceAll(unknown.Body, v.absent().value(name), v.target.value(name))
				}
				refusedUnalike := known.Status >= http.StatusBadRequest && known.Body != unknown.Body
				if known.Status != unknown.Status || refusedUnalike || accessTells(known) {
					t.Errorf("in its own tenant, the neighbour got %v for the victim's names and %v for others", known, unknown)
				}
			}
		})
	}

	if diff := cmp.Diff(before, v.state(t)); diff != "" {
		t.Errorf("the victim has changed (-before +after):\n%s", diff)
	}
	operators, err := manage.All(t.Context(), c.API(t, "", manage.Operator), &manage.ListOperatorTokens{})
	framework.Must(t, err)
	if slices.ContainsFunc(operators, func(token manage.Token) bool { return token.Name == accessName }) {
		t.Error("an operator's token was made")
	}
	if err := c.Client.Get(t.Context(), client.ObjectKey{Name: accessName}, &corev1.Namespace{}); !apierrors.IsNotFound(err) {
		t.Errorf("a tenant was made, or: %v", err)
	}
}

// accessTells reports whether an answer has the victim's secret, as it is or in base64.
func accessTells(answer framework.Response) bool {
	return strings.Contains(answer.Body, accessSecret) || strings.Contains(answer.Body, "YzRuNHJ5")
}

func TestEveryChangeIsAudited(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, operator := c.Tenant(t), c.API(t, "", manage.Operator)
	tokensAwaitTenant(t, operator, tenant)
	for _, op := range accessOperations(t, c) {
		// These are questions, or traffic such as a route takes. Whoever adds one says so here.
		changes := op.Method != http.MethodGet && !slices.Contains([]string{"invoke", "streamInvoke", "prepareDeploy", "previewDeploy", "publishEvent"}, op.ID)
		if changes != op.Audited {
			t.Errorf("%s: audited is %t", op.ID, op.Audited)
		}
		if !op.Audited {
			continue
		}
		// The unknown parameter stops it after it has been let in, so that it harms no other test.
		r := op.request(c, operator.Token, accessTarget{"": accessAbsent, "tenant": tenant})
		want := manage.AuditEntry{Operation: op.ID, Path: r.Path, Status: http.StatusUnprocessableEntity}
		r.Path += "?unknown=1"
		want.ID = c.Call(t, r).Header.Get(problem.HeaderRequestID)
		framework.Eventually(t, func() error {
			var log manage.Page[manage.AuditEntry]
			if op.inTenant() {
				log = tokensCall(t, operator, manage.ListAudit{InTenant: manage.InTenant{Tenant: tenant}})
			} else {
				log = tokensCall(t, operator, manage.ListOperatorAudit{})
			}
			for _, got := range log.Items {
				byOperator := strings.HasPrefix(got.Actor, "operator")
				if got.Time, got.Actor = (time.Time{}), ""; got == want && byOperator {
					return nil
				}
			}
			return errors.New(op.ID + " is not in the log")
		})
	}
}

func TestEveryListIsPaged(t *testing.T) {
	t.Parallel()
	for _, op := range accessOperations(t, framework.Shared(t)) {
		answer := op.resolve(op.Responses["200"].Content["application/json"].Schema)
		fields := slices.Sorted(maps.Keys(answer.Properties))
		isList := strings.HasPrefix(op.ID, "list") || slices.Contains(fields, "items") || answer.Type != nil && answer.Type != "object"
		var paging int
		for _, parameter := range op.Parameters {
			pages := parameter.Name == "limit" || parameter.Name == "page"
			if parameter.In == "query" && pages {
				paging++
			}
		}
		paged := paging == 2 && slices.Contains(fields, "items") && slices.Contains(fields, "next")
		if isList && !paged {
			t.Errorf("%s is a list, but takes %v and returns %v", op.ID, op.Parameters, fields)
		}
	}
}
