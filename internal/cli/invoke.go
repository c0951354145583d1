package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/text"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/headers"
)

// maxDataBytes bounds a request body, which is read whole so that it has a length.
const maxDataBytes = 256 << 20

type invokeFlags struct {
	method, path, data string
	headers            []string
	include            bool
	timeout            time.Duration
	gateway            gateway.Location

	async    bool
	delay    time.Duration
	dedupKey string
}

func invokeCommand(k *kubeFlags) *cobra.Command {
	var f invokeFlags
	cmd := &cobra.Command{
		Use:   "invoke FUNCTION",
		Short: "Call a function, with or without a route, and print its answer",
		Long: `Invoke calls a function and prints the body of its answer. It fails on a status
of 400 or above. Where Lodge itself refuses the call, it prints the detail that
public callers do not get. FUNCTION:ALIAS and FUNCTION:VERSION call a version.`,
		Example: `  lodge invoke hello -n acme
  lodge invoke orders --path '/7?full=1' -H 'Accept: text/csv' -i
  lodge invoke orders -d '{"item": "tea"}'
  lodge invoke resize -d @photo.jpg > small.jpg
  lodge invoke report --async --delay 10m --dedup-key march`,
		Args:              exactly("FUNCTION"),
		ValidArgsFunction: k.completeFunctions,
		RunE: func(cmd *cobra.Command, args []string) error {
			call, err := f.call(args[0], cmd.Flags().Changed("data"), cmd.InOrStdin())
			if err != nil {
				return err
			}
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			if f.timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, f.timeout)
				defer cancel()
			}
			return f.invoke(ctx, cmd.OutOrStdout(), t, call)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.method, "method", "X", "", "HTTP method (default GET, or POST with --data)")
	flags.StringVar(&f.path, "path", "/", "path and query that the function sees")
	flags.StringVarP(&f.data, "data", "d", "", "request body; @FILE reads a file, and @- standard input")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "request header, as 'Name: value'")
	flags.BoolVarP(&f.include, "include", "i", false, "print the status and the headers before the body")
	flags.DurationVar(&f.timeout, "timeout", 0, "longest wait (default the function's own timeout)")
	flags.BoolVar(&f.async, "async", false, "store the call and print its id, for 'lodge calls show'")
	flags.DurationVar(&f.delay, "delay", 0, "with --async, how long the call waits before its first attempt")
	flags.StringVar(&f.dedupKey, "dedup-key", "", "with --async, store nothing while the function has a call with this key that has not ended")
	k.gateway(cmd, &f.gateway)
	return cmd
}

func (f *invokeFlags) call(function string, hasBody bool, stdin io.Reader) (gateway.Call, error) {
	call := gateway.Call{Function: function, Method: strings.ToUpper(f.method), Path: f.path, Header: http.Header{}}
	for _, header := range f.headers {
		name, value, ok := strings.Cut(header, ":")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return call, fmt.Errorf("header %q must read 'Name: value'", header)
		}
		call.Header.Add(name, strings.TrimSpace(value))
	}
	if err := f.askAsync(call.Header); err != nil {
		return call, err
	}
	if !hasBody {
		call.Method = cmp.Or(call.Method, http.MethodGet)
		return call, nil
	}
	body, err := readData(f.data, stdin)
	if err != nil {
		return call, fmt.Errorf("--data: %w", err)
	}
	// Runtimes parse a body by its type.
	if call.Header.Get("Content-Type") == "" {
		var contentType string
		body, contentType = typed(body)
		call.Header.Set("Content-Type", contentType)
	}
	call.Method, call.Body = cmp.Or(call.Method, http.MethodPost), bytes.NewReader(body)
	return call, nil
}

func (f *invokeFlags) askAsync(header http.Header) error {
	if f.delay != 0 {
		header.Set(headers.Delay, f.delay.String())
	}
	if f.dedupKey != "" {
		header.Set(headers.DedupKey, f.dedupKey)
	}
	switch {
	case f.async:
		header.Set(headers.InvokeMode, string(fissionv1.InvokeAsync))
	case f.delay != 0, f.dedupKey != "":
		return errors.New("--delay and --dedup-key need --async")
	}
	return nil
}

func readData(data string, source io.Reader) ([]byte, error) {
	path, isFile := strings.CutPrefix(data, "@")
	if !isFile {
		return []byte(data), nil
	}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	body, err := io.ReadAll(io.LimitReader(source, maxDataBytes+1))
	if len(body) > maxDataBytes {
		return nil, fmt.Errorf("the body is more than %s", display.Bytes(maxDataBytes))
	}
	return body, err
}

// typed tells a body's type. JSON travels as UTF-8 however it was saved, and all else as it is.
func typed(saved []byte) (body []byte, contentType string) {
	decoded, err := text.Decode(saved)
	trimmed := bytes.TrimSpace(decoded)
	structured := bytes.HasPrefix(trimmed, []byte("{")) || bytes.HasPrefix(trimmed, []byte("["))
	if err == nil && structured && json.Valid(trimmed) {
		return decoded, "application/json"
	}
	return saved, http.DetectContentType(saved)
}

func (f *invokeFlags) invoke(ctx context.Context, w io.Writer, t target, call gateway.Call) error {
	resp, err := t.invoke(ctx, f.gateway, call)
	if p := problem.As(err); p != nil {
		return fmt.Errorf("%w (status %d, request %s)", p, p.Status, cmp.Or(p.RequestID, "unknown"))
	}
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	if f.include {
		fmt.Fprintln(w, display.Line(resp.Status))
		for _, name := range slices.Sorted(maps.Keys(resp.Header)) {
			for _, value := range resp.Header[name] {
				fmt.Fprintln(w, display.Line(name+": "+value))
			}
		}
		fmt.Fprintln(w)
	}
	if f.async {
		id := resp.Header.Get(headers.InvocationID)
		if resp.StatusCode != http.StatusAccepted || id == "" {
			return fmt.Errorf("the call was not stored, but answered with %s; this cluster's Lodge may be too old for --async", resp.Status)
		}
		_, err := fmt.Fprintln(w, display.Line(id))
		return err
	}
	if err := display.Copy(w, resp.Body); err != nil {
		return fmt.Errorf("read the answer: %w", err)
	}
	if resp.StatusCode >= http.StatusBadRequest {
		function, _, _ := strings.Cut(call.Function, ":")
		return fmt.Errorf("the function answered %s; see: lodge logs %s -n %s", resp.Status, function, t.name())
	}
	return nil
}
