package logs

import (
	"slices"
	"strings"

	"k8s.io/utils/lru"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// maxMoments is how many lines one source may be ahead of the other before a line comes twice.
	maxMoments    = 200_000
	maxPods       = 10_000
	maxBuildLines = 5000
)

// source is where a line was read.
type source bool

const (
	fromStorage source = false
	fromPod     source = true
)

// moment tells a line from any other. The node gives its time, so both sources have the same.
type moment struct {
	pod   string
	nanos int64
}

// merger remembers what has been shown, so that nothing is said twice. It is not safe for concurrent use.
type merger struct {
	// sources has for each moment the source that came first. That one gives all
	// of the moment's lines, since the two break a long line in different places.
	sources *lru.Cache
	// heard has the first container of each pod from which a line has come, and built the lines of builds.
	heard, built *lru.Cache
	streams      []stream
	// shown is set once any line has been.
	shown bool
}

func newMerger() *merger {
	return &merger{sources: lru.New(maxMoments), heard: lru.New(maxPods), built: lru.New(maxBuildLines)}
}

// know notes the containers that the function has now.
func (m *merger) know(streams []stream) { m.streams = streams }

func (m *merger) isNew(from source, line *Line) bool {
	if line.Kind != journal.Output {
		return true
	}
	at := moment{line.Pod, line.Time.UnixNano()}
	if first, known := m.sources.Get(at); known {
		return first == from
	}
	m.sources.Add(at, from)
	return true
}

// tail returns all that the pods gave, with those stored lines that are among the last count of both.
func (m *merger) tail(stored, live []Line, count int64) []Line {
	byTime := func(a, b Line) int { return a.Time.Compare(b.Time) }
	for i := range live {
		m.isNew(fromPod, &live[i])
	}
	stored = slices.DeleteFunc(stored, func(line Line) bool { return !m.isNew(fromStorage, &line) })
	slices.SortStableFunc(live, byTime)
	firstStored, firstLive := len(stored), len(live)
	for ; count > 0 && firstStored > 0; count-- {
		if firstLive > 0 && byTime(live[firstLive-1], stored[firstStored-1]) >= 0 {
			firstLive--
		} else {
			firstStored--
		}
	}
	lines := slices.Concat(stored[firstStored:], live)
	slices.SortStableFunc(lines, byTime)
	return lines
}

// show notes a line, and returns it as it is reported.
func (m *merger) show(line Line) Line {
	m.shown = true
	if line.Kind == journal.Build {
		m.built.Add(strings.TrimSpace(line.Text), nil)
	}
	if line.Kind != journal.Output {
		return line
	}
	first, known := m.heard.Get(line.Pod)
	if !known {
		m.heard.Add(line.Pod, line.Container)
	}
	// Of a pod that has gone, nothing tells how many containers it had but their lines.
	alone := !known || first == line.Container
	for _, s := range m.streams {
		if s.pod == line.Pod && s.container == line.Container {
			alone, line.Previous = s.alone, line.Previous || line.Time.Before(s.started)
		}
	}
	if alone {
		line.Container = ""
	}
	return line
}

// abridge takes out of a failure the lines that have been shown.
func (m *merger) abridge(failure Event) Event {
	switch e := failure.(type) {
	case Incident:
		if _, heard := m.heard.Get(e.Pod); heard {
			e.Message = headline(fissionv1.Incident(e))
		}
		return e
	case BuildFailed:
		return BuildFailed{strings.Join(slices.DeleteFunc(strings.Split(e.Log, "\n"), func(text string) bool {
			_, shown := m.built.Get(strings.TrimSpace(text))
			return shown
		}), "\n")}
	}
	return failure
}
