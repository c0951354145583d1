package process

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestWatchdogKillsOnlyOpenSessions(t *testing.T) {
	start := func() *exec.Cmd {
		cmd := exec.Command("sleep", "60")
		cmd.SysProcAttr = attributes()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	open, closed := start(), start()
	Watchdog(strings.NewReader(fmt.Sprintf("%d\n%d\n-%[2]d\n", open.Process.Pid, closed.Process.Pid)))

	for cmd, want := range map[*exec.Cmd]syscall.Signal{open: syscall.SIGKILL, closed: syscall.SIGTERM} {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		if got := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(); got != want {
			t.Errorf("a process ended by %v, want %v", got, want)
		}
	}
}
