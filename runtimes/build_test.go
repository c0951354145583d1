package runtimes_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func wheel(t *testing.T) string {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	check(t, w.AddFS(fstest.MapFS{
		"dep.py":                   {},
		"dep-1.dist-info/METADATA": {Data: []byte("Metadata-Version: 2.1\nName: dep\nVersion: 1\n")},
		"dep-1.dist-info/WHEEL":    {Data: []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")},
		"dep-1.dist-info/RECORD":   {},
	}))
	check(t, w.Close())
	return archive.String()
}

func TestBuilds(t *testing.T) {
	t.Parallel()
	npm, pip := []string{"npm", "--version"}, []string{"python3", "-c", "import pip"}
	tests := map[string]struct {
		needs  []string
		source files
		// makes is a file of the deployment, unless the build fails with failure in its log.
		makes, failure string
	}{
		"node/single file":     {source: files{"": "code"}},
		"node/no dependencies": {needs: npm, source: files{"package.json": "{}"}, makes: "package.json"},
		"node/broken manifest": {needs: npm, source: files{"package.json": "{"}, failure: "package.json"},
		"node/local dependency": {needs: npm, makes: "node_modules/dep/index.js", source: files{
			"package.json":     `{"dependencies": {"dep": "file:dep"}}`,
			"dep/package.json": `{"name": "dep", "version": "1.0.0"}`,
			"dep/index.js":     "",
		}},
		"python/no requirements": {source: files{"main.py": ""}, makes: "main.py"},
		"python/local wheel":     {needs: pip, source: files{"requirements.txt": "./dep-1-py3-none-any.whl", "dep-1-py3-none-any.whl": wheel(t)}, makes: "dep.py"},
		"python/missing":         {needs: pip, source: files{"requirements.txt": "left-out"}, failure: "left-out"},
		"binary/script":          {source: files{"build.sh": "touch made"}, makes: "made"},
		"binary/failing script":  {source: files{"build.sh": "echo no compiler; exit 1"}, failure: "no compiler"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if tt.needs != nil {
				require(t, tt.needs...)
			}
			language, _, _ := strings.Cut(name, "/")
			source, deployment := filepath.Join(t.TempDir(), "the source"), filepath.Join(t.TempDir(), "the deployment")
			tt.source.write(t, source)
			cmd := exec.CommandContext(t.Context(), "sh", filepath.Join(sources(t), language, "build"))
			cmd.Env = append(os.Environ(), "SRC_PKG="+source, "DEPLOY_PKG="+deployment, "PIP_NO_INDEX=1", "npm_config_offline=true")
			log, err := cmd.CombinedOutput()
			if tt.failure != "" {
				if err == nil || !strings.Contains(string(log), tt.failure) {
					t.Errorf("build = %v, want a failure with %q:\n%s", err, tt.failure, log)
				}
				return
			}
			if err != nil {
				t.Fatalf("%v:\n%s", err, log)
			}
			_, err = os.ReadFile(filepath.Join(deployment, tt.makes))
			check(t, err)
			check(t, filepath.WalkDir(deployment, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type() == fs.ModeSymlink {
					t.Errorf("%s is a link, which would not survive packing", path)
				}
				return err
			}))
		})
	}
}
