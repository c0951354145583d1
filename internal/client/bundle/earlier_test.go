package bundle_test

import (
	"cmp"
	"testing"
	"testing/fstest"

	"lodge.dev/lodge/internal/client/bundle"
)

func TestEarlierEntrypointStaysWhereItFits(t *testing.T) {
	for name, tt := range map[string]struct {
		files               map[string]string
		path, earlier, want string
	}{
		"an export of one file":         {map[string]string{"a.js": "exports.greet = 1"}, "a.js", "index.greet", "index.greet"},
		"an export that has gone":       {map[string]string{"a.js": "module.exports = 1"}, "a.js", "index.greet", ""},
		"a folder's file, for one file": {map[string]string{"a.js": "// index"}, "a.js", "index", ""},
		"a Python function":             {map[string]string{"a.py": "def greet(): pass"}, "a.py", "greet", "greet"},
		"a Python app":                  {map[string]string{"main.py": "x", "web/app.py": "x"}, "", "web.app:api", "web.app:api"},
		"a file beside the usual one":   {map[string]string{"index.js": "x", "worker.js": "x"}, "", "worker.run", "worker.run"},
		"a file among equals":           {map[string]string{"a.js": "x", "b.js": "x"}, "", "b", "b"},
		"a file that has gone":          {map[string]string{"index.js": "x"}, "", "worker.run", "index"},
		"another language":              {map[string]string{"main.py": "x"}, "", "index", "main.main"},
		"a script":                      {map[string]string{"main.sh": "x", "job.sh": "x"}, "", "job.sh", "job.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := fstest.MapFS{}
			for name, text := range tt.files {
				tree[name] = &fstest.MapFile{Data: []byte(text)}
			}
			source, err := bundle.Open(bundle.Input{FS: tree, Path: cmp.Or(tt.path, "."), Options: bundle.Options{Earlier: tt.earlier}})
			if err != nil || source.Entrypoint != tt.want {
				t.Fatalf("got %+v, %v; want the entry point %q", source, err, tt.want)
			}
		})
	}
}
