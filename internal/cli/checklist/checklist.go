// Package checklist prints a verification, for the command line and for lodge-dev.
package checklist

import (
	"fmt"
	"io"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/verify"
)

// Printer writes a line for each event.
type Printer struct{ Out io.Writer }

// Print is a [verify.Options] Report.
func (p Printer) Print(event verify.Event) {
	switch e := event.(type) {
	case verify.Step:
		p.step(e)
	case verify.Fault:
		p.fail(e.Title, e.Err)
	case verify.NoRestarts:
		if e.Pods == 0 {
			fmt.Fprintf(p.Out, "Restarts not checked: Lodge has no pods in namespace %s.\n", e.Namespace)
		} else {
			fmt.Fprintf(p.Out, "None of the %d control-plane pods restarted.\n", e.Pods)
		}
	case verify.CleanedUp:
		if e.Kept {
			fmt.Fprintf(p.Out, "Kept namespace %s.\n", e.Namespace)
		} else {
			fmt.Fprintf(p.Out, "Deleted namespace %s.\n", e.Namespace)
		}
	}
}

// Totals writes the last line, unless the run never began.
func (p Printer) Totals(result verify.Result) {
	if result.Passed+result.Failed > 0 {
		fmt.Fprintf(p.Out, "PASS=%d FAIL=%d\n", result.Passed, result.Failed)
	}
}

func (p Printer) step(s verify.Step) {
	title := fmt.Sprintf("%d. %-46s %7s", s.Number, s.Title, display.Seconds(s.Took))
	switch {
	case s.Skipped:
		fmt.Fprintf(p.Out, "%s  %d. %s\n", display.Yellow.On(p.Out, "SKIP"), s.Number, s.Title)
	case s.Err != nil:
		p.fail(title, s.Err)
	default:
		fmt.Fprintf(p.Out, "%s  %s  %s\n", display.Green.On(p.Out, "PASS"), title, display.Line(s.Detail))
	}
}

func (p Printer) fail(title string, cause error) {
	fmt.Fprintf(p.Out, "%s  %s\n%s\n", display.Red.On(p.Out, "FAIL"), title, display.Indent("      ", display.Explain(cause)))
}

// Curl returns a command that calls the function of a tenant that was kept.
func Curl(result verify.Result) string {
	if result.Host == "" {
		return "curl " + result.URL
	}
	return fmt.Sprintf("curl -H 'Host: %s' %s", result.Host, result.URL)
}
