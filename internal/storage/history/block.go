package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// maxBlockBytes is where another block is begun, by the lines' weight.
	maxBlockBytes = 256 << 10
	// rowBytes is what a block costs beside its data: its row, and its entries in three indexes.
	rowBytes = 320
	// lineBytes is about what a line holds beside its text.
	lineBytes    = 200
	maxNameBytes = 256
	// maxSkew is how far ahead a node's clock may be.
	maxSkew = time.Minute
)

// block is lines of one subject and one second, in order of time. Since no block spans two
// seconds, an index on the second gives the lines in order, however late some have come.
type block struct {
	subject string
	second  int64
	lines   []journal.Line
	data    []byte
	plain   int
}

// buildsOf keeps a package's lines apart from those of a function of the same name.
func buildsOf(pkg string) string { return "build/" + pkg }

func subjectOf(line *journal.Line) string {
	if line.Kind == journal.Build {
		return buildsOf(line.Function)
	}
	return line.Function
}

func weight(line *journal.Line) int { return lineBytes + len(line.Text) }

// rated counts the lines that are held to the plan's rate. News of a loss is not.
func (b *block) rated() (count int64) {
	for i := range b.lines {
		if b.lines[i].Kind != journal.Dropped {
			count++
		}
	}
	return count
}

// tidy makes a line fit to be stored. A time that cannot be right becomes now.
func tidy(line *journal.Line, now time.Time) {
	if line.Time.After(now.Add(maxSkew)) || line.Time.Unix() <= 0 {
		line.Time = now
	}
	line.Time = line.Time.UTC()
	line.Text = clip(line.Text, journal.MaxTextBytes*len("\uFFFD")) // each invalid byte has grown on its way through JSON
	for _, name := range []*string{&line.Function, &line.Version, &line.Pod, &line.Container, &line.RequestID} {
		*name = key(*name)
	}
}

// key returns text that PostgreSQL takes in an index.
func key(text string) string { return clip(strings.ReplaceAll(text, "\x00", ""), maxNameBytes) }

func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "\uFFFD")
}

// cut sorts lines into blocks, the earliest first. Lines of the same time keep their order.
func cut(lines []journal.Line) []*block {
	slices.SortStableFunc(lines, func(a, b journal.Line) int { return a.Time.Compare(b.Time) })
	var blocks []*block
	open, weights := map[string]*block{}, map[string]int{}
	for i := range lines {
		line := &lines[i]
		subject := subjectOf(line)
		b := open[subject]
		if b == nil || b.second != line.Time.Unix() || weights[subject] >= maxBlockBytes {
			b = &block{subject: subject, second: line.Time.Unix()}
			open[subject], weights[subject] = b, 0
			blocks = append(blocks, b)
		}
		b.lines = append(b.lines, *line)
		weights[subject] += weight(line)
	}
	return blocks
}

// codec packs a block's lines as JSON under zstd. It is safe for concurrent use.
type codec struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newCodec() (*codec, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(maxBlockBytes), zstd.WithEncoderConcurrency(2))
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(maxReads))
	return &codec{encoder, decoder}, err
}

func (c *codec) pack(b *block) error {
	plain, err := json.Marshal(b.lines)
	if err != nil {
		return err
	}
	b.data, b.plain = c.encoder.EncodeAll(plain, nil), len(plain)
	return nil
}

// unpack returns those of a block's lines that pass a test. The first of all has the number first.
func (c *codec) unpack(data []byte, first int64, wanted func(*journal.Entry) bool) ([]journal.Entry, error) {
	var entries []journal.Entry
	plain, err := c.decoder.DecodeAll(data, nil)
	if err = cmp.Or(err, json.Unmarshal(plain, &entries)); err != nil {
		return nil, fmt.Errorf("unpack the block of line %d: %w", first, err)
	}
	kept := entries[:0]
	for i := range entries {
		if entries[i].Number = first + int64(i); wanted(&entries[i]) {
			kept = append(kept, entries[i])
		}
	}
	return kept, nil
}
