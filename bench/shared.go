package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	// firstCalls is how many tenants of each kind are called, enough for a 95th percentile.
	firstCalls = 21
	dormantFor = 200 * time.Second
	// uptime answers with the age of its process in milliseconds, which tells a spare from a pod that the call had to start.
	uptime = `module.exports = async () => ({ status: 200, body: String(process.uptime() * 1000) })`
)

// dormant is the outcome of calling a random tenant without a pod each second.
type dormant struct {
	Calls     int `json:"calls"`
	Failed    int `json:"failed"`
	FromSpare int `json:"fromSpare"`
	// PodsLeft are the tenants' own and borrowed ones, once the last has had time to idle out.
	PodsLeft int     `json:"podsLeft"`
	Latency  samples `json:"latency"`
}

func (b *bench) sharingPlan() string { return b.run + "-sharing" }

// createPlan makes a plan that goes with the run.
func (b *bench) createPlan(ctx context.Context, name string, spec lodgev1.TenantPlanSpec) error {
	plan := &lodgev1.TenantPlan{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{labelRun: b.run}}, Spec: spec}
	return client.IgnoreAlreadyExists(b.api.Create(ctx, plan))
}

// createNodeTenant makes a tenant whose function "hello" runs on Node, and that keeps no spare of its own.
func (b *bench) createNodeTenant(ctx context.Context, name, plan string) error {
	ns, env, hello := b.newNamespace(name, true), b.environment(name, 0), function(name, "hello", 100, 1, 10)
	if env.Spec.Runtime.Image = b.nodeImage; plan != "" {
		ns.Annotations = map[string]string{lodgev1.AnnotationPlan: plan}
	}
	hello[0].(*fissionv1.Package).Spec.Deployment.Literal = []byte(uptime)
	return b.create(ctx, append([]client.Object{ns, env}, hello...)...)
}

// openPool has a tenant use the shared pool, as on any platform that has customers, and returns that tenant.
func (b *bench) openPool(ctx context.Context) (string, error) {
	tenant := b.unique()
	if err := b.createPlan(ctx, b.sharingPlan(), lodgev1.TenantPlanSpec{SharedSpares: true}); err != nil {
		return "", err
	}
	return tenant, errors.Join(b.createNodeTenant(ctx, tenant, b.sharingPlan()), b.awaitPool(ctx))
}

func (b *bench) awaitPool(ctx context.Context) error {
	return poll(ctx, 200*time.Millisecond, func() (bool, error) {
		var plan lodgev1.TenantPlan
		err := b.api.Get(ctx, client.ObjectKey{Name: b.sharingPlan()}, &plan)
		return slices.ContainsFunc(plan.Status.SharedPools, func(pool lodgev1.SharedPool) bool { return pool.Spares > 0 && pool.Spares == pool.Target }), err
	})
}

// shared times the first call of tenants without a pod, and new tenants' first answers, with shared spares and without.
func (b *bench) shared(ctx context.Context) error {
	resident, err := b.openPool(ctx)
	if err != nil {
		return err
	}
	plain, err := b.yardstickNamespace(ctx)
	if err != nil {
		return err
	}
	made, first, onboarding := []string{resident, plain}, &comparison{}, &comparison{}
	for range firstCalls {
		for _, kind := range []struct {
			plan string
			into *samples
		}{{"", &first.Yardstick}, {b.sharingPlan(), &first.Measured}} {
			tenant := b.unique()
			made = append(made, tenant)
			if err := errors.Join(b.createNodeTenant(ctx, tenant, kind.plan), b.awaitRouted(ctx, pathOf(tenant, "hello"))); err != nil {
				return err
			}
			settle()
			if err := timed(kind.into, func() error { return b.mustAnswer(ctx, http.MethodGet, b.router+pathOf(tenant, "hello"), "") }); err != nil {
				return err
			}
		}
	}
	first.log("first call without a pod, on shared spares")
	log.Printf("  p95 %.1f ms against %.1f ms", first.Measured.quantile(0.95), first.Yardstick.quantile(0.95))
	for range b.repeats {
		if err := b.sampleBarePod(ctx, plain, &onboarding.Yardstick); err != nil {
			return err
		}
		tenant, err := b.sampleSharedOnboarding(ctx, &onboarding.Measured)
		if made = append(made, tenant); err != nil {
			return err
		}
	}
	onboarding.log("new namespace to first 200, on shared spares")
	b.results.SharedFirstCall, b.results.SharedOnboarding = first, onboarding
	return b.remove(ctx, made...)
}

func (b *bench) sampleSharedOnboarding(ctx context.Context, into *samples) (string, error) {
	settle()
	tenant := b.unique()
	return tenant, timed(into, func() error {
		if err := b.createNodeTenant(ctx, tenant, b.sharingPlan()); err != nil {
			return err
		}
		return b.awaitStatus(ctx, http.MethodGet, b.router+pathOf(tenant, "hello"), http.StatusOK)
	})
}

// dormantLoad moves the idle tenants to Node on shared spares, and calls one that has no pod each second.
func (b *bench) dormantLoad(ctx context.Context, tenants int) error {
	if _, err := b.openPool(ctx); err != nil {
		return err
	}
	if err := errors.Join(each(ctx, tenants, func(i int) error { return b.moveToNode(ctx, b.idleTenant(i)) }), b.awaitQuiet(ctx)); err != nil {
		return err
	}
	var (
		result  dormant
		mu      sync.Mutex
		running sync.WaitGroup
	)
	// No tenant is called twice, so no call finds a warm pod.
	order, ticks := rand.New(rand.NewPCG(3, 4)).Perm(tenants), time.Tick(time.Second)
	for _, i := range order[:min(tenants, int(dormantFor/time.Second))] {
		<-ticks
		running.Go(func() {
			got := b.call(b.idleTenant(i), "hello")
			age, err := strconv.ParseFloat(got.body, 64)
			mu.Lock()
			defer mu.Unlock()
			result.Calls++
			result.Latency.add(got.took)
			if got.status != http.StatusOK || err != nil {
				result.Failed++
			} else if age > got.took.Seconds()*1000 {
				result.FromSpare++
			}
		})
	}
	running.Wait()
	err := b.awaitQuiet(ctx)
	time.Sleep(20 * time.Second) // twice the functions' idle timeout
	if err == nil {
		result.PodsLeft, err = b.countPods(ctx)
	}
	b.results.Dormant = &result
	log.Printf("dormant tenants: %d of %d calls from a spare, %d failed, p50 %.1f ms, p99 %.1f ms; %d pods are left",
		result.FromSpare, result.Calls, result.Failed, result.Latency.median(), result.Latency.quantile(0.99), result.PodsLeft)
	return err
}

func (b *bench) moveToNode(ctx context.Context, tenant string) error {
	merge := func(obj client.Object, format string, args ...any) error {
		return b.api.Patch(ctx, obj, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...)))
	}
	pkg := function(tenant, "hello", 0, 0, 0)[0].(*fissionv1.Package)
	before := pkg.DeepCopy()
	pkg.Spec.Deployment.Literal = []byte(uptime)
	return errors.Join(
		merge(b.newNamespace(tenant, true), `{"metadata":{"annotations":{%q:%q}}}`, lodgev1.AnnotationPlan, b.sharingPlan()),
		merge(b.environment(tenant, 0), `{"spec":{"runtime":{"image":%q}}}`, b.nodeImage),
		b.api.Patch(ctx, pkg, client.MergeFrom(before)),
	)
}
