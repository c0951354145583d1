package build

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestTurns(t *testing.T) {
	// A step is +name to enter, =name to hold, or -name to leave. A name starts with its tenant.
	for name, tt := range map[string]struct {
		capacity, limit int
		steps, want     string
	}{
		"a tenant's limit":            {9, 2, "+a1 +a2 +a3 +b1 +a3 -a1", "a1 a2 b1 a3"},
		"fewest running goes first":   {2, 9, "+a1 +a2 +a3 +a4 +b1 +b2 -a1 -a2 -b1", "a1 a2 b1 a3 b2"},
		"turns go round":              {1, 9, "+a1 +a2 +a3 +b1 +b2 +c1 -a1 -a2 -b1 -c1 -a3", "a1 a2 b1 c1 a3 b2"},
		"leaving the line":            {1, 9, "+a1 +a2 +a3 -a2 -a1", "a1 a3"},
		"adopted builds count":        {9, 1, "=a1 =a2 =a2 +a3 -a1 +b1 -a2", "b1 a3"},
		"a stranger leaves no credit": {1, 9, "+a1 -x1 -x1 +b1", "a1"},
	} {
		t.Run(name, func(t *testing.T) {
			var turns []string
			g := newTurns(tt.capacity)
			g.wake = func(key client.ObjectKey) { turns = append(turns, key.Name) }
			keyOf := func(step string) client.ObjectKey { return client.ObjectKey{Namespace: step[1:2], Name: step[1:]} }
			for step := range strings.FieldsSeq(tt.steps) {
				switch step[0] {
				case '+':
					g.enter(keyOf(step), tt.limit)
				case '=':
					g.hold(keyOf(step))
				default:
					g.leave(keyOf(step))
				}
			}
			if got := strings.Join(turns, " "); got != tt.want {
				t.Errorf("turns went to %s, want %s", got, tt.want)
			}
			for step := range strings.FieldsSeq(tt.steps) {
				g.leave(keyOf(step))
			}
			if got := fmt.Sprint(g.running, len(g.admitted), len(g.lines)); got != "0 0 0" {
				t.Errorf("left over: %s", got)
			}
		})
	}
}
