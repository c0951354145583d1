package console_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lodge.dev/lodge/test/framework"
)

func TestTutorial(t *testing.T) {
	t.Parallel()
	// The tutorial loads the variables before its first block, in the checkout.
	followPage(t, "docs/write/tutorial.md", ". .lodge/env")
}

func TestReadme(t *testing.T) {
	t.Parallel()
	followPage(t, "README.md", "")
}

// followPage saves the files of a page, types its commands into a shell, and looks for the output that it shows.
// The test's cluster stands in for "make dev". The shell begins with the line first.
func followPage(t *testing.T, path, first string) {
	t.Helper()
	framework.NeedsProgram(t, "node")
	framework.NeedsProgram(t, "curl")
	c := framework.Shared(t)
	tenant, home := c.Namespace(t), t.TempDir()
	router, err := url.Parse(c.RouterURLs[0])
	framework.Must(t, err)
	self, err := os.Executable()
	framework.Must(t, err)
	framework.Must(t, os.Symlink(self, filepath.Join(home, "lodge")))
	saveFile(t, home, ".curlrc", "silent\nshow-error\nconnect-to = ::"+router.Host+"\n")
	folder := filepath.Join(home, "hello")
	saveFile(t, folder, ".lodge/env", "export KUBECONFIG='"+c.Kubeconfig+"' LODGE_API_URL='"+c.ConsoleURL()+"'\n")
	// Each command has a shell of its own, which leaves its exports to the next.
	saveFile(t, home, "exports", first)
	const session = ". ~/exports\n%s\nstatus=$?; export -p >~/exports; exit $status"

	page, err := os.ReadFile("../../../" + path)
	framework.Must(t, err)
	text := strings.NewReplacer("acme.localhost:8888", tenant+"."+c.Domain+":"+router.Port(), "acme", tenant).Replace(string(page))
	typed := 0
	for _, block := range regexp.MustCompile("(?s)```(js|yaml|console)\n(.*?)```").FindAllStringSubmatch(text, -1) {
		if name, _, _ := strings.Cut(block[2], "\n"); block[1] != "console" {
			saveFile(t, folder, strings.TrimLeft(name, "/# "), block[2])
			continue
		}
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			ctx, cancel := context.WithTimeout(t.Context(), 3*framework.Timeout)
			shell := exec.CommandContext(ctx, "sh", "-c", fmt.Sprintf(session, line))
			shell.Dir, shell.Env = folder, []string{"HOME=" + home, "PATH=" + home + ":" + os.Getenv("PATH")}
			printed, err := shell.CombinedOutput()
			cancel()
			if fails := strings.Contains(shown, "error:"); fails != (err != nil) || !resembles(string(printed), shown) {
				t.Fatalf("$ %s\n%s(%v)\nThe page shows:\n%s", line, printed, err, shown)
			}
			typed++
		}
	}
	if typed == 0 {
		t.Error("the page has no commands")
	}
}

// resembles lets "..." stand for anything, and any white space for any other.
func resembles(printed, shown string) bool {
	rest := strings.Join(strings.Fields(printed), " ")
	for part := range strings.SplitSeq(shown, "...") {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.Join(strings.Fields(part), " ")); !found {
			return false
		}
	}
	return true
}

func saveFile(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	framework.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	framework.Must(t, os.WriteFile(path, []byte(content), 0o644))
}
