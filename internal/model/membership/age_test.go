package membership

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func unreported(name, version string) *fissionv1.Function {
	return &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version, CreationTimestamp: metav1.Unix(5, 0)}}
}

func reported(name, version string, arrival int64) *fissionv1.Function {
	fn := unreported(name, version)
	fn.Status.ObservedGeneration, fn.Status.Arrival = 1, arrival
	return fn
}

func TestSameSecond(t *testing.T) {
	earlier := reported("zz", "90", 90)
	earlier.CreationTimestamp = metav1.Unix(4, 0)
	for name, tt := range map[string]struct{ stays, other *fissionv1.Function }{
		"neither has a status yet":       {unreported("zz", "9"), unreported("aa", "10")},
		"the first has one":              {reported("zz", "12", 9), unreported("aa", "10")},
		"the newcomer has one first":     {unreported("zz", "9"), reported("aa", "11", 10)},
		"the first was edited since":     {reported("zz", "99", 9), reported("aa", "11", 10)},
		"the first predates the record":  {reported("zz", "99", 0), unreported("aa", "10")},
		"an upgrade keeps the old order": {reported("aa", "99", 0), reported("zz", "9", 0)},
		"an earlier second counts first": {earlier, reported("aa", "11", 10)},
	} {
		t.Run(name, func(t *testing.T) {
			both := []*fissionv1.Function{tt.other, tt.stays}
			if !WithinLimit(tt.stays, both, 1) || WithinLimit(tt.other, both, 1) {
				t.Errorf("%s does not have the one place", tt.stays.Name)
			}
		})
	}
}

func TestOvertakers(t *testing.T) {
	first, second, last := reported("a", "50", 8), reported("b", "11", 10), unreported("c", "13")
	for name, tt := range map[string]struct {
		after *fissionv1.Function
		want  []*fissionv1.Function
	}{
		"its first status":  {reported("zz", "12", 9), nil},
		"an edit before it": {unreported("zz", "12"), []*fissionv1.Function{second}},
	} {
		siblings := func(string) []*fissionv1.Function { return []*fissionv1.Function{first, second, last, tt.after} }
		if got := Overtakers(unreported("zz", "9"), tt.after, siblings); !slices.Equal(got, tt.want) {
			t.Errorf("%s lets %d past, want %d", name, len(got), len(tt.want))
		}
	}
}
