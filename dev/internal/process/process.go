// Package process runs programs so that neither they nor their descendants outlive this process.
//
// Each program leads a session of its own, which takes in the process groups
// that it makes. A watchdog process is told of every session, and ends those
// that are left when its pipe closes, however this process ended. Only a
// descendant that starts yet another session gets away.
package process

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// WatchdogName is the name under which this executable must call [Watchdog].
const WatchdogName = "lodge-dev-watchdog"

const (
	// outputDelay bounds the wait for output from a descendant that got away.
	outputDelay = 2 * time.Second
	// maxSweeps bounds the chase after processes that fork while they are being killed.
	maxSweeps = 50
)

// Supervisor starts processes under one watchdog.
type Supervisor struct {
	watchdog *exec.Cmd
	sessions io.WriteCloser
}

// NewSupervisor starts the watchdog.
func NewSupervisor() (*Supervisor, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find own executable: %w", err)
	}
	// In its own session, it survives a signal to this process's group.
	watchdog := &exec.Cmd{Path: self, Args: []string{WatchdogName}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	sessions, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, fmt.Errorf("start the watchdog: %w", err)
	}
	return &Supervisor{watchdog: watchdog, sessions: sessions}, nil
}

// Close ends every process that is left, and the watchdog.
func (s *Supervisor) Close() error {
	return errors.Join(s.sessions.Close(), s.watchdog.Wait())
}

// Process is a running program.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// Start starts cmd with its standard output and error copied to output.
func (s *Supervisor) Start(cmd *exec.Cmd, output io.Writer) (*Process, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = writer, writer, attributes()
	if err := cmd.Start(); err != nil {
		_ = reader.Close()
		return nil, err
	}
	session := cmd.Process.Pid
	fmt.Fprintln(s.sessions, session)

	p := &Process{cmd: cmd, done: make(chan struct{})}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		defer reader.Close()
		_, _ = io.Copy(output, reader)
	}()
	go func() {
		defer close(p.done)
		_ = cmd.Wait()
		// As in a container, the rest ends with the first process.
		killSessions(map[int]bool{session: true})
		fmt.Fprintln(s.sessions, -session)
		_ = reader.SetReadDeadline(time.Now().Add(outputDelay))
		<-copied
	}()
	return p, nil
}

// Done is closed once the program and its descendants have ended and their output is copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// Signal signals the program, unless it has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// ExitCode waits for the end, and returns the status as a shell would.
func (p *Process) ExitCode() int {
	<-p.done
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Watchdog reads sessions as they start (N) and end (-N), and kills the open ones when input ends.
func Watchdog(input io.Reader) {
	open := map[int]bool{}
	for lines := bufio.NewScanner(input); lines.Scan(); {
		if session, _ := strconv.Atoi(lines.Text()); session > 0 {
			open[session] = true
		} else {
			delete(open, -session)
		}
	}
	killSessions(open)
}

func killSessions(sessions map[int]bool) {
	killed := map[int]bool{}
	for range maxSweeps {
		before := len(killed)
		for _, pid := range processIDs() {
			if session, err := unix.Getsid(pid); err == nil && sessions[session] && !killed[pid] {
				_ = unix.Kill(pid, unix.SIGKILL)
				killed[pid] = true
			}
		}
		if len(killed) == before {
			return
		}
	}
}
