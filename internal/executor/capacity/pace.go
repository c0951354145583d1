package capacity

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// A round of starts that takes less than fast times the quiet time raises the limit, and more than slow lowers it.
	fast, slow = 1.15, 1.3
	// leastRound keeps one odd start from deciding a round.
	leastRound = 3
	// mostPerNode bounds the limit, which is at least one for each node.
	mostPerNode = 8
	// coolFor is how long a limit that was too high is not tried again.
	coolFor = 30 * time.Second
	// restAfter is how long a limit is believed without a start to confirm it.
	restAfter = 2 * time.Minute
	// nodeFor is how long a node counts after news of a pod on it.
	nodeFor = 10 * time.Minute

	// usualStart stands in until a start has been measured.
	usualStart = 1500 * time.Millisecond
	// A start keeps its place for three quiet times, within these bounds.
	leastMoment, mostMoment = time.Second, 8 * time.Second
)

// pace learns how many pods the cluster can start at once, from how long starts take against how long they take alone.
type pace struct {
	// fixed is the operator's bound, or 0.
	fixed int
	// learned is the limit, as far as the number of nodes allows it.
	learned int
	nodes   map[string]time.Time
	// quiet is how long a start takes with a node to itself, and turnover how long places have lately been held.
	quiet, turnover time.Duration

	// round holds the times of starts that began since the limit was last judged, and pressed says that others waited meanwhile.
	round   []time.Duration
	pressed bool
	// judged is when that was, lowered when it last fell, and taught when a start last ended.
	judged, lowered, taught time.Time
	// settled is false while the limit doubles.
	settled bool
}

func (p *pace) floor() int { return max(len(p.nodes), 1) }

// limits returns the places that anyone may take, and those with the headroom for newcomers.
func (p *pace) limits() (common, all int) {
	if p.fixed > 0 {
		return max(p.fixed-max(p.fixed/5, 1), 1), p.fixed
	}
	common = min(max(p.learned, p.floor()), mostPerNode*p.floor())
	return common, common + max(common/4, 1)
}

// moment is how long a start may keep its place. One that takes longer is held up by something other than its neighbours.
func (p *pace) moment() time.Duration {
	return min(max(3*cmp.Or(p.quiet, usualStart), leastMoment), mostMoment)
}

// held notes how long a place was taken, whatever came of it.
func (p *pace) held(took time.Duration) { p.turnover = towards(p.turnover, took, 8) }

// learn takes in a start that went well. Crowd is the most pods that were starting or stopping during it, itself included.
func (p *pace) learn(began, now time.Time, crowd int) {
	took := now.Sub(began)
	p.taught = now
	switch {
	case crowd <= p.floor(), took < p.quiet/2:
		p.quiet = towards(p.quiet, took, 4)
	case p.quiet == 0, took < p.quiet:
		p.quiet = towards(p.quiet, took, 16)
	}
	if began.Before(p.judged) {
		return
	}
	p.round = append(p.round, took)
	if limit, _ := p.limits(); len(p.round) >= max(limit/2, leastRound) {
		p.judge(limit, now)
	}
}

func (p *pace) judge(limit int, now time.Time) {
	slices.Sort(p.round)
	median := float64(p.round[len(p.round)/2])
	switch quiet := float64(p.quiet); {
	case median > slow*quiet:
		p.learned, p.settled, p.lowered = limit*2/3, true, now
	case !p.pressed:
	case median > fast*quiet:
		p.settled = true
	case !p.settled:
		p.learned = 2 * limit
	case now.Sub(p.lowered) >= coolFor:
		p.learned = limit + max(limit/4, 1)
	}
	p.round, p.pressed, p.judged = p.round[:0], false, now
}

// age forgets what may no longer be true of the cluster.
func (p *pace) age(now time.Time) {
	maps.DeleteFunc(p.nodes, func(_ string, seen time.Time) bool { return now.Sub(seen) >= nodeFor })
	if now.Sub(p.taught) >= restAfter {
		p.learned, p.settled, p.round = 0, false, nil
	}
}

// towards moves an average by a part of its distance from a sample.
func towards(average, sample, part time.Duration) time.Duration {
	if average == 0 {
		return sample
	}
	return average + (sample-average)/part
}
