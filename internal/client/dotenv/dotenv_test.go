package dotenv

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestValues(t *testing.T) {
	for line, want := range map[string]string{
		`A=plain`:                 "plain",
		`export A = spaced  `:     "spaced",
		`A=`:                      "",
		`A=b=c`:                   "b=c",
		`A=pa$WORD$$1${HOME}`:     "pa$WORD$$1${HOME}",
		`A="pa$WORD"`:             "pa$WORD",
		`A="pa\$WORD"`:            "pa$WORD",
		`A='a\n$B'`:               `a\n$B`,
		`A="a\nb"`:                "a\nb",
		`A=pass#word`:             "pass#word",
		`A=b # why`:               "b",
		`A=b # why # so`:          "b",
		`A= # why`:                "",
		`A="b # c" # why`:         "b # c",
		`A="say \"hi\""`:          `say "hi"`,
		`A={"a": "b"}`:            `{"a": "b"}`,
		`A=C:\temp\new`:           `C:\temp\new`,
		`A=voilà`:                 "voilà",
		"A=\"one\r\n\r\ntwo\"":    "one\n\ntwo",
		"\ufeffA=marked\r\n":      "marked",
		"\xff\xfeA\x00=\x00b\x00": "b",
	} {
		got, err := Read(strings.NewReader(line))
		if diff := cmp.Diff([]Entry{{"A", want, 1}}, got); err != nil || diff != "" {
			t.Errorf("Read(%q) = %+v, %v; want %q", line, got, err, want)
		}
	}
}

func TestAMistakeNamesItsLineAndNoValue(t *testing.T) {
	const before = "# note\nA='sesame\nsesame'\n\n"
	for _, mistake := range []string{"sesame", "export sesame", "=sesame", "B=\"sesame\nC=sesame", "B=\"sesame\nC=\"sesame\"", "B=sesam\xe9", "B!=sesame"} {
		_, err := Read(strings.NewReader(before + mistake))
		if err == nil || !strings.HasPrefix(err.Error(), "line 5") || strings.Contains(err.Error(), "sesam") {
			t.Errorf("%q gives %v", mistake, err)
		}
	}
}
