package routing

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// modelRoute is a trigger as the documentation describes it, with no index and no status.
type modelRoute struct {
	spec  fissionv1.HTTPTriggerSpec
	path  *regexp.Regexp
	since map[string]int
}

func modelOf(text string, old *modelRoute, now int) *modelRoute {
	m := &modelRoute{spec: specOf(text), since: map[string]int{}}
	expression := strings.NewReplacer("{v}", "[^/]+", "{w}", "[^/]+", "{n:", "", "{r:", "", "}", "").Replace(m.spec.RelativeURL + m.spec.Prefix)
	if m.spec.Prefix != "" {
		expression += "(/.*)?"
	}
	m.path = regexp.MustCompile("^" + expression + "$")
	for _, method := range m.spec.Methods {
		m.since[method] = now
		if old != nil && old.spec.Host == m.spec.Host && old.path.String() == m.path.String() && old.since[method] > 0 {
			m.since[method] = old.since[method]
		}
	}
	return m
}

// After any history, the tenant with the oldest matching route wins, and a table built afresh in any order agrees.
func TestAnyHistory(t *testing.T) {
	tenants := []string{"a", "b", "c"}
	var requests []string
	for _, start := range []string{"GET h.test", "GET i.test", "POST h.test"} {
		for _, path := range []string{"/x", "/y", "/x/x", "/x/1", "/y/1", "/x/1/x", "/x/x/y", "/y/y/1"} {
			requests = append(requests, start+path)
		}
	}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		w, model := newWorld(t, tenants...), map[string]*modelRoute{}
		for step := 1; step <= 40; step++ {
			namespace, name := pick(random, tenants...), pick(random, "1", "2", "3")
			key := namespace + "/" + name
			if random.IntN(5) == 0 {
				w.RemoveTrigger(namespace, name)
				delete(model, key)
				continue
			}
			spec := pick(random, "GET ", "POST ", "GET,POST ") + pick(random, "", "", "h.test") + pick(random, "/x", "/y") +
				pick(random, "", "*", "/x", "/x*", "/{v}", "/{v}*", "/{v}/x", "/{v}/{w}", "/{n:[0-9]+}", "/{n:[0-9]+}*", "/{r:.*}")
			w.apply(key, spec)
			w.record(key)
			model[key] = modelOf(spec, model[key], step)
		}

		fresh, keys := newWorld(t, "c", "b", "a"), slices.Sorted(maps.Keys(model))
		random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		for _, key := range keys {
			fresh.SetTrigger(w.Trigger(key[:1], key[2:]))
		}
		for _, request := range requests {
			asked, want, oldest := specOf(request), "", 1<<30
			for key, m := range model {
				since := m.since[asked.Methods[0]]
				onHost := m.spec.Host == "" || m.spec.Host == asked.Host
				if since > 0 && since < oldest && onHost && m.path.MatchString(asked.RelativeURL) {
					want, oldest = key[:1], since
				}
			}
			got := w.served(request)
			tenant, _, served := strings.Cut(got, "/")
			wrongTenant := served && tenant != want
			if served != (want != "") || wrongTenant {
				t.Fatalf("seed %d: %s goes to %s, want tenant %q", seed, request, got, want)
			}
			if again := fresh.served(request); again != got {
				t.Fatalf("seed %d: %s goes to %s, but to %s in a fresh table", seed, request, got, again)
			}
		}

		for _, name := range tenants {
			w.RemoveTenant(name)
		}
		if root := w.shared.root; len(root.literal) > 0 || root.variable != nil {
			t.Fatalf("seed %d: the shared index is not empty after every tenant has left", seed)
		}
	}
}

func TestRouteLimitAfterAnyHistory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	w, limit := newWorld(t), 3
	// All are made in one second. Present has them in the order of their arrival.
	var present []string
	recorded := map[string]bool{}
	without := func(name string) []string {
		return slices.DeleteFunc(present, func(other string) bool { return other == name })
	}
	for range 2000 {
		switch name := fmt.Sprint(random.IntN(8)); random.IntN(5) {
		case 0:
			limit = random.IntN(6)
		case 1, 2:
			w.RemoveTrigger("a", name)
			present, recorded[name] = without(name), false
		default:
			w.tenant("a", func(a *membership.Tenant) { a.Plan.Routes = limit })
			w.apply("a/"+name, "/"+name)
			if !recorded[name] {
				present = append(without(name), name)
			}
			if random.IntN(2) == 0 {
				w.record("a/" + name)
				recorded[name] = true
			}
		}
		w.tenant("a", func(a *membership.Tenant) { a.Plan.Routes = limit })
		for i, name := range present {
			if served := w.served("/"+name) == "a/"+name; served != (i < limit) {
				t.Fatalf("route %d of %v under a limit of %d: served is %t", i, present, limit, served)
			}
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("/a/{id:[0-9]+}/{rest:.*}", false, "/a/1/b%2Fc")
	f.Add("/a/{b}", true, "/a/%2e/v2%2Fspecialize")
	f.Add("/{a:^$}{b:(?P<n>x)|y}.z/", true, "/y.z/|%7c%0d")
	f.Fuzz(checkAnyInput)
}

func TestRandomInput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	join := func(parts ...string) string {
		text := "/"
		for range random.IntN(6) {
			text += pick(random, parts...)
		}
		return text
	}
	for range 3000 {
		template := join("/", "/", "a", ".", "{", "}", "{a}", "{b:.*}", "{c:^$}", "{d:^}", "{e:(a)|}", "{f:[^/]*}", "{g:a/}", "é")
		target := join("/", "/", "a", ".", "%2F", "%2e", "%25", "%0d", "|", "\\", "#", "é", "%ff", "v2", "specialize")
		checkAnyInput(t, template, random.IntN(2) == 0, target)
	}
}

func checkAnyInput(t *testing.T, template string, prefix bool, target string) {
	w := newWorld(t, "a")
	w.apply("a/t", "/", func(tr *fissionv1.HTTPTrigger) {
		if tr.Spec.RelativeURL = template; prefix {
			tr.Spec.Prefix = template
		}
	})
	w.verdict("a/t")
	u, err := url.ParseRequestURI(target)
	if err != nil {
		return
	}
	path, p := ParsePath(u)
	if p != nil {
		return
	}
	path, _ = path.Clean()
	if _, changed := pathOf(t, path.Escaped()).Clean(); changed {
		t.Fatalf("the redirect to %q redirects again", path.Escaped())
	}
	found, p := w.Match(Request{Method: http.MethodGet, Host: "a.fn.test", Path: path})
	if p != nil {
		return
	}
	sent := pathOf(t, found.Path.Escaped())
	altered := found.Path.decoded != "" && sent.decoded != found.Path.decoded
	if sent.IsControl() || altered {
		t.Fatalf("the function gets %q for %q", sent.decoded, found.Path.decoded)
	}
	for _, param := range found.Params {
		if strings.ContainsAny(param.Header+param.Value, "\r\n\x00") {
			t.Fatalf("%q is not fit for a header", param)
		}
	}
}
