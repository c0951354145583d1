package tenant

import (
	"testing"
	"time"
)

func TestHolderKeepsItsHost(t *testing.T) {
	older, newer := contender{name: "older", created: time.Unix(1, 0)}, contender{name: "newer", created: time.Unix(2, 0)}
	holder := newer
	holder.holds = true
	among := func(all ...contender) func() []contender { return func() []contender { return all } }

	if h := (&holders{}); h.take("h", "newer", among(older, newer)) || !h.take("h", "older", among(older, newer)) {
		t.Error("a free host does not go to the oldest")
	}
	if h := (&holders{}); h.take("h", "older", among(older, holder)) || !h.take("h", "newer", among(older, holder)) {
		t.Error("a new leader moves a host that is held")
	}
	h := &holders{}
	if !h.take("h", "newer", among(newer)) || h.take("h", "older", among(older, newer)) {
		t.Error("a host is given twice before the cache shows the first")
	}
	if !h.take("h", "older", among(older)) || h.take("h", "newer", among(older, holder)) {
		t.Error("a host that was given up goes back for a status that the cache still shows")
	}
	if h.release("h", "older"); len(h.given) > 0 {
		t.Errorf("%v is remembered", h.given)
	}
}
