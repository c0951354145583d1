package sample

import (
	"math"
	"math/rand/v2"
	"time"

	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	deadCall = "9f2c41d7a6b84e0c9d135b7e2a60c8f4"
	origin   = "https://acme.fn.example.com"
	day      = 24 * time.Hour
	code     = `export default async function checkout(request) {
  const cart = await request.json();
  const total = cart.items.reduce((sum, item) => sum + item.price, 0);
  console.log("checkout of", cart.items.length, "items");
  return Response.json({ total });
}
`
)

func ago(span time.Duration) time.Time { return time.Now().Add(-span) }

func items[T any](all ...T) manage.Page[T] { return manage.Page[T]{Items: all} }

func ready() manage.State { return manage.State{Health: manage.Ready} }

func (c *Console) answerCustomer() {
	function := func(name, runtime string) manage.Function {
		return manage.Function{
			Name: name, State: ready(), Runtime: runtime, Version: name + "-v12", Pods: 2, Memory: "256Mi", URLs: []string{origin + "/" + name}, CreatedAt: ago(40 * day),
		}
	}
	report := manage.Function{Name: "nightly-report", State: ready(), Runtime: "python", Schedules: []string{"0 3 * * *"}}
	answer(c, manage.GetTenant{}, manage.Tenant{Name: "acme", State: ready(), Plan: "pro", URL: origin, Hosts: []string{"api.example.com"}, Functions: 5, CreatedAt: ago(90 * day)})
	answer(c, manage.GetFunction{}, function("checkout", "node"))
	answer(c, manage.ListFunctions{}, items(function("checkout", "node"), report, function("search", "go"), function("thumbnails", "python"), function("webhooks", "node")))
	answer(c, manage.GetTraffic{}, traffic())
	diagnosis := manage.Diagnosis{}
	if c.mood == Attacking {
		diagnosis.Checks = []manage.Check{{Link: "Function", Name: "search", Verdict: "fault", Reason: "SecretMissing", Detail: "a secret is missing", Remedy: "store it"}}
	}
	answer(c, manage.Diagnose{}, diagnosis)
	source := manage.Source{Filename: "checkout.js", Text: code}
	answer(c, manage.GetSource{}, source)
	answer(c, manage.ListStarters{}, items(
		manage.Starter{Name: "node", Title: "Node.js", Runtime: "node", Source: source},
		manage.Starter{Name: "python", Title: "Python", Runtime: "python", Source: manage.Source{Filename: "hello.py"}},
		manage.Starter{Name: "go", Title: "Go", Runtime: "go", Source: manage.Source{Filename: "hello.go"}},
	))
	answer(c, manage.ListReleases{}, items(
		manage.Release{Number: 12, Name: "checkout-v12", Published: ago(2 * time.Hour), Code: "4be1c09a77d2f3e5", Changed: []string{"code"}, Serving: true},
		manage.Release{Number: 11, Name: "checkout-v11", Published: ago(3 * day), Code: "91ac55e0b3f7d218", Changed: []string{"variables"}, Aliases: []string{"stable"}, Description: "Round totals"},
	))
	answer(c, manage.GetVersioning{}, manage.Versioning{})
	answer(c, manage.ListVariables{}, items(manage.Variable{Name: "CURRENCY"}, manage.Variable{Name: "DATABASE_URL", Secret: "database", Key: "url"}))
	answer(c, manage.ListSecrets{}, items(
		manage.Secret{Name: "database", Keys: []string{"url", "password"}, UsedBy: []string{"checkout", "search"}, Created: ago(30 * day)},
		manage.Secret{Name: "mail", Keys: []string{"API_KEY"}, Created: ago(5 * day)},
	))
	answer(c, manage.ListRoutes{}, items(manage.Route{Name: "checkout", RouteSpec: manage.RouteSpec{Path: "/checkout", Methods: []string{"GET", "POST"}}, URL: origin + "/checkout", State: ready()}))
	answer(c, manage.ListSchedules{}, items(manage.Schedule{Name: "nightly", ScheduleSpec: manage.ScheduleSpec{Cron: "0 3 * * *", Method: "POST", Mode: "async"}, State: ready()}))
	answer(c, manage.Invoke{}, manage.Answer{Status: 200, Headers: map[string][]string{"Content-Type": {"application/json"}}, Body: []byte(`{"total":42}`), DurationMS: 12.4})
	answer(c, manage.ListLogs{}, logLines())
	c.answerCalls()
	c.answerAccount()
}

func (c *Console) answerCalls() {
	dead := delivery.Call{
		ID: deadCall, Function: "webhooks", State: delivery.Dead, Reason: "RetriesExhausted", Message: "the function answered 500", RequestID: "b6c3d2fh",
		Attempts: 3, MaxAttempts: 3, Accepted: ago(time.Hour), Ended: ago(50 * time.Minute),
		Request: &delivery.Request{Method: "POST", Path: "/webhooks", Body: []byte(`{"order":1042}`)}, Result: &delivery.Result{StatusCode: 500, Body: []byte("no such order")},
	}
	answer(c, manage.GetQueue{}, delivery.Summary{Results: 1280, Dead: 1})
	answer(c, manage.GetCall{}, dead)
	answer(c, manage.ListCalls{}, items(dead, delivery.Call{
		ID: "31d07be5c2a94f68b0e4d9a1c7f35e82", Function: "thumbnails", State: delivery.Succeeded, Attempts: 1, MaxAttempts: 3, Accepted: ago(2 * time.Hour),
	}))
}

func (c *Console) answerAccount() {
	answer(c, manage.ListDomains{}, items(
		manage.Domain{Host: "api.example.com", Granted: true, State: ready(), URL: "https://api.example.com"},
		manage.Domain{Host: "shop.example.com", State: manage.State{Health: manage.Pending, Message: "the TXT record has not been found yet"}, Records: []manage.DNSRecord{
			{Type: "TXT", Name: "_lodge.shop.example.com", Value: "lodge-verify=5f1d0c7be2a94368b0e4d9a1c7f35e82", Purpose: "proves that it is yours"},
			{Type: "CNAME", Name: "shop.example.com", Value: "acme.fn.example.com", Purpose: "brings its traffic here"},
		}},
	))
	tokens := items(
		manage.Token{Name: "ci", Role: manage.Deploy, CreatedAt: ago(20 * day), CreatedBy: "person:dev@example.com", LastUsedAt: ago(2 * time.Hour), ExpiresAt: ago(-70 * day)},
		manage.Token{Name: "dashboard", Role: manage.View, CreatedAt: ago(3 * day)},
	)
	changes := items(
		manage.AuditEntry{Time: ago(2 * time.Hour), Actor: "token:ci", Operation: "deployCode", Path: "/api/v1/tenants/acme/functions/checkout/code", Detail: "checkout-v12", Status: 200},
		manage.AuditEntry{Time: ago(day), Actor: "person:dev@example.com", Operation: "addDomain", Path: "/api/v1/tenants/acme/domains", Status: 409},
	)
	answer(c, manage.ListTokens{}, tokens)
	answer(c, manage.ListOperatorTokens{}, tokens)
	answer(c, manage.CreateToken{}, manage.IssuedToken{Token: tokens.Items[0], Secret: "lodge_sample0token0that0opens0nothing0at0all"})
	answer(c, manage.ListAudit{}, changes)
	answer(c, manage.ListOperatorAudit{}, changes)
	answer(c, manage.GetLimits{}, manage.Limits{Plan: "pro", Limits: limits(true)})
	answer(c, manage.GetUsage{}, usage())
}

func (c *Console) answerOperator() {
	tenant := func(name, plan string, state manage.State, calls int64) manage.Tenant {
		return manage.Tenant{Name: name, Plan: plan, State: state, Functions: len(name), RecentCalls: calls, RecentErrors: calls / 900, CreatedAt: ago(time.Duration(len(name)) * day)}
	}
	tenants := items(
		tenant("acme", "pro", ready(), 18240), tenant("bakery", "free", ready(), 12),
		tenant("cartography", "pro", manage.State{Health: manage.Broken}, 0),
		tenant("drumline", "free", manage.State{Health: manage.Suspended, Message: "The invoice is overdue"}, 0),
	)
	tenants.Items[1].NearLimits, tenants.Next = []string{"functions"}, "more"
	tenants.Items[2].BrokenFunctions, tenants.Items[2].FirstBroken = 1, &manage.Fault{Function: "tiles", Reason: "BuildFailed"}
	answer(c, manage.ListTenants{}, tenants)
	answer(c, manage.GetPlatform{}, manage.Platform{
		Version: "0.9.0", Fleet: manage.Fleet{Tenants: 5012, Broken: 3, Busy: 214, NearLimit: 18, Suspended: 7},
		Components: []manage.Component{{Name: "Routers", State: ready()}, {Name: "Executor", State: ready()}, {Name: "Storage", State: ready()}},
	})
	answer(c, manage.ListPlans{}, items(
		manage.Plan{Name: "free", Default: true, State: ready(), Tenants: 4620, Egress: "Internet", SharedSpares: true, Limits: limits(false), Pools: []manage.Pool{
			{Runtime: "node", Ready: 8, Wanted: 8}, {Runtime: "python", Ready: 5, Wanted: 8, Message: "three are starting"},
		}},
		manage.Plan{Name: "pro", State: ready(), Tenants: 392, Egress: "Internet", Limits: limits(false)},
	))
	answer(c, manage.ListRuntimes{}, items(manage.Runtime{Name: "node", Image: "lodge/node-env:0.9.0", Builder: "lodge/node-builder:0.9.0"}, manage.Runtime{Name: "binary", Image: "lodge/binary-env:0.9.0"}))
	answer(c, manage.GetFleetUsage{}, usage())
}

func limits(used bool) []manage.Limit {
	all := []manage.Limit{
		{Title: "Functions", Allowed: new(int64(50)), Used: new(int64(5))},
		{Title: "Domains", Allowed: new(int64(2)), Used: new(int64(2))},
		{Title: "Stored code", Unit: "bytes", Allowed: new(int64(1 << 30)), Used: new(int64(870 << 20))},
		{Title: "Longest call", Unit: "seconds", Allowed: new(int64(300))},
		{Title: "Logs kept for", Unit: "hours", Allowed: new(int64(72))},
		{Title: "Calls a second"},
	}
	for i := range all {
		if !used {
			all[i].Used = nil
		}
	}
	return all
}

func traffic() manage.Traffic {
	const steps, step = 48, 30 * time.Minute
	random := rand.New(rand.NewPCG(1, 2))
	all := manage.Traffic{StepSeconds: int(step.Seconds()), Points: make([]manage.Point, steps)}
	for f, name := range []string{"checkout", "search", "thumbnails", "webhooks"} {
		series := manage.Series{Function: name}
		for i := range steps {
			wave := 1.3 + math.Sin(float64(i-14+2*f)/7.6) + 0.4*random.Float64()
			point := manage.Point{Time: ago((steps - time.Duration(i)) * step).Truncate(step), Calls: int64(wave * 2600 / float64(1+f*f))}
			if name == "webhooks" {
				point.Errors = int64(2.2*random.Float64() + 26*math.Exp(-math.Abs(float64(i-33))/1.5))
			}
			series.Points = append(series.Points, point)
			sum := &all.Points[i]
			sum.Time, sum.Calls, sum.Errors, sum.LatencyMS = point.Time, sum.Calls+point.Calls, sum.Errors+point.Errors, 18+5*wave+float64(point.Errors)/2
		}
		all.Functions = append(all.Functions, series)
	}
	return all
}

func usage() (rows manage.Page[manage.UsageRow]) {
	year, month, _ := time.Now().UTC().Date()
	for i, name := range []string{"checkout", "nightly-report", "search", "thumbnails", "webhooks", ""} {
		calls := int64(180_000 + 61_337*(i*i%5))
		rows.Items = append(rows.Items, manage.UsageRow{
			Day: time.Date(year, month, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), Plan: "pro", Function: name,
			Used: manage.Used{Calls: calls, Errors: calls / 2000, ColdStarts: calls / 900, BusySeconds: float64(calls) / 40, GiBSeconds: float64(calls) / 9, BytesIn: calls * 700, BytesOut: calls * 4100},
		})
	}
	return rows
}

func logLines() (lines manage.Page[journal.Line]) {
	for i := range 6 {
		at, request := ago(time.Duration(60-7*i)*time.Second), "b6c3d2f"+string(rune('a'+i))
		printed := journal.Line{Time: at, Kind: journal.Output, Function: "checkout", RequestID: request, Text: "checkout of 3 items"}
		call := journal.Line{Time: at, Kind: journal.Call, Function: "checkout", RequestID: request, Text: "POST /checkout", Status: 200, DurationMS: 14.2, Cold: i == 0}
		if i == 4 {
			printed.Text, call.Status = "\x1b[31mTypeError\x1b[0m: cart.items is undefined\n    at checkout (checkout.js:3:22)", 500
		}
		lines.Items = append(lines.Items, printed, call)
	}
	lines.Next = "older"
	return lines
}
