package routing

import (
	"container/heap"
	"slices"
)

// index finds routes by host and path. Routes with equal templates share a leaf,
// so a search meets each template once, however many tenants have it.
type index struct {
	// root has a child for each host that a trigger names. Its variable child is for any host.
	root node
}

type node struct {
	literal  map[string]*node
	variable *node
	leaves   []*leaf
}

type leaf struct {
	template *template
	// methods has a heap for each method, and none that is empty.
	methods []claims
}

func stepsOf(r *route) []segment {
	return append([]segment{{text: r.Spec.Host, variable: r.Spec.Host == ""}}, r.template.head...)
}

// add returns the route's claims, which remove needs.
func (x *index) add(r *route) []*claim {
	n := &x.root
	for _, step := range stepsOf(r) {
		n = n.grow(step)
	}
	i := slices.IndexFunc(n.leaves, func(l *leaf) bool { return l.template.key == r.template.key })
	if i < 0 {
		i, n.leaves = len(n.leaves), append(n.leaves, &leaf{template: r.template})
	}
	l := n.leaves[i]

	added := make([]*claim, 0, len(r.methods))
	for _, method := range r.methods {
		c := &claim{route: r, method: method, since: r.since(method), leaf: l}
		if m := l.find(method); m >= 0 {
			heap.Push(&l.methods[m], c)
		} else {
			l.methods = append(l.methods, claims{c})
		}
		added = append(added, c)
	}
	return added
}

func (x *index) remove(added []*claim) {
	for _, c := range added {
		l := c.leaf
		m := l.find(c.method)
		if heap.Remove(&l.methods[m], c.position); len(l.methods[m]) == 0 {
			l.methods = slices.Delete(l.methods, m, m+1)
		}
		if len(l.methods) == 0 {
			x.root.prune(stepsOf(c.route), l)
		}
	}
}

func (l *leaf) find(method string) int {
	return slices.IndexFunc(l.methods, func(h claims) bool { return h[0].method == method })
}

// oldest returns the first of the claims that are equal to c.
func (c *claim) oldest() *claim { return c.leaf.methods[c.leaf.find(c.method)][0] }

func (n *node) grow(step segment) *node {
	if step.variable {
		if n.variable == nil {
			n.variable = &node{}
		}
		return n.variable
	}
	if n.literal == nil {
		n.literal = map[string]*node{}
	}
	if n.literal[step.text] == nil {
		n.literal[step.text] = &node{}
	}
	return n.literal[step.text]
}

// prune removes a leaf and the nodes that led only to it. It reports whether n is now empty.
func (n *node) prune(steps []segment, gone *leaf) bool {
	switch {
	case len(steps) == 0:
		n.leaves = slices.DeleteFunc(n.leaves, func(l *leaf) bool { return l == gone })
	case steps[0].variable:
		if n.variable.prune(steps[1:], gone) {
			n.variable = nil
		}
	default:
		if n.literal[steps[0].text].prune(steps[1:], gone) {
			delete(n.literal, steps[0].text)
		}
	}
	return len(n.leaves) == 0 && len(n.literal) == 0 && n.variable == nil
}

// search is the state of one lookup.
type search struct {
	method string
	order  func(a, b *claim) int
	best   *claim
	// pending have an expression that has not been tried.
	pending []candidate
}

type candidate struct {
	claim *claim
	rest  string
}

// find returns the matching claim that order puts first, or nil. A tenant that cannot afford an
// expression is out of the search: its later claims must not win for that, nor other tenants' lose.
// If no claim is left then, ok is false.
func (x *index) find(e *effort, method, host, path string, order func(a, b *claim) int) (best *claim, ok bool) {
	s := search{method: method, order: order}
	s.walk(x.root.literal[host], path)
	s.walk(x.root.variable, path)

	// Expressions run last and in order, so a route never pays for those that it beats.
	slices.SortFunc(s.pending, func(a, b candidate) int { return order(a.claim, b.claim) })
	var out map[string]bool
	for _, next := range s.pending {
		if !s.beats(next.claim) {
			break
		}
		r := next.claim.route
		if out[r.Namespace] {
			continue
		}
		switch matches, affordable := e.try(r, next.rest); {
		case !affordable:
			out = with(out, r.Namespace, true)
		case matches:
			return next.claim, true
		}
	}
	if out == nil {
		return s.best, true
	}
	if s.best == nil || out[s.best.route.Namespace] {
		return nil, false
	}
	return s.best, true
}

func (s *search) beats(c *claim) bool { return s.best == nil || s.order(c, s.best) < 0 }

func (s *search) walk(n *node, rest string) {
	if n == nil {
		return
	}
	for _, l := range n.leaves {
		m := l.find(s.method)
		if m < 0 {
			continue
		}
		c, end := l.methods[m][0], l.template.end()
		switch {
		case l.template.tail != nil:
			if l.template.fits(rest) {
				s.pending = append(s.pending, candidate{c, rest})
			}
		case end == kindEnd && rest != "", end == kindBelowSlash && rest == "":
		case s.beats(c):
			s.best = c
		}
	}
	if rest == "" {
		return
	}
	first, rest := cutSegment(rest)
	s.walk(n.literal[first], rest)
	if first != "" {
		s.walk(n.variable, rest)
	}
}
