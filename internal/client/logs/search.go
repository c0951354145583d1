package logs

import (
	"context"

	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/journal"
)

// Search returns one page of the history, of at most Tail lines: the last page, or the one before that which gave next.
// The first page of all begins with a line for each loss.
func Search(ctx context.Context, c *cluster.Cluster, opts Options, next string) (lines []journal.Line, earlier string, err error) {
	r, _, _, err := begin(ctx, c, opts)
	if err != nil {
		return nil, "", err
	}
	h, err := r.openHistory(ctx)
	if err != nil {
		return nil, "", err
	}
	page, err := h.page(ctx, next, r.Tail)
	if err != nil {
		return nil, "", err
	}
	lines = []journal.Line{}
	if page.Next == "" {
		for _, loss := range page.Losses {
			lines = append(lines, journal.Line{Time: loss.Until, Kind: journal.Dropped, Text: loss.Cause, Count: loss.Count})
		}
	}
	for _, entry := range page.Lines {
		lines = append(lines, entry.Line)
	}
	return lines, page.Next, nil
}
