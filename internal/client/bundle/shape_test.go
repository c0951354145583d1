package bundle

import (
	"testing"
	"testing/fstest"
)

func TestPlainlyAnApp(t *testing.T) {
	for _, tt := range []struct {
		name, script string
		want         bool
	}{
		{"index.js", "const app = express();\napp.listen(3000);", true},
		{"index.js", "const app = express();\nmodule.exports = app;", true},
		{"index.mjs", "const api = new Hono();\nexport default api;", true},
		{"index.js", "const app = express();\nmodule.exports = async (context) => app(context.request, context.response);", false},
		{"index.js", "module.exports = async () => ({ status: 200 });", false},
		{"main.py", "app = Flask(__name__)", true},
		{"main.py", "app = Flask(__name__)\ndef main():\n    return 'hi'", false},
	} {
		for _, path := range []string{".", tt.name} {
			source, err := Open(Input{FS: fstest.MapFS{tt.name: {Data: []byte(tt.script)}}, Path: path})
			if err != nil {
				t.Fatal(err)
			}
			if got := source.PlainlyAnApp(); got != tt.want {
				t.Errorf("%q in %q: %v, want %v", tt.script, path, got, tt.want)
			}
		}
	}
}
