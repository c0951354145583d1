package project

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/model/runtimes"
)

var update = flag.Bool("update", false, "rewrite docs/lodge.schema.json") //nolint:gochecknoglobals // a flag

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folder takes names and contents in turn.
func folder(files ...string) fstest.MapFS {
	tree := fstest.MapFS{}
	for both := range slices.Chunk(files, 2) {
		tree[both[0]] = &fstest.MapFile{Data: []byte(both[1])}
	}
	return tree
}

func planOf(description, stage string, files ...string) (*Plan, error) {
	p, err := Load(folder(append(files, FileName, description, "api/index.js", "1")...))
	if err != nil {
		return nil, err
	}
	return p.Plan(stage)
}

const head = "name: shop\nfunctions:\n  api:\n"

func TestMistakesNameTheirLine(t *testing.T) {
	bomb := "x-0: &a0 {A: b}\n"
	for i := range 30 {
		bomb += fmt.Sprintf("x-%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
	}
	for _, tt := range [][2]string{
		{"", `:1: the file is empty`},
		{"# nothing\n---\n", `:1: the file is empty`},
		{"- a\n", `:1: the project must be keys with values, not a list`},
		{"name: shop\n", `:1: the project needs the key "functions"`},
		{"name: shop\nfunctions:\n", `:1: the project has no function`},
		{"name: My Shop\nfunctions: {api: {}}", `:1: the project's name "My Shop" must be`},
		{head + "    sorce: api\n", `:4: api has no key "sorce"; did you mean "source"?`},
		{head + "    env: {A: b}\n", `:4: api has no key "env"; did you mean "variables"?`},
		{head + "    xyzzy: 1\n", `:4: api has no key "xyzzy"; choose from source, runtime`},
		{head + "    source: api\n    source: web\n", `:5: api has the key "source" twice; the first is on line 4`},
		{head + "  api:\n", `:4: functions has the key "api" twice`},
		{head + "  My_Api:\n", `:4: the function's name "My_Api" must be`},
		{head + "\tsource: api\n", `:4: this line is indented with a tab`},
		{head + "    source: api\n\tentry: a.b\n", `:5: this line is indented with a tab`},
		{head + "    source: api\n   entry: a.b\n", `:5: this is not valid YAML`},
		{head + "    command: 'open\n    entry: a\n", `starts on line 4`},
		{head + "    schedules:\n      - */5 * * * *\n", `:5: this is not valid YAML`},
		{head + "    schedules:\n      - @hourly\n", `needs quotes`},
		{"name:\u00a0shop\nfunctions:\n", `:1: this line has a non-breaking space`},
		{head + "    source: *nowhere\n", `:4: this is not valid YAML`},
		{head + "    source: caf\xe9\n", `:4: this line is not UTF-8`},
		{head + "    source: a\x01\n", `:4: this is not valid YAML`},
		{head + "---\nname: other\n", `:5: a second document`},
		{head + "    source:\n", `:4: source must be text, not empty`},
		{head + "    routes: /api\n", `:4: routes must be a list`},
		{head + "    streaming: yes\n", `:4: streaming must be true or false, not "yes"`},
		{head + "    callsPerPod: many\n", `:4: callsPerPod must be a whole number`},
		{head + "    callsPerPod: -1\n", `:4: the calls for each pod must be`},
		{head + "    callTimeout: 30\n", `:4: callTimeout must be a time like 30s`},
		{head + "    memory: 512\n", `:4: the memory "512" must be`},
		{head + "    runtime: nodejs\n", `:4: there is no runtime "nodejs"; did you mean "node"?`},
		{head + "    routes:\n      - /a\n      - /b/{id\n", `:6: route "/b/{id"`},
		{head + "    routes:\n      - GET /a\n", `:5: the route "GET /a" must be a path`},
		{head + "    routes:\n      - methods: [GET]\n", `:5: an item of routes needs the key "path"`},
		{head + "    routes:\n      - path: /a\n        methods: [FETCH]\n", `:6: the route's spec.methods: the method "FETCH"`},
		{head + "    routes: ['/a/{x}']\n  web:\n    routes: ['/a/:y']\n", `:6: route /a/:y of web takes the same requests as that of api on line 4`},
		{head + "    schedules:\n      - '61 * * * *'\n", `:5: InvalidSchedule: cron "61 * * * *"`},
		{head + "    source: apu\n", `:4: the project has no file or folder "apu"`},
		{head + "    source: ../api\n", `:4: "../api" leaves the project`},
		{head + "    source: api\\..\\..\n", `leaves the project`},
		{head + "    variableFiles: [/a.env]\n", `:4: "/a.env" leaves the project`},
		{head + "    variableFiles: [a.env]\n", `:4: the project has no file or folder "a.env"`},
		{head + "    variables:\n      - A=b\n", `:4: variables must be keys with values, not a list`},
		{head + "    variables:\n      A B: c\n", `:5: "A B" cannot be the name of a variable`},
		{head + "    variables:\n      A: [1]\n", `:5: A must be text, not a list`},
		{head + "    variables:\n      A: {key: b}\n", `:5: variable A must be text, or have "secret"`},
		{head + "    variables:\n      A: !Ref b\n", `:5: A starts with the YAML tag !Ref`},
		{head + "stages:\n  test:\n    functions:\n      apy: {}\n", `:7: the project has no function "apy"; did you mean "api"?`},
		{head + "stages:\n  test:\n    defaults: {memory: lots}\n", `:6: the memory "lots"`},
		{head + "stages:\n  a: {tenant: t}\n  b: {tenant: t}\n", `:6: stages a and b would have the same functions`},
		{bomb + head + "    variables: *a30\n", "more than 100000 values"},
		{head + "    variables: &a {<<: *a}\n", ":4: "},
	} {
		if _, err := planOf(tt[0], ""); err == nil || !strings.Contains(err.Error(), tt[1]) {
			t.Errorf("%.200q: got %v, want %q", tt[0], err, tt[1])
		}
	}
}

func TestAllMistakesAreNamedOnce(t *testing.T) {
	_, err := planOf("x-a: &a {memry: 1Gi}\n"+head+"    <<: *a\n    routes: 1\n  web: {streaming: 2}\n", "")
	if err == nil || strings.Count(err.Error(), FileName) != 3 {
		t.Errorf("got %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := `x-common: &common
  NO: no
  OVERRIDDEN: 1
name: shop
functions:
  api:
    source: .\api
    variableFiles: [a.env]
    variables:
      <<: *common
      OVERRIDDEN: 010 # not eight
      VERSION: 1.10
      NOTHING:
      NULL: null
      DAY: 2026-01-02
      DOLLAR: $HOME
      LINES: |
        café
        two
`
	want := map[string]string{
		"NO": "no", "OVERRIDDEN": "010", "VERSION": "1.10", "NOTHING": "", "NULL": "null", "DAY": "2026-01-02",
		"DOLLAR": "$HOME", "LINES": "café\ntwo\n", "FILE": "é 1",
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string { return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(s))) }
	}
	for name, save := range map[string]func(string) string{
		"clean": strings.Clone, "CRLF": crlf, "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"BOM": func(s string) string { return "\ufeff" + s }, "blank lines": func(s string) string { return "\n\n" + s + "\n\n" },
	} {
		plan, err := planOf(save(clean), "", "a.env", save("FILE=\"é 1\"\nNO=loses\n"))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, plan.Functions[0].Settings.Variables); diff != "" || plan.Functions[0].Code.Path != "api" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestStagesOverride(t *testing.T) {
	const description = `name: shop
tenant: acme
defaults:
  memory: 128Mi
  variables: {A: default, B: default, KEY: {secret: keys}}
functions:
  web:
    memory: 256Mi
    variables: {B: own}
    routes: [/, /shop/*]
    schedules: ["@daily"]
  api:
stages:
  test:
    defaults:
      variableFiles: [test.env]
      schedules: []
    functions:
      web: {memory: 64Mi}
      api: {skip: true}
  live:
    tenant: acme-live
    defaults: {variableFiles: [absent.env]}
  own: {tenant: acme-own}
  bare: {nameSuffix: "2", pathPrefix: /v2/}
`
	for stage, want := range map[string]string{
		"":     "acme 2: web 256Mi map[A:default B:own] map[KEY:{keys KEY}] [/ /shop/*] 1",
		"test": "acme 1: web-test 64Mi map[A:default B:file KEY:fake] map[] [/test /test/shop/*] 0",
		"own":  "acme-own 2: web 256Mi map[A:default B:own] map[KEY:{keys KEY}] [/ /shop/*] 1",
		"bare": "acme 2: web2 256Mi map[A:default B:own] map[KEY:{keys KEY}] [/v2 /v2/shop/*] 1",
		"live": `lodge.yaml:23: the project has no file or folder "absent.env"`,
		"tset": `lodge.yaml has no stage "tset"; did you mean "test"?`,
	} {
		plan, err := planOf(description, stage, "test.env", "B=file\nKEY=fake\n")
		got := fmt.Sprint(err)
		if err == nil {
			fn := plan.Functions[0]
			var paths []string
			for _, r := range fn.Routes {
				paths = append(paths, r.Path)
			}
			got = fmt.Sprintf("%s %d: %s %s %v %v %v %d", plan.Tenant, len(plan.Functions), fn.Name, *fn.Settings.Memory,
				fn.Settings.Variables, fn.Settings.SecretVariables, paths, len(fn.Schedules))
		}
		if got != want {
			t.Errorf("stage %q: got %s, want %s", stage, got, want)
		}
	}
}

func packed(request deploy.Request) (names []string) {
	source := must(bundle.Open(request.Code))
	defer source.Close()
	data := must(source.Pack(false)).Data
	for _, file := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		names = append(names, file.Name)
	}
	return names
}

func TestWhatIsNotPacked(t *testing.T) {
	plan := must(planOf(`name: shop
functions:
  all: {variableFiles: [a.env]}
  api: {source: api}
  built: {source: dist}
  keys: {source: api, gitignore: false}
stages:
  live: {defaults: {variableFiles: ["api/[live].env"]}}
`, "", "index.js", "1", "a.env", "", "api/[live].env", "", "api/key.pem", "", "dist/index.js", "1", ".gitignore", "*.pem\ndist/\n"))
	for i, want := range []string{".gitignore api/index.js index.js", "index.js", "index.js", "index.js key.pem"} {
		if got := strings.Join(packed(plan.Functions[i].Request), " "); got != want {
			t.Errorf("%s has %q, want %q", plan.Functions[i].Name, got, want)
		}
	}
}

func validate(description []byte) error {
	var (
		published jsonschema.Schema
		instance  any
	)
	if err := json.Unmarshal(must(Schema()), &published); err != nil {
		return err
	}
	if err := yaml.Unmarshal(description, &instance); err != nil {
		return err
	}
	return must(published.Resolve(nil)).Validate(instance)
}

func TestSchemaIsPublished(t *testing.T) {
	const path = "../../../docs/lodge.schema.json"
	if *update {
		must(0, os.WriteFile(path, must(Schema()), 0o644))
	}
	if !bytes.Equal(must(os.ReadFile(path)), must(Schema())) {
		t.Error("run `go test ./internal/client/project -update`")
	}
	for _, bad := range []string{"name: a", head + "    sorce: a", head + "    routes: [{methods: [GET]}]", head + "    callTimeout: 30", head + "    variables: {A: [1]}"} {
		if validate([]byte(bad)) == nil {
			t.Errorf("the schema takes %q", bad)
		}
	}
}

func TestExamplesAreValid(t *testing.T) {
	repository := os.DirFS("../../..")
	example := must(Load(must(fs.Sub(repository, "examples/project"))))
	for _, stage := range append(example.Stages(), "") {
		must(example.Plan(stage))
	}
	descriptions := []string{string(must(fs.ReadFile(repository, "examples/project/"+FileName)))}
	manual := string(must(fs.ReadFile(repository, "docs/write/projects.md")))
	for _, block := range strings.Split(manual+string(must(fs.ReadFile(repository, "docs/write/tutorial.md"))), "```yaml\n")[1:] {
		description, _, _ := strings.Cut(block, "```")
		descriptions = append(descriptions, description)
	}
	for _, description := range descriptions {
		if _, err := Load(folder(FileName, description)); err != nil || validate([]byte(description)) != nil {
			t.Errorf("%v, %v:\n%s", err, validate([]byte(description)), description)
		}
	}

	reference := string(must(fs.ReadFile(repository, "docs/reference/project-file.md")))
	for _, part := range []any{file{}, stage{}, function{}, route{}, cors{}, schedule{}, variable{}} {
		for _, f := range fieldsOf(reflect.TypeOf(part)) {
			if !strings.Contains(reference, "`"+f.key+"`") {
				t.Errorf("docs/reference/project-file.md lacks the key %s", f.key)
			}
		}
	}
}

func TestInit(t *testing.T) {
	// initialized returns what a deploy makes of a folder after Init.
	initialized := func(tree fstest.MapFS, name string, opts bundle.Options) *bundle.Source {
		tree = maps.Clone(tree)
		for _, file := range must(Init(tree, name, opts)) {
			if tree[file.Name] != nil {
				t.Errorf("%s is overwritten", file.Name)
			}
			tree[file.Name] = &fstest.MapFile{Data: file.Data}
		}
		if err := validate(tree[FileName].Data); err != nil {
			t.Error(err)
		}
		fn := must(must(Load(tree)).Plan("")).Functions[0]
		if fn.Name != name || fn.Code.Command != opts.Command {
			t.Errorf("got %+v", fn)
		}
		return must(bundle.Open(fn.Code))
	}
	for _, language := range runtimes.Names() {
		if got := initialized(folder("README.md", "", ".git/HEAD", ""), "shop", bundle.Options{Language: language}); got.Language != language {
			t.Errorf("the starter of %s is in %q", language, got.Language)
		}
	}
	if got := initialized(folder("main.py", "1"), "007", bundle.Options{}); got.Language != runtimes.Python {
		t.Errorf("got %+v", got)
	}
	initialized(folder("a.js", "1", "b.js", "1"), "null", bundle.Options{Command: `node "a.js" # port: $PORT`})

	for want, tree := range map[string]fstest.MapFS{
		"exists already":     folder(FileName, ""),
		"tells its language": folder("notes.txt", ""),
		"entry point":        folder("a.js", "1", "b.js", "1"),
	} {
		if _, err := Init(tree, "shop", bundle.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
