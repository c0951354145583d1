package cli_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lodge.dev/lodge/test/framework"
)

// TestTutorial saves the files of docs/write/tutorial.md, types its commands into a shell, and looks for the output that it shows.
func TestTutorial(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	framework.NeedsProgram(t, "curl")
	c := framework.Shared(t)
	tenant, home := c.Namespace(t), t.TempDir()
	router, err := url.Parse(c.RouterURLs[0])
	framework.Must(t, err)
	self, err := os.Executable()
	framework.Must(t, err)
	framework.Must(t, os.Symlink(self, filepath.Join(home, "lodge")))
	save(t, home, ".curlrc", "silent\nshow-error\nconnect-to = ::"+router.Host+"\n")
	folder := filepath.Join(home, "hello")

	page, err := os.ReadFile("../../../docs/write/tutorial.md")
	framework.Must(t, err)
	text := strings.NewReplacer("acme.localhost:8888", tenant+"."+c.Domain+":"+router.Port(), "acme", tenant).Replace(string(page))
	typed := 0
	for _, block := range regexp.MustCompile("(?s)```(js|yaml|console)\n(.*?)```").FindAllStringSubmatch(text, -1) {
		if first, _, _ := strings.Cut(block[2], "\n"); block[1] != "console" {
			save(t, folder, strings.TrimLeft(first, "/# "), block[2])
			continue
		}
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			ctx, cancel := context.WithTimeout(t.Context(), 3*framework.Timeout)
			shell := exec.CommandContext(ctx, "sh", "-c", line)
			shell.Dir, shell.Env = filepath.Dir(save(t, folder, ".keep", "")), []string{"HOME=" + home, "PATH=" + home + ":" + os.Getenv("PATH"), "KUBECONFIG=" + c.Kubeconfig}
			printed, err := shell.CombinedOutput()
			cancel()
			if fails := strings.Contains(shown, "error:"); fails != (err != nil) || !resembles(string(printed), shown) {
				t.Fatalf("$ %s\n%s(%v)\nThe tutorial shows:\n%s", line, printed, err, shown)
			}
			typed++
		}
	}
	if typed == 0 {
		t.Error("the tutorial has no commands")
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
