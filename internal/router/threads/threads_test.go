package threads

import "testing"

func TestGovernor(t *testing.T) {
	g := governor{processors: 6, most: 6}
	for _, step := range []struct {
		name    string
		cores   float64
		samples int
		want    int
	}{
		{"a short lull changes nothing", 0, calmSamples - 1, 6},
		{"a router that starts keeps them all", 4, 1, 6},
		{"light work needs one", 0.5, 3 * calmSamples, 1},
		{"which may be fairly busy", 0.75, 100, 1},
		{"but not full", 0.95, 1, 2},
		{"the same work does not bring it back", 0.95, 100, 2},
		{"heavy work gets all at once", 6, 2, 6},
	} {
		for range step.samples {
			g.observe(step.cores)
		}
		if g.processors != step.want {
			t.Errorf("%s: %d processors, want %d", step.name, g.processors, step.want)
		}
	}
}
