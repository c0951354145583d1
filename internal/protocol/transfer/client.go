package transfer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/usage"
)

// How long storage may be silent. A request has no bound in all, since an archive may be large and its destination slow.
const (
	// patience is above the minute after which storage gives up, and says why.
	patience = 90 * time.Second
	// greetingPatience is for the first request, which takes no work.
	greetingPatience = 20 * time.Second
	// surveyPatience is for those that go through all usage records.
	surveyPatience = 5 * time.Minute
)

// ErrNoArchive means that storage has no such archive, or none that the tenant may read.
var ErrNoArchive = errors.New("storage has no such archive")

// Client calls storage as the operator.
type Client struct {
	// URL is that of storage's archive port, such as the near end of a port-forward.
	URL string
}

// Info describes the storage. Like every request, it fails if storage's cluster does not have the owner's namespace.
func (c Client) Info(ctx context.Context, owner Owner) (info Info, err error) {
	// A storage that names no tables has these.
	info.Tables = []string{"tokens", "audit", "calls", "pauses"}
	err = c.ask(ctx, greetingPatience, http.MethodGet, Path, owner.values(), nil, &info)
	return info, err
}

// Rows returns the page that follows after, which is empty for the first.
func (c Client) Rows(ctx context.Context, owner Owner, after string) (page Page, err error) {
	err = c.ask(ctx, patience, http.MethodGet, PathRows, owner.with("after", after), nil, &page)
	return page, err
}

// PutRows gives a page's rows to an owner.
func (c Client) PutRows(ctx context.Context, owner Owner, page Page) (receipt Receipt, err error) {
	err = c.ask(ctx, patience, http.MethodPut, PathRows, owner.values(), page, &receipt)
	return receipt, err
}

// Records returns the names of all usage records.
func (c Client) Records(ctx context.Context) (names []string, err error) {
	err = c.ask(ctx, surveyPatience, http.MethodGet, PathRecords, nil, nil, &names)
	return names, err
}

// Record returns an owner's rows of a usage record.
func (c Client) Record(ctx context.Context, owner Owner, name string) (record usage.Record, err error) {
	err = c.ask(ctx, patience, http.MethodGet, PathRecord, owner.with("name", name), nil, &record)
	return record, err
}

// PutRecord adds usage. Storage refuses any that is not the owner's.
func (c Client) PutRecord(ctx context.Context, owner Owner, given Usage) error {
	return c.ask(ctx, patience, http.MethodPut, PathRecord, owner.values(), given, nil)
}

// Rekey moves the usage that is newer than a backup.
func (c Client) Rekey(ctx context.Context, rekeying Rekeying) error {
	return c.ask(ctx, surveyPatience, http.MethodPost, PathRecords, nil, rekeying, nil)
}

// Archive hands an archive that a tenant may read to take.
func (c Client) Archive(ctx context.Context, owner Owner, id string, take func(size int64, body io.Reader) error) error {
	return c.do(ctx, patience, http.MethodGet, PathArchive, owner.with("id", id), nil, 0,
		func(resp *http.Response) error { return take(resp.ContentLength, resp.Body) })
}

// PutArchive stores an archive, unless storage has one with its id. Then it reads nothing of body.
func (c Client) PutArchive(ctx context.Context, owner Owner, id string, size int64, body io.Reader) error {
	ignore := func(*http.Response) error { return nil }
	if err := c.do(ctx, patience, http.MethodHead, PathArchive, owner.with("id", id), nil, 0, ignore); !errors.Is(err, ErrNoArchive) {
		return err
	}
	return c.do(ctx, patience, http.MethodPut, PathArchive, owner.with("id", id), body, size, ignore)
}

func (o Owner) values() url.Values { return url.Values{"tenant": {o.Tenant}, "uid": {string(o.UID)}} }

func (o Owner) with(name, value string) url.Values {
	values := o.values()
	values.Set(name, value)
	return values
}

func (c Client) ask(ctx context.Context, limit time.Duration, method, path string, query url.Values, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	return c.do(ctx, limit, method, path, query, &body, int64(body.Len()), func(resp *http.Response) error {
		if out == nil {
			return nil
		}
		return json.NewDecoder(resp.Body).Decode(out)
	})
}

func (c Client) do(ctx context.Context, limit time.Duration, method, path string, query url.Values, body io.Reader, size int64, take func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(limit, func() { cancel(fmt.Errorf("storage has been silent for %s", limit)) })
	defer silence.Stop()
	// The clock runs only while it is storage's turn, not while a backup is being read or written.
	start, stop := func() { silence.Reset(limit) }, func() { silence.Stop() }
	if size == 0 {
		body = nil
	} else {
		body = watched{io.NopCloser(body), stop, start}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path+"?"+query.Encode(), body)
	if err != nil {
		return err
	}
	req.ContentLength = size
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return fmt.Errorf("reach storage: %w", err)
	}
	defer resp.Body.Close()
	stop()
	resp.Body = watched{resp.Body, start, stop}
	switch refusal := problem.FromResponse(resp); {
	case resp.Header.Get(problem.HeaderReason) == lodgev1.ReasonArchiveNotFound:
		return ErrNoArchive
	case refusal != nil:
		return refusal
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("storage answered %s; it may be older than this program", resp.Status)
	default:
		return take(resp)
	}
}

// watched tells of each read.
type watched struct {
	io.ReadCloser
	before, after func()
}

func (w watched) Read(p []byte) (int, error) {
	w.before()
	defer w.after()
	return w.ReadCloser.Read(p)
}
