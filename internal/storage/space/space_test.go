package space

import "testing"

func TestEachLeavesTheOtherRoom(t *testing.T) {
	for name, tt := range map[string]struct {
		volume                  Volume
		archive, used, reusable int64
		archives, calls         bool
	}{
		"empty":                    {Volume{1000, 1000}, 900, 0, 0, true, true},
		"an archive too many":      {Volume{1000, 500}, 401, 0, 0, false, true},
		"nearly full":              {Volume{1000, 24}, 0, 100, 0, false, false},
		"with free pages":          {Volume{1000, 24}, 0, 100, 50, false, true},
		"the database at its most": {Volume{1000, 240}, 100, 760, 0, true, false},
		"a large disk":             {Volume{1 << 40, 1 << 30}, 1 << 20, 0, 0, true, true},
		"no size":                  {Volume{}, 1, 1, 0, true, true},
	} {
		if archives, calls := tt.volume.TakesArchive(tt.archive), tt.volume.TakesCalls(tt.used, tt.reusable); archives != tt.archives || calls != tt.calls {
			t.Errorf("%s: takes archives %t and calls %t", name, archives, calls)
		}
	}
}
