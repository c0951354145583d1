package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"lodge.dev/lodge/internal/connector/queue"
)

const (
	// sessionTimeout is how long the partitions of a connector that has crashed stand still.
	sessionTimeout = 10 * time.Second
	// batchBytes is about how much of each partition is in memory.
	batchBytes = 256 << 10
	// fetchWait is also the longest that a partition waits for its next batch.
	fetchWait = 500 * time.Millisecond
)

// member is a trigger in its consumer group. It commits only the records that were marked as finished.
type member struct {
	queue.Subscription
	ctx    context.Context
	latest bool
	load   *queue.Load
	// client is set once started is closed.
	client  *kgo.Client
	started chan struct{}

	mu      sync.Mutex
	workers map[int32]*worker
}

// worker delivers one partition. The partition is not fetched while the worker has a batch.
type worker struct {
	batches chan batch
	stop    context.CancelFunc
	done    chan struct{}
}

// batch is a partition's records, which count as load until drop is called.
type batch struct {
	records []*kgo.Record
	drop    func()
}

func (c *conn) Consume(ctx context.Context, sub queue.Subscription) (err error) {
	group := c.settings.Need("consumerGroup")
	m := &member{
		Subscription: sub, ctx: ctx, load: queue.NewLoad(), started: make(chan struct{}), workers: map[int32]*worker{},
		latest: c.settings.Choice("offsetResetPolicy", "latest", "earliest") == "latest",
	}
	if err := c.settings.Err(); err != nil {
		return err
	}
	if err := c.findTopic(ctx, sub.Topic); err != nil {
		return err
	}
	c.consumed.Store(&sub.Topic)
	m.client, err = kgo.NewClient(slices.Concat(c.options, []kgo.Opt{
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(sub.Topic), kgo.SessionTimeout(sessionTimeout),
		// The other two let it share a group with the tenant's own consumers, during a migration.
		kgo.Balancers(kgo.CooperativeStickyBalancer(), kgo.RangeBalancer(), kgo.RoundRobinBalancer()),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), kgo.AdjustFetchOffsetsFn(m.begin),
		kgo.FetchMaxPartitionBytes(batchBytes), kgo.FetchMaxWait(fetchWait), kgo.MetadataMaxAge(time.Minute),
		kgo.AutoCommitMarks(), kgo.AutoCommitInterval(time.Second), kgo.AutoCommitCallback(m.committed),
		kgo.BlockRebalanceOnPoll(), kgo.OnPartitionsAssigned(m.assigned), kgo.OnPartitionsRevoked(m.revoked), kgo.OnPartitionsLost(m.lost),
	})...)
	if err != nil {
		return queue.Bad("%v", err)
	}
	close(m.started)
	// Closing revokes the partitions, which finishes their calls and commits.
	defer m.client.CloseAllowingRebalance()
	for m.load.AwaitRoom(ctx) {
		fetches := m.client.PollFetches(ctx)
		fetches.EachError(func(_ string, _ int32, err error) {
			if _, goesOn := errors.AsType[*kgo.ErrDataLoss](err); !goesOn {
				sub.Fail(classify(err))
			}
		})
		m.dispatch(fetches)
		m.client.AllowRebalance()
	}
	return nil
}

func (m *member) dispatch(fetches kgo.Fetches) {
	batches := map[int32][]*kgo.Record{}
	fetches.EachRecord(func(r *kgo.Record) { batches[r.Partition] = append(batches[r.Partition], r) })
	m.mu.Lock()
	defer m.mu.Unlock()
	for partition, records := range batches {
		w := m.workers[partition]
		if w == nil {
			ctx, stop := context.WithCancel(m.ctx)
			w = &worker{batches: make(chan batch, 1), stop: stop, done: make(chan struct{})}
			m.workers[partition] = w
			go m.work(ctx, partition, w)
		}
		m.client.PauseFetchPartitions(map[string][]int32{m.Topic: {partition}})
		size := 0
		for _, record := range records {
			size += len(record.Key) + len(record.Value)
		}
		w.batches <- batch{records: records, drop: m.load.Add(size)}
	}
}

func (m *member) work(ctx context.Context, partition int32, w *worker) {
	defer close(w.done)
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-w.batches:
			if !m.deliver(ctx, next) {
				return
			}
			m.client.ResumeFetchPartitions(map[string][]int32{m.Topic: {partition}})
		}
	}
}

// deliver reports whether it has finished every record.
func (m *member) deliver(ctx context.Context, b batch) bool {
	defer b.drop()
	for _, record := range b.records {
		header := http.Header{}
		for _, field := range record.Headers {
			header[field.Key] = append(header[field.Key], string(field.Value))
		}
		if m.Handle(ctx, queue.Message{Key: record.Key, Header: header, Body: record.Value}) == queue.Unfinished {
			return false
		}
		m.client.MarkCommitRecords(record)
	}
	return true
}

// assigned covers a member that gets no partition. Any other is ready in begin.
func (m *member) assigned(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	if len(partitions[m.Topic]) == 0 {
		m.Ready()
	}
}

func (m *member) revoked(ctx context.Context, client *kgo.Client, partitions map[string][]int32) {
	m.lost(ctx, client, partitions)
	ctx, cancel := queue.Settling(ctx)
	defer cancel()
	_ = client.CommitMarkedOffsets(ctx) // what is not committed is delivered again
}

// lost stops the partitions' workers, and waits for their calls.
func (m *member) lost(_ context.Context, client *kgo.Client, partitions map[string][]int32) {
	var stopped []*worker
	m.mu.Lock()
	for _, partition := range partitions[m.Topic] {
		if w := m.workers[partition]; w != nil {
			w.stop()
			stopped = append(stopped, w)
			delete(m.workers, partition)
		}
	}
	m.mu.Unlock()
	for _, w := range stopped {
		<-w.done
		if len(w.batches) > 0 {
			(<-w.batches).drop()
		}
	}
	client.ResumeFetchPartitions(partitions)
}

// committed reports a group that may be read but not written. Other faults of a commit pass with the next.
func (m *member) committed(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, resp *kmsg.OffsetCommitResponse, err error) {
	if err := classify(commitError(resp, err)); errors.Is(err, queue.ErrDenied) {
		m.Fail(err)
	}
}

func commitError(resp *kmsg.OffsetCommitResponse, err error) error {
	if err != nil {
		return err
	}
	for _, topic := range resp.Topics {
		for _, partition := range topic.Partitions {
			if err := kerr.ErrorForCode(partition.ErrorCode); err != nil {
				return err
			}
		}
	}
	return nil
}

// begin fixes where "latest" is for the partitions that have no commit, and commits that.
// Otherwise a restart before the first commit would skip what has come since.
func (m *member) begin(ctx context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	<-m.started
	fresh := maps.Clone(offsets[m.Topic])
	maps.DeleteFunc(fresh, func(_ int32, offset kgo.Offset) bool { return offset.EpochOffset().Offset >= 0 })
	if m.latest && len(fresh) > 0 {
		ends, err := m.ends(ctx, slices.Collect(maps.Keys(fresh)))
		if err != nil {
			return nil, fmt.Errorf("find the newest offsets: %w", err)
		}
		m.client.CommitOffsetsSync(ctx, map[string]map[int32]kgo.EpochOffset{m.Topic: ends},
			func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, resp *kmsg.OffsetCommitResponse, failure error) {
				err = commitError(resp, failure)
			})
		if err != nil {
			return nil, fmt.Errorf("commit the first offsets: %w", err)
		}
		for partition, end := range ends {
			offsets[m.Topic][partition] = kgo.NewOffset().At(end.Offset)
		}
	}
	m.Ready()
	return offsets, nil
}

func (m *member) ends(ctx context.Context, partitions []int32) (map[int32]kgo.EpochOffset, error) {
	topic := kmsg.ListOffsetsRequestTopic{Topic: m.Topic}
	for _, partition := range partitions {
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition, asked.Timestamp = partition, -1 // the newest
		topic.Partitions = append(topic.Partitions, asked)
	}
	req := kmsg.NewPtrListOffsetsRequest()
	req.Topics = append(req.Topics, topic)
	resp, err := req.RequestWith(ctx, m.client)
	if err != nil {
		return nil, err
	}
	ends := map[int32]kgo.EpochOffset{}
	for _, topic := range resp.Topics {
		for _, found := range topic.Partitions {
			if err := kerr.ErrorForCode(found.ErrorCode); err != nil {
				return nil, err
			}
			ends[found.Partition] = kgo.EpochOffset{Epoch: -1, Offset: found.Offset}
		}
	}
	return ends, nil
}
