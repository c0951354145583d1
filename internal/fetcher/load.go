package fetcher

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/fetcher/archive"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// Where runtimes expect the code, in the code volume.
const (
	codeV1 = "user"
	codeV2 = "deployarchive"
)

// markerName is a file that outlives the fetcher's process. With it, a fetcher
// that was restarted does not specialize a runtime twice, which most refuse.
const markerName = ".lodge-loaded"

const defaultLoadTimeout = 2 * time.Minute

// load puts an order's files in place and has the runtime load them.
func (p *pod) load(ctx context.Context, order fetcherapi.Order) (socketID, error) {
	ctx, cancel := withLoadTimeout(ctx, order)
	defer cancel()
	volume, err := p.volume(fetcherapi.DirCode)
	if err != nil {
		return noSocket, err
	}
	defer volume.Close()
	if listener, ok := p.loadedBefore(volume, order); ok {
		return listener, nil
	}
	contents, err := p.placeFiles(ctx, volume, order)
	if err != nil {
		return noSocket, err
	}
	listener, err := p.specialize(ctx, order)
	if err != nil {
		return noSocket, explain(err, contents, order.Entrypoint)
	}
	return listener, nil
}

// reload has a restarted runtime load the files that are in place. It returns the
// socket even on failure, so that the next restart is another chance.
func (p *pod) reload(ctx context.Context, order fetcherapi.Order) (socketID, error) {
	ctx, cancel := withLoadTimeout(ctx, order)
	defer cancel()
	return p.specialize(ctx, order)
}

func withLoadTimeout(ctx context.Context, order fetcherapi.Order) (context.Context, context.CancelFunc) {
	timeout := cmp.Or(order.Timeout, defaultLoadTimeout)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the limit of %s for loading has passed", timeout))
}

// placeFiles fetches the code and the objects side by side. The first to fail stops the other.
func (p *pod) placeFiles(ctx context.Context, volume *os.Root, order fetcherapi.Order) (*archive.Contents, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan error, 2)
	var contents *archive.Contents
	go func() { results <- p.placeObjects(ctx, order) }()
	go func() {
		var err error
		contents, err = p.placeCode(ctx, volume, codeName(order), order.Code, !order.KeepArchive)
		results <- err
	}()
	first := <-results
	if first != nil {
		cancel()
	}
	err := cmp.Or(first, <-results)
	return contents, err
}

func codeName(order fetcherapi.Order) string {
	if order.EnvVersion < 2 {
		return codeV1
	}
	return codeV2
}

func (p *pod) specialize(ctx context.Context, order fetcherapi.Order) (socketID, error) {
	path, contentType, body := "/specialize", "text/plain", []byte(nil)
	if order.EnvVersion >= 2 {
		path, contentType, body = "/v2/specialize", "application/json", loadRequest(order)
	}
	listener, shape, err := p.runtime.post(ctx, path, contentType, body)
	switch {
	case err != nil:
		return listener, err
	case shape == "" && order.NeedsNative():
		return listener, lasting(reasonLoadFailed,
			"the runtime has ignored the function's variables or command: the install lists its image as one of Lodge's own, but it did not answer with %s", fetcherapi.HeaderShape)
	case shape == fetcherapi.ShapeApp && order.AppSlots > 0:
		p.widen(order.AppSlots)
	}
	if p.runtime.restartable {
		p.mark(order, listener)
	}
	return listener, nil
}

// loadRequest is the body of /v2/specialize.
func loadRequest(order fetcherapi.Order) []byte {
	request := map[string]any{
		"filepath":         fetcherapi.DirCode + "/" + codeV2, // as the runtime sees it, whose root is its own
		"functionName":     order.Entrypoint,
		"url":              "",
		"FunctionMetadata": order.Metadata,
		"envVersion":       order.EnvVersion,
	}
	variables := map[string]string{}
	maps.Copy(variables, order.Variables)
	maps.Copy(variables, order.Facts)
	if len(variables) > 0 {
		request["variables"] = variables
	}
	if order.Command != "" {
		request["command"] = order.Command
	}
	body, _ := json.Marshal(request) // the metadata was valid JSON in the order
	return body
}

func marker(order fetcherapi.Order, listener socketID) string {
	return order.Assignment.FunctionUID + " " + order.Assignment.Revision + " " + string(listener)
}

func (p *pod) mark(order fetcherapi.Order, listener socketID) {
	volume, err := p.volume(fetcherapi.DirCode)
	if err == nil {
		defer volume.Close()
		err = replaceFile(volume, markerName, []byte(marker(order, listener)))
	}
	if err != nil {
		p.Log.Warn("Cannot record the load", "error", err)
	}
}

// loadedBefore reports whether an earlier process gave this very runtime the same order.
func (p *pod) loadedBefore(volume *os.Root, order fetcherapi.Order) (socketID, bool) {
	if !p.runtime.restartable {
		return noSocket, false
	}
	listener := p.runtime.listener()
	want := marker(order, listener)
	// The runtime can write here too, so the file could be anything.
	if info, err := volume.Lstat(markerName); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(want)) {
		return noSocket, false
	}
	got, err := volume.ReadFile(markerName)
	return listener, err == nil && listener != unknownSocket && string(got) == want
}

// explain adds to the runtime's refusal what is odd about the zip.
func explain(err error, contents *archive.Contents, entrypoint string) error {
	failure := problem.As(err)
	if failure == nil || failure.Transient() || contents == nil {
		return err
	}
	wrapper, entrypoint := contents.Wrapper, strings.TrimPrefix(entrypoint, "./")
	switch {
	case contents.Files == 0:
		return lasting(failure.Reason, "the zip holds no file; %s", failure.Detail)
	case wrapper != "" && !strings.HasPrefix(entrypoint, wrapper+"/") && !strings.HasPrefix(entrypoint, wrapper+"."):
		return lasting(failure.Reason, "%s; %s", wrappedIn(wrapper), failure.Detail)
	default:
		return err
	}
}

func wrappedIn(folder string) string {
	return fmt.Sprintf("everything in the zip is inside the wrapping folder %q: zip the folder's contents, not the folder", folder)
}
