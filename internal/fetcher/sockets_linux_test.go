package fetcher

import (
	"net"
	"slices"
	"testing"
)

func TestKernelAndTablesAgree(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				t.Skip(err)
			}
			defer listener.Close()
			port := listener.Addr().(*net.TCPAddr).Port
			asked, err := askKernel(port, stateListening)
			if err != nil {
				t.Skipf("this kernel has no sock_diag: %v", err)
			}
			// The tables may skip a line while other tests open sockets.
			var read []socketID
			agree := func() bool { return len(asked) > 0 && slices.Contains(read, asked[0]) }
			for try := 0; try < 10 && !agree(); try++ {
				read, _ = readTables(port, stateListening)
			}
			if !agree() {
				t.Errorf("the kernel says %v, and the tables %v", asked, read)
			}
		})
	}
}

func BenchmarkFindListener(b *testing.B) {
	b.Run("kernel", func(b *testing.B) {
		for b.Loop() {
			if _, err := askKernel(1, stateListening); err != nil {
				b.Skip(err)
			}
		}
	})
	b.Run("tables", func(b *testing.B) {
		for b.Loop() {
			readTables(1, stateListening)
		}
	})
}
