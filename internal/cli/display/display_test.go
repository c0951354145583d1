package display

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/protocol/manage"
)

func TestTextCannotSteerATerminal(t *testing.T) {
	const text = "é\x1b[2J\r\n\tok\rFAULT\u202e\u009b"
	if got, want := Block(text), `é\u001b[2J`+"\n\t"+`ok\u000dFAULT\u202e\u009b`; got != want {
		t.Errorf("Block() = %q, want %q", got, want)
	}
	if got, want := Line(text), `é\u001b[2J ok FAULT\u202e\u009b`; got != want {
		t.Errorf("Line() = %q, want %q", got, want)
	}
}

func TestPipesGetPlainOutput(t *testing.T) {
	var out bytes.Buffer
	if got := Red.On(&out, "FAIL"); got != "FAIL" {
		t.Errorf("On() = %q", got)
	}
	const body = "\x00\xff\x1b\r\n"
	if err := Copy(&out, strings.NewReader(body)); err != nil || out.String() != body {
		t.Errorf("Copy() wrote %q, %v", out.String(), err)
	}

	out.Reset()
	progress := NewProgress(&out, "up")
	for done := range int64(2049) {
		progress.Show(done, 2048)
	}
	progress.Finish()
	if want := "up 2.0 KiB: 25%\nup 2.0 KiB: 50%\nup 2.0 KiB: 75%\nup 2.0 KiB: 100%\n"; out.String() != want {
		t.Errorf("progress = %q, want %q", out.String(), want)
	}
}

func TestExplain(t *testing.T) {
	err := fmt.Errorf("upload: %w", errors.Join(advice.GiveImage.Errorf("no image"), errors.New("and more")))
	if got, want := Explain(err), "upload: no image; give --image\nand more"; got != want {
		t.Errorf("Explain() = %q, want %q", got, want)
	}
	refusal := manage.Invalidf("hello cannot run")
	refusal.Advice, refusal.Function = string(advice.ReadLogs), "hello"
	if got, want := Explain(refusal), "hello cannot run\nFor its output, run: lodge logs hello; for a remedy: lodge doctor"; got != want {
		t.Errorf("Explain() = %q, want %q", got, want)
	}
}

func TestEveryActionHasARemedy(t *testing.T) {
	source, err := os.ReadFile("../../client/advice/advice.go")
	actions := regexp.MustCompile(`Action = "(\w+)"`).FindAllSubmatch(source, -1)
	if len(actions) == 0 {
		t.Fatalf("found no action: %v", err)
	}
	for _, found := range actions {
		action := advice.Action(found[1])
		if remedy(&advice.Error{Action: action}) == "" {
			t.Errorf("action %s has no remedy", action)
		}
	}
}
