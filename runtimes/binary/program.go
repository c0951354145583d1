package binary

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const (
	// stopGrace is how long a program has to end by itself.
	stopGrace = 20 * time.Second
	// outputDelay bounds the wait for the output of children that outlive the program.
	outputDelay = 2 * time.Second
	// tailBytes leaves room for the cause in a Function's status.
	tailBytes = 1000
)

// program is a running server, with the processes that it starts.
type program struct {
	cmd    *exec.Cmd
	output tail
	done   chan struct{}
}

func startProgram(command []string, port string) (*program, error) {
	p := &program{cmd: exec.Command(command[0], command[1:]...), done: make(chan struct{})}
	p.cmd.Env = append(p.cmd.Environ(), "PORT="+port)
	p.cmd.Stdout, p.cmd.Stderr = io.MultiWriter(&p.output, os.Stdout), io.MultiWriter(&p.output, os.Stderr)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.cmd.WaitDelay = outputDelay
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("start the program: %w", err)
	}
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // exitCode has the outcome
		p.signal(syscall.SIGKILL)
	}()
	return p, nil
}

// signal reaches the whole group, since a shell passes none on.
func (p *program) signal(signal syscall.Signal) {
	select {
	case <-p.done: // The group's number may be another's by now.
	default:
		_ = syscall.Kill(-p.cmd.Process.Pid, signal)
	}
}

func (p *program) stop() {
	p.signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(stopGrace):
		p.kill()
	}
}

func (p *program) kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

// exitCode waits for the end, and returns the status as a shell would.
func (p *program) exitCode() int {
	<-p.done
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode()
}

// listeners returns the addresses on which the program's processes listen, where /proc tells.
func (p *program) listeners() []string {
	const listening = 10
	system, err := procfs.NewDefaultFS()
	if err != nil {
		return nil
	}
	// Processes come and go meanwhile, and IPv6 may be off: what cannot be read is left out.
	var open, found []string
	processes, _ := system.AllProcs()
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil && stat.PGRP == p.cmd.Process.Pid {
			targets, _ := process.FileDescriptorTargets()
			open = append(open, targets...)
		}
	}
	v4, _ := system.NetTCP()  //nolint:staticcheck // netlink is faster, but this runs only to explain a failure
	v6, _ := system.NetTCP6() //nolint:staticcheck // as above
	for _, socket := range append(v4, v6...) {
		if socket.St != listening || !slices.Contains(open, fmt.Sprintf("socket:[%d]", socket.Inode)) {
			continue
		}
		place := fmt.Sprintf("port %d", socket.LocalPort)
		if !socket.LocalAddr.IsUnspecified() {
			place += " of " + socket.LocalAddr.String()
		}
		found = append(found, place)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), ""))
}
