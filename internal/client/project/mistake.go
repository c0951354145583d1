package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
)

// maxMistakes is how many are listed at once.
const maxMistakes = 20

// Mistake is something wrong on a line of the project's file.
type Mistake struct {
	Line int
	Err  error
}

func (m *Mistake) Error() string { return fmt.Sprintf("%s:%d: %v", FileName, m.Line, m.Err) }

func (m *Mistake) Unwrap() error { return m.Err }

// mistakes are collected, so that one run names them all.
type mistakes []*Mistake

// note records err, unless it is nil or known: an anchor or a default is met once for each use.
func (m *mistakes) note(line int, err error) {
	if err == nil || len(*m) == maxMistakes {
		return
	}
	mistake := &Mistake{line, inFilesWords(err)}
	if !slices.ContainsFunc(*m, func(known *Mistake) bool { return known.Error() == mistake.Error() }) {
		*m = append(*m, mistake)
	}
}

func (m *mistakes) notef(line int, format string, args ...any) {
	m.note(line, fmt.Errorf(format, args...))
}

// blame notes why a function cannot be deployed, unless err is nil.
func (m *mistakes) blame(fn Function, err error) {
	if _, inCode := errors.AsType[*bundle.Error](err); inCode {
		m.notef(fn.SourceLine, "the source %q of %s: %w", fn.Code.Path, fn.Name, err)
	} else if err != nil {
		m.notef(fn.Line, "%s: %w", fn.Name, err)
	}
}

// Blame returns the mistakes for faults, which has an error or nil for each of the plan's functions.
func (p *Plan) Blame(faults []error) error {
	var m mistakes
	for i, err := range faults {
		m.blame(p.Functions[i], err)
	}
	return m.err()
}

func (m mistakes) err() error {
	var all []error
	for _, mistake := range slices.SortedStableFunc(slices.Values(m), func(a, b *Mistake) int { return cmp.Compare(a.Line, b.Line) }) {
		all = append(all, mistake)
	}
	return errors.Join(all...)
}

// inFilesWords words the advice that the command line would give with flags, which a project does not take.
func inFilesWords(err error) error {
	advised, ok := errors.AsType[*advice.Error](err)
	if !ok {
		return err
	}
	remedy, ok := map[advice.Action]string{
		advice.ChangeName:            "give the function another name",
		advice.ChangeNameOrSkipRoute: "give the function another name",
		advice.ChooseRuntime:         `choose one with "runtime"`,
		advice.GiveRuntime:           `give "runtime", "command" or "environment"`,
		advice.CreateEnvironment:     `create an Environment and name it with "environment"`,
		advice.GiveEntrypoint:        `or give "entry" or "command"`,
	}[advised.Action]
	if !ok {
		return err
	}
	return errors.New(err.Error() + "; " + remedy)
}

// suggestion ends a message about an unknown word with the one that was likely meant, or else with all.
func suggestion(word string, known []string) string {
	if len(known) == 0 {
		return "there are none"
	}
	distance := func(candidate string) int {
		return levenshtein.ComputeDistance(strings.ToLower(word[:min(len(word), 64)]), strings.ToLower(candidate))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(nearest) <= max(2, len(nearest)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "choose from " + strings.Join(known, ", ")
}
