package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/protocol/usage"
)

// filledCaches has informers that never run, and hold the objects that it was given.
type filledCaches struct {
	cache.Informers
	objects []client.Object
}

func (f filledCaches) GetInformer(_ context.Context, kind client.Object, _ ...cache.InformerGetOption) (cache.Informer, error) {
	informer := toolscache.NewSharedIndexInformer(&toolscache.ListWatch{}, kind, 0, nil)
	for _, obj := range f.objects {
		if reflect.TypeOf(obj) == reflect.TypeOf(kind) {
			if err := informer.GetStore().Add(obj); err != nil {
				return nil, err
			}
		}
	}
	return informer, nil
}

// fleetOf has tenants t-0000 and so on. Of every ten, number 1 has a broken function, 2 is
// suspended, 3 is near its limit on functions, and 4 and 5 are on the plan paid and have been called.
func fleetOf(t testing.TB, size int) *Server {
	caches := filledCaches{objects: []client.Object{&lodgev1.TenantPlan{ObjectMeta: metav1.ObjectMeta{Name: "paid"}}}}
	recent := map[types.UID]usage.Counts{}
	for i := range size {
		name := fmt.Sprintf("t-%04d", i)
		ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name: name, UID: types.UID("uid-" + name), Labels: map[string]string{fissionv1.LabelNamespaceManaged: "true"}, Annotations: map[string]string{},
		}}
		report := &lodgev1.Tenant{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name}}
		report.Status.Hosts, report.Status.Summary.Functions = []string{name + ".example", fmt.Sprintf("shop%d.example", i)}, 799
		status.SetReady(report, lodgev1.ReasonOnboarded, "")
		switch i % 10 {
		case 1:
			report.Status.Summary.BrokenFunctions = 1
		case 2:
			ns.Annotations[lodgev1.Suspended] = "true"
		case 3:
			report.Status.Summary.Functions = 800
		case 4, 5:
			ns.Annotations[lodgev1.AnnotationPlan], report.Status.Plan = "paid", "paid"
			recent[ns.UID] = usage.Counts{Calls: int64(i)}
		}
		caches.objects = append(caches.objects, ns, report)
	}
	s := &Server{recent: &recentCalls{
		read: func(context.Context) (map[types.UID]usage.Counts, error) { return recent, nil }, log: slog.New(slog.DiscardHandler),
	}}
	var errs [2]error
	s.Directory, errs[0] = membership.NewDirectory(t.Context(), caches, "fission", membership.Rules{DefaultPlan: "default"})
	s.Tenants, errs[1] = kube.NewView(t.Context(), caches, &lodgev1.Tenant{})
	if err := errors.Join(errs[:]...); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestListTenants(t *testing.T) {
	s := fleetOf(t, 16)
	for name, tt := range map[string]struct {
		in   manage.ListTenants
		want string
	}{
		"by name":                    {manage.ListTenants{Search: " T-001"}, "t-0010 t-0011 t-0012 t-0013 t-0014 t-0015"},
		"by host":                    {manage.ListTenants{Search: "shop7."}, "t-0007"},
		"nobody":                     {manage.ListTenants{Search: "%"}, ""},
		"by plan":                    {manage.ListTenants{Plan: "paid"}, "t-0004 t-0005 t-0014 t-0015"},
		"on the built-in limits":     {manage.ListTenants{Plan: "default", Search: "t-001"}, "t-0010 t-0011 t-0012 t-0013"},
		"broken":                     {manage.ListTenants{Show: showBroken}, "t-0001 t-0011"},
		"suspended":                  {manage.ListTenants{Show: showSuspended}, "t-0002 t-0012"},
		"four fifths are near":       {manage.ListTenants{Show: showNearLimit}, "t-0003 t-0013"},
		"the busiest come first":     {manage.ListTenants{Show: showBusy}, "t-0015 t-0014 t-0005 t-0004"},
		"filters narrow one another": {manage.ListTenants{Show: showBusy, Search: "t-000"}, "t-0005 t-0004"},
	} {
		t.Run(name, func(t *testing.T) {
			var names []string
			tt.in.Limit = 3
			for range 10 {
				page, err := s.listTenants(t.Context(), nil, &tt.in)
				if err != nil {
					t.Fatal(err)
				}
				for _, tenant := range page.Items {
					names = append(names, tenant.Name)
				}
				if tt.in.Page = page.Next; page.Next == "" {
					break
				}
			}
			if got := strings.Join(names, " "); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestListTenantsWithoutUsage(t *testing.T) {
	s := fleetOf(t, 1)
	s.recent.read = func(context.Context) (map[types.UID]usage.Counts, error) { return nil, errors.New("away") }
	in := manage.ListTenants{Paging: manage.Paging{Limit: 10}}
	if page, err := s.listTenants(t.Context(), nil, &in); err != nil || !page.Items[0].RecentUnknown {
		t.Errorf("got %+v, %v; want a tenant whose calls are not known", page, err)
	}
	in.Show = showBusy
	if page, err := s.listTenants(t.Context(), nil, &in); err == nil {
		t.Errorf("the busy are %+v, which cannot be known", page)
	}
}

func BenchmarkListTenants(b *testing.B) {
	s := fleetOf(b, 5000)
	for name, in := range map[string]manage.ListTenants{
		"all": {}, "search": {Search: "shop49"}, "plan": {Plan: "paid"}, "broken": {Show: showBroken}, "busy": {Show: showBusy},
	} {
		b.Run(name, func(b *testing.B) {
			in.Limit = 100
			b.ReportAllocs()
			for b.Loop() {
				if page, err := s.listTenants(b.Context(), nil, &in); err != nil || len(page.Items) != in.Limit {
					b.Fatal(len(page.Items), err)
				}
			}
		})
	}
}

func TestTenantState(t *testing.T) {
	const insides = "lodge-executor may not"
	onPlan := func(plan lodgev1.Limits) membership.Tenant {
		stored := &lodgev1.TenantPlan{ObjectMeta: metav1.ObjectMeta{Name: "free"}, Spec: lodgev1.TenantPlanSpec{Limits: plan}}
		return membership.Tenant{Member: membership.Member{PlanName: "free"}, Plan: membership.PlanOf(stored)}
	}
	report := func(plan string, ready metav1.ConditionStatus, reason, planReason string) *lodgev1.Tenant {
		report := &lodgev1.Tenant{Status: lodgev1.TenantStatus{Plan: plan}}
		status.Set(report, lodgev1.ConditionReady, ready, reason, insides)
		if planReason != "" {
			status.Set(report, lodgev1.ConditionPlanApplied, metav1.ConditionFalse, planReason, insides)
		}
		return report
	}
	free, mistyped, builtIn := onPlan(lodgev1.Limits{}), onPlan(lodgev1.Limits{}), onPlan(lodgev1.Limits{})
	mistyped.PlanName, builtIn.Plan.Name = "fre", ""
	for name, tt := range map[string]struct {
		member             membership.Tenant
		report             *lodgev1.Tenant
		operator, customer manage.Health
	}{
		"ready":            {free, report("free", "True", lodgev1.ReasonOnboarded, ""), manage.Ready, manage.Ready},
		"not reported":     {free, &lodgev1.Tenant{}, manage.Pending, manage.Pending},
		"just resumed":     {free, report("free", "False", lodgev1.ReasonSuspended, ""), manage.Pending, manage.Pending},
		"just moved":       {free, report("paid", "True", lodgev1.ReasonOnboarded, ""), manage.Pending, manage.Pending},
		"not onboarded":    {free, report("free", "False", lodgev1.ReasonMissingRight, ""), manage.Broken, manage.Broken},
		"allowed no pod":   {onPlan(lodgev1.Limits{Pods: new(int32(0))}), report("free", "True", lodgev1.ReasonOnboarded, ""), manage.Broken, manage.Broken},
		"a mistyped plan":  {mistyped, report("free", "True", lodgev1.ReasonOnboarded, lodgev1.ReasonPlanNotFound), manage.Broken, manage.Ready},
		"a refused plan":   {free, report("free", "True", lodgev1.ReasonOnboarded, lodgev1.ReasonPlanInvalid), manage.Broken, manage.Ready},
		"no plan but ours": {builtIn, report("", "True", lodgev1.ReasonOnboarded, lodgev1.ReasonPlanNotFound), manage.Ready, manage.Ready},
	} {
		t.Run(name, func(t *testing.T) {
			operator, customer := tenantState(tt.member, tt.report, "free", true), tenantState(tt.member, tt.report, "free", false)
			if operator.Health != tt.operator || customer.Health != tt.customer || strings.Contains(customer.Message, insides) {
				t.Errorf("the operator sees %+v and the customer %+v; want %s and %s", operator, customer, tt.operator, tt.customer)
			}
		})
	}
}

func TestComponents(t *testing.T) {
	away, whole := errors.New("away"), lease.Health{Leader: true, Routers: 2}
	for name, tt := range map[string]struct {
		found    findings
		notReady map[string]manage.Health
	}{
		"all well":     {findings{gateway: whole}, map[string]manage.Health{}},
		"no router":    {findings{gatewayErr: away}, map[string]manage.Health{"routers": manage.Broken, "executor": manage.Pending}},
		"half of them": {findings{gateway: lease.Health{Leader: true, Routers: 1}}, map[string]manage.Health{"routers": manage.Broken}},
		"no leader":    {findings{}, map[string]manage.Health{"executor": manage.Broken, "routers": manage.Pending}},
		"no storage":   {findings{gateway: whole, storageErr: away}, map[string]manage.Health{"storage": manage.Broken, "database": manage.Pending}},
		"no database": {
			findings{gateway: whole, database: stock.Database{Problem: &problem.Problem{Reason: lodgev1.ReasonDatabaseAway}}},
			map[string]manage.Health{"database": manage.Broken},
		},
		"no API server": {findings{gateway: whole, clusterErr: away}, map[string]manage.Health{"kubernetes": manage.Broken, "console": manage.Pending}},
	} {
		t.Run(name, func(t *testing.T) {
			got := map[string]manage.Health{}
			for _, component := range tt.found.components(2) {
				if component.State.Health != manage.Ready {
					got[component.Name] = component.State.Health
				}
			}
			if diff := cmp.Diff(tt.notReady, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
