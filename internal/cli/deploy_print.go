package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/protocol/manage"
)

// deployPrinter writes what was asked for to out, and progress to notes.
type deployPrinter struct {
	out, notes io.Writer
	upload     *display.Progress
}

func newDeployPrinter(out, notes io.Writer) deployPrinter {
	return deployPrinter{out: out, notes: notes, upload: display.NewProgress(notes, "uploading")}
}

func (p deployPrinter) event(event deploy.Event) {
	switch e := event.(type) {
	case deploy.Warning:
		p.say("warning: %s", e.Text)
	case deploy.Packed:
		if e.Files > 1 {
			p.say("packed %d files into %s", e.Files, display.Bytes(e.Bytes))
		}
	case deploy.Uploading:
		p.upload.Show(e.Sent, e.Total)
	case deploy.UploadEnded:
		p.upload.Finish()
	case deploy.Applied:
		p.say("%s", summary(e))
	case deploy.Kept:
		p.say("%s/%s kept; %s", e.Kind, e.Name, e.Why)
	case deploy.Securing:
		p.say("keeping what serves as the first version")
	case deploy.Restored:
		p.say("%s is put back as it was", e.Name)
	case deploy.Building:
		p.say("building: %s", cluster.Cause(&e.Condition))
	case deploy.Waiting:
		p.say("waiting: %s", cluster.Cause(&e.Condition))
	case deploy.Loading:
		p.say("loading")
	case deploy.PathTaken:
		p.say("note: %s", e.Message)
	}
}

// outcome prints all of a deploy's end but its error.
func (p deployPrinter) outcome(request deploy.Request, result deploy.Result, err error) {
	if log := buildLog(err); log != "" {
		p.say("%s", display.Indent("  | ", log))
	}
	if err != nil {
		return
	}
	news := fmt.Sprintf("%s is live after %s", result.Name, display.Seconds(result.Took))
	if result.Version != "" {
		news += ", as version " + result.Version
	}
	p.say("%s", news)
	switch {
	case len(result.URLs) == 0 && !request.SkipRoutes && !request.Exact:
		p.say("It has no route of its name; --route gives it one.")
	case len(result.URLs) > 0 && strings.HasPrefix(result.URLs[0], "/"):
		p.say("The install has no public URL; this is the path at the router:")
	}
	for _, url := range result.URLs {
		fmt.Fprintln(p.out, display.Line(url))
	}
}

func buildLog(err error) string {
	if build, ok := errors.AsType[*deploy.BuildError](err); ok {
		return build.Log
	}
	if refusal, ok := errors.AsType[*manage.Error](err); ok {
		return refusal.Log
	}
	return ""
}

func (p deployPrinter) dryRun(changes []deploy.Change, output format) error {
	if !output.structured() {
		for _, change := range changes {
			fmt.Fprintln(p.out, summary(change.Applied), "(dry run)")
		}
		return nil
	}
	manifests, err := deploy.Manifests(kube.Scheme(), changes)
	if err != nil {
		return err
	}
	if output.name == formatJSON {
		return output.write(p.out, listOf(manifests))
	}
	for _, manifest := range manifests {
		fmt.Fprintln(p.out, "---")
		if err := output.write(p.out, manifest); err != nil {
			return err
		}
	}
	return nil
}

func (p deployPrinter) say(format string, args ...any) {
	fmt.Fprintln(p.notes, display.Block(fmt.Sprintf(format, args...)))
}

func summary(a deploy.Applied) string { return fmt.Sprintf("%s/%s %s", a.Kind, a.Name, a.Outcome) }
