package session

import (
	"flag"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"gopkg.in/natefinch/lumberjack.v2"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	logFile           = "lodge.log"
	kubernetesLogFile = "kubernetes.log"
	// Each log is rotated at this size, and one older file is kept.
	maxLogMegabytes = 20
)

// openLog sends Lodge's log to one file and Kubernetes' to another, which it returns.
func (s *session) openLog() io.Writer {
	open := func(name string) io.Writer {
		return &lumberjack.Logger{Filename: s.dir.File(name), MaxSize: maxLogMegabytes, MaxBackups: 1}
	}
	s.log = slog.New(slog.NewTextHandler(open(logFile), &slog.HandlerOptions{Level: s.LogLevel}))
	slog.SetDefault(s.log)
	ctrllog.SetLogger(logr.FromSlogHandler(s.log.Handler()))

	kubernetes := open(kubernetesLogFile)
	flags := flag.NewFlagSet("klog", flag.ExitOnError)
	klog.InitFlags(flags)
	// What is fatal still reaches the terminal, since the process ends with it.
	_ = flags.Parse([]string{"-logtostderr=false", "-one_output", "-stderrthreshold=FATAL"})
	klog.SetOutput(kubernetes)
	return kubernetes
}
