package cli

import (
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/logs"
	"lodge.dev/lodge/internal/protocol/journal"
)

// stampLayout is the kubelet's.
const stampLayout = "2006-01-02T15:04:05.000000000Z07:00"

// logPrinter writes the function's output to out, each line after its source in brackets, and all else to notes.
type logPrinter struct {
	out, notes io.Writer
	// functions puts each line's function before its source.
	json, timestamps, callsAreOutput, functions bool
}

// report is the JSON of what is no stored line.
type report struct {
	Time   time.Time    `json:"time,omitzero"`
	Kind   journal.Kind `json:"kind"`
	Pod    string       `json:"pod,omitempty"`
	Reason string       `json:"reason,omitempty"`
	Text   string       `json:"text"`
	Count  int64        `json:"count,omitempty"`
}

func (p *logPrinter) print(event logs.Event) {
	switch e := event.(type) {
	case logs.Line:
		p.line(e)
	case logs.Loss:
		p.write(p.notes, string(journal.Dropped),
			fmt.Sprintf("%d of this tenant's lines, up to %s: %s", e.Count, e.Until.UTC().Format(time.RFC3339), e.Cause),
			report{Time: e.Until, Kind: journal.Dropped, Text: e.Cause, Count: e.Count})
	case logs.BuildFailed:
		for text := range strings.Lines(e.Log) {
			text = strings.TrimRight(text, "\r\n")
			p.write(p.out, "build", text, report{Kind: journal.Build, Text: text})
		}
	case logs.Incident:
		p.write(p.out, "incident", fmt.Sprintf("%s %s in pod %s: %s", e.Time.UTC().Format(time.RFC3339), e.Reason, e.Pod, e.Message),
			report{Time: e.Time.UTC(), Kind: "incident", Pod: e.Pod, Reason: e.Reason, Text: e.Message})
	case logs.NotReady:
		p.write(p.out, "status", strings.TrimSpace(cluster.Cause(&e.Condition)),
			report{Kind: "status", Reason: e.Condition.Reason, Text: e.Condition.Message})
	case logs.NoPod:
		fmt.Fprintf(p.notes, "Function %s has no pod now. A call starts one; -f waits for it.\n", e.Function)
	case logs.NoHistory:
		p.fault("History is off, so only the pods that exist now are read: "+display.Explain(e.Err), e.Retrying)
	case logs.Unseen:
		fmt.Fprintf(p.notes, "Function %s runs on shared pods, whose output only the history has.\n", e.Function)
	case logs.Trouble:
		p.fault(display.Explain(e.Err), e.Retrying)
	}
}

func (p *logPrinter) fault(note string, retrying bool) {
	if retrying {
		note += "; still trying"
	}
	fmt.Fprintln(p.notes, display.Line(note))
}

func (p *logPrinter) line(line logs.Line) {
	to, source, text := p.out, string(line.Kind), line.Text
	switch line.Kind {
	case journal.Output:
		if source = path.Join(line.Pod, line.Container); line.Previous {
			source += " previous"
		}
	case journal.Call:
		if text = fmt.Sprintf("%s %d %s %.1f ms", line.RequestID, line.Status, line.Text, line.DurationMS); line.Cold {
			text += " cold"
		}
		if !p.callsAreOutput {
			to = p.notes
		}
	case journal.Dropped:
		if to = p.notes; line.Count > 0 {
			text = fmt.Sprintf("%d lines: %s", line.Count, line.Text)
		}
	case journal.Build:
	}
	if p.functions {
		source = strings.TrimSpace(line.Function + " " + source)
	}
	if line.Time = line.Time.UTC(); p.timestamps {
		text = line.Time.Format(stampLayout) + " " + text
	}
	p.write(to, source, text, line)
}

// write prints text to one of the two writers, or else value as a line of JSON to out.
func (p *logPrinter) write(to io.Writer, source, text string, value any) {
	if !p.json {
		fmt.Fprintln(to, display.Indent("["+display.Line(source)+"] ", text))
		return
	}
	encoded, _ := display.JSON(value, "") // fails only for a time or a number that no JSON has brought
	fmt.Fprint(p.out, encoded)
}
