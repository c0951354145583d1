package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fenced      = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	namedAnchor = regexp.MustCompile(`<a (?:id|name)="([^"]+)"`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestLinksResolve(t *testing.T) {
	repository := os.DirFS("../..")
	var pages []string
	for _, pattern := range []string{"*.md", "examples/*.md", "docs/*.md", "docs/*/*.md"} {
		found, err := fs.Glob(repository, pattern)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, found...)
	}
	if !slices.Contains(pages, "docs/write/tutorial.md") {
		t.Fatalf("the manual is not among %v", pages)
	}
	for _, page := range pages {
		for _, target := range brokenLinks(t, repository, page) {
			t.Errorf("%s links to %s, which does not exist", page, target)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"a/one.md": {Data: []byte("# Top\n[](#top) [](../two.md#the-lodge-command) [](../two.md#again-1) [](https://example.com)\n" +
			"[](two.md) [](#bottom) [](../two.md#comment)\n```\n[](quoted.md)\n```\n")},
		"two.md": {Data: []byte("# The `lodge` command\n## Again\n## Again\n```sh\n# comment\n```\n")},
	}
	if got, want := brokenLinks(t, files, "a/one.md"), []string{"two.md", "#bottom", "../two.md#comment"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func brokenLinks(t *testing.T, files fs.FS, page string) (broken []string) {
	t.Helper()
	for _, match := range link.FindAllStringSubmatch(textOf(t, files, page), -1) {
		if strings.Contains(match[1], "://") {
			continue
		}
		relative, anchor, _ := strings.Cut(match[1], "#")
		target := page
		if relative != "" {
			target = path.Join(path.Dir(page), relative)
		}
		if _, err := fs.Stat(files, target); err != nil {
			broken = append(broken, match[1])
		} else if anchor != "" && !anchorsOf(textOf(t, files, target))[anchor] {
			broken = append(broken, match[1])
		}
	}
	return broken
}

// textOf returns a page without its blocks of code.
func textOf(t *testing.T, files fs.FS, page string) string {
	t.Helper()
	content, err := fs.ReadFile(files, page)
	if err != nil {
		t.Fatal(err)
	}
	return fenced.ReplaceAllString(string(content), "")
}

// anchorsOf names headings as GitHub does.
func anchorsOf(text string) map[string]bool {
	anchors := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		slug := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		anchor := slug
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", slug, n)
		}
		anchors[anchor] = true
	}
	for _, match := range namedAnchor.FindAllStringSubmatch(text, -1) {
		anchors[match[1]] = true
	}
	return anchors
}
