package framework

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// startTimeout allows for several packages that start their clusters at once on a small machine.
const startTimeout = 5 * time.Minute

var readyLine = regexp.MustCompile(`(?m)\bready\b.*\n`)

// Child is a lodge-dev process. It ends when the test process does, however that happens.
type Child struct {
	Dir string
	Cmd *exec.Cmd

	output lines
	stdin  io.Closer
	done   chan struct{}
}

// LodgeDev returns the path of the lodge-dev program.
func LodgeDev() (string, error) {
	program := os.Getenv("LODGE_DEV")
	if program == "" {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		for ; dir != filepath.Dir(dir) && program == ""; dir = filepath.Dir(dir) {
			if _, err := os.Stat(filepath.Join(dir, "dev", "go.mod")); err == nil {
				program = filepath.Join(dir, "bin", "lodge-dev")
			}
		}
	}
	if _, err := os.Stat(program); err != nil {
		return "", fmt.Errorf("find lodge-dev (run make build, or set LODGE_DEV): %w", err)
	}
	return filepath.Abs(program)
}

// StartChild starts lodge-dev on a folder, with env added to this process's environment.
func StartChild(dir string, env []string, args ...string) (*Child, error) {
	program, err := LodgeDev()
	if err != nil {
		return nil, err
	}
	return startChild(program, dir, env, args)
}

func startChild(program, dir string, env, args []string) (*Child, error) {
	c := &Child{Dir: dir, done: make(chan struct{})}
	c.Cmd = exec.Command(program, append([]string{"--dir", dir, "--exit-with-stdin"}, args...)...)
	c.Cmd.Env = append(os.Environ(), env...)
	c.Cmd.Stdout, c.Cmd.Stderr = &c.output, &c.output
	var err error
	if c.stdin, err = c.Cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := c.Cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(c.done)
		_ = c.Cmd.Wait()
	}()
	return c, nil
}

func startBare() (*Child, error) {
	dir, err := os.MkdirTemp("", "lodge-test-")
	if err != nil {
		return nil, err
	}
	// The API server is short of processors here, not of memory.
	c, err := StartChild(dir, []string{"GOGC=400"}, "--bare")
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	if err := c.AwaitReady(); err != nil {
		c.discard()
		return nil, err
	}
	return c, nil
}

// Output returns what the process has printed so far.
func (c *Child) Output() string { return c.output.String() }

// AwaitReady waits for the line that says "ready".
func (c *Child) AwaitReady() error {
	deadline := time.After(startTimeout)
	for !readyLine.MatchString(c.Output()) {
		select {
		case <-c.done:
			return fmt.Errorf("lodge-dev ended (%s):\n%s", c.Cmd.ProcessState, c.Output())
		case <-deadline:
			return fmt.Errorf("lodge-dev is not ready after %s:\n%s", startTimeout, c.Output())
		case <-time.After(interval):
		}
	}
	return nil
}

// Wait returns the exit code. It kills a process that is still there after [Timeout], which gives -1.
func (c *Child) Wait() int {
	select {
	case <-c.done:
	case <-time.After(Timeout):
		_ = c.Cmd.Process.Kill()
		<-c.done
	}
	return c.Cmd.ProcessState.ExitCode()
}

// Stop shuts the process down and returns its exit code.
func (c *Child) Stop() int {
	_ = c.stdin.Close()
	return c.Wait()
}

func (c *Child) discard() {
	if c.Stop() != 0 {
		fmt.Fprintf(os.Stderr, "lodge-dev ended badly (%s):\n%s\n", c.Cmd.ProcessState, c.Output())
	}
	_ = os.RemoveAll(c.Dir)
}
