package main

import (
	"io"
	"log/slog"
	"strings"
	"testing"

	"k8s.io/klog/v2"
)

func TestCommandsPrintNoLibraryLogs(t *testing.T) {
	defer klog.CaptureState().Restore()
	var logged strings.Builder
	klog.SetSlogLogger(slog.New(slog.NewTextHandler(&logged, nil)))
	root := rootCommand(func(string) string { return "" })
	root.SetArgs([]string{"doctor", "Not_A_Name"})
	root.SetOut(io.Discard)
	if err := root.ExecuteContext(t.Context()); err == nil {
		t.Fatal("the name was accepted")
	}
	klog.Error("from a library")
	klog.Background().Error(io.EOF, "from a library")
	if logged.Len() > 0 {
		t.Errorf("klog still prints: %s", &logged)
	}
}
