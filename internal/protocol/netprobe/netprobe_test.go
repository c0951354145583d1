package netprobe

import (
	"net"
	"testing"
	"time"
)

// port returns one that takes connections, or one that this test had and that now refuses them.
func port(t *testing.T, open bool) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if open {
		t.Cleanup(func() { listener.Close() })
	} else {
		listener.Close()
	}
	return listener.Addr().(*net.TCPAddr).Port
}

func TestDial(t *testing.T) {
	for name, tt := range map[string]struct {
		open, want Result
		patience   time.Duration
	}{
		"enforced":            {Result{Control: true}, Result{Control: true}, time.Minute},
		"not enforced":        {Result{true, true, true}, Result{true, true, true}, time.Second},
		"only ingress is":     {Result{true, false, true}, Result{true, false, true}, time.Second},
		"nothing is reached":  {Result{}, Result{}, time.Second},
		"all but the control": {Result{false, true, true}, Result{}, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			ports := Ports{port(t, tt.open.Control), port(t, tt.open.Ingress), port(t, tt.open.Egress)}
			if got := Dial(t.Context(), "127.0.0.1", ports, tt.patience); got != tt.want {
				t.Errorf("Dial() = %+v, want %+v", got, tt.want)
			}
		})
	}
}
