package process

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func processIDs() []int {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for i := range processes {
		// To getsid and kill, 0 means the caller.
		if pid := int(processes[i].Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}
