package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/base/text"
	"lodge.dev/lodge/internal/client/dotenv"
	"lodge.dev/lodge/internal/client/secret"
)

// readValues reads the value of a key from standard input, or without a key a dotenv file.
func readValues(cmd *cobra.Command, key string, raw bool) (map[string][]byte, error) {
	file, isFile := cmd.InOrStdin().(*os.File)
	typed := isFile && term.IsTerminal(int(file.Fd()))
	needsKey := typed || raw
	if key == "" && needsKey {
		return nil, errors.New("name the key too: lodge secret set SECRET KEY")
	}
	var (
		input []byte
		err   error
	)
	if typed {
		input, err = ask(cmd, int(file.Fd()), "Value of "+key)
	} else {
		input, err = interruptible(cmd.Context(), func() ([]byte, error) {
			return io.ReadAll(io.LimitReader(cmd.InOrStdin(), corev1.MaxSecretSize+1))
		})
	}
	switch {
	case err != nil:
		return nil, err
	case len(input) > corev1.MaxSecretSize:
		return nil, fmt.Errorf("a Secret holds at most %d MiB", corev1.MaxSecretSize>>20)
	case raw:
		return map[string][]byte{key: input}, nil
	case key == "":
		return dotenvValues(input)
	}
	value, err := plainValue(input)
	return map[string][]byte{key: value}, err
}

// plainValue drops the newline that echo and editors add, and a byte order mark. What is not text stays as it is.
func plainValue(input []byte) ([]byte, error) {
	value, err := text.Decode(input)
	if err != nil || !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return input, err
	}
	if line, ended := bytes.CutSuffix(value, []byte("\n")); ended {
		value = bytes.TrimSuffix(line, []byte("\r"))
	}
	if len(value) == 0 {
		return nil, errors.New("the value is empty; give --raw if it is meant to be")
	}
	return value, nil
}

func dotenvValues(input []byte) (map[string][]byte, error) {
	entries, err := dotenv.Read(bytes.NewReader(input))
	if err == nil && len(entries) == 0 {
		err = errors.New("it has none")
	}
	values := map[string][]byte{}
	for _, entry := range entries {
		if fault := secret.Check("any", entry.Name); fault != nil && err == nil {
			err = fmt.Errorf("line %d: %w", entry.Line, fault)
		}
		values[entry.Name] = []byte(entry.Value)
	}
	if err != nil {
		return nil, fmt.Errorf("without a KEY, standard input must have KEY=VALUE lines: %w", err)
	}
	return values, nil
}

// ask reads a line without showing it, and turns the echo on again also after Ctrl-C.
func ask(cmd *cobra.Command, terminal int, what string) ([]byte, error) {
	state, err := term.GetState(terminal)
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(terminal, state) }()
	fmt.Fprintf(cmd.ErrOrStderr(), "%s (one line, not shown): ", what)
	defer fmt.Fprintln(cmd.ErrOrStderr())
	return interruptible(cmd.Context(), func() ([]byte, error) { return term.ReadPassword(terminal) })
}

// interruptible abandons a read when ctx ends, and with it the process.
func interruptible(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var (
		data []byte
		err  error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		data, err = read()
	}()
	select {
	case <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
