package build

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func TestRebuildsAreBounded(t *testing.T) {
	start, all := time.Now(), rebuilds{byPackage: map[types.UID][]rebuild{}}
	for _, step := range []struct {
		minute   time.Duration
		pkg      types.UID
		lostURL  string
		admitted bool
	}{
		{0, "shop", "a", true},
		{1, "shop", "a", true},
		{10, "shop", "b", true},
		{20, "shop", "c", true},
		{30, "shop", "c", true},
		{40, "shop", "d", false},
		{40, "blog", "d", true},
		{60, "shop", "d", true},
		{61, "shop", "e", false},
	} {
		now := start.Add(step.minute * time.Minute)
		if next := all.admit(step.pkg, step.lostURL, now); next.After(now) == step.admitted {
			t.Errorf("%+v: told to ask again at %v", step, next)
		}
	}
}
