package port

import (
	"errors"
	"net"
	"syscall"
	"testing"
)

func TestReservation(t *testing.T) {
	run, err := ReserveRun(2)
	if err != nil {
		t.Fatal(err)
	}
	defer run.Release()

	rival := &Reservation{Number: run.Number + 1}
	defer rival.Release()
	if err := rival.take(1); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("taking a reserved port: got %v, want EADDRINUSE", err)
	}
	listener, err := net.Listen("tcp4", run.Address())
	if err != nil {
		t.Fatalf("the holder cannot listen: %v", err)
	}
	defer listener.Close()
	if err := tryBind(run.Number); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("trying a port with a listener: got %v, want EADDRINUSE", err)
	}
}
