// Package session is one run of lodge-dev: it starts the parts in order, and stops them in reverse.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"lodge.dev/lodge/dev/internal/controlplane"
	"lodge.dev/lodge/dev/internal/image"
	"lodge.dev/lodge/dev/internal/node"
	"lodge.dev/lodge/dev/internal/pki"
	"lodge.dev/lodge/dev/internal/process"
	"lodge.dev/lodge/dev/internal/state"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/runtimes"
)

// Options are lodge-dev's flags.
type Options struct {
	Dir string
	// Port is the first of four: the public router, the internal router, storage and, if that one is free, the console.
	Port int
	// Bare runs Kubernetes alone.
	Bare bool
	// Demo runs the five steps of onboarding, and keeps that tenant.
	Demo     bool
	LogLevel slog.Level
	Out      io.Writer
}

type session struct {
	Options
	dir   *state.Dir
	log   *slog.Logger
	keys  pki.Files
	admin *rest.Config
	// undo holds what stops each part that has started.
	undo []func()
}

// Run serves until ctx ends. The process must end then, since that is what stops the control plane.
func Run(ctx context.Context, options Options) error {
	s := &session{Options: options}
	var err error
	if s.dir, err = state.Open(options.Dir); err != nil {
		return err
	}
	// The folder stays locked until the process ends, and etcd with it.
	if !s.Bare {
		if err := checkPorts(s.Port); err != nil {
			return err
		}
	}

	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer s.stop()
	go s.watchDisk(running)
	if err := s.start(running, fail); err != nil {
		fail(err)
	}
	<-running.Done()
	if ctx.Err() != nil {
		return nil
	}
	return s.explain(context.Cause(running))
}

func (s *session) start(ctx context.Context, fail func(error)) error {
	output := s.openLog()
	if !s.Bare {
		fmt.Fprintln(s.Out, "Starting Kubernetes and Lodge...")
	}
	var err error
	if s.keys, err = pki.Ensure(s.dir.State("pki")); err != nil {
		return err
	}
	etcd := s.dir.State("etcd")
	s.undo = append(s.undo, func() { controlplane.Cleanup(etcd) })
	s.admin, err = controlplane.Start(ctx, controlplane.Config{DataDir: etcd, PKI: s.keys, Disposable: s.Bare, Log: output, Fail: fail, Abort: s.abort})
	if err != nil {
		return err
	}
	kubeconfig, err := install.Kubeconfig(s.admin, corev1.NamespaceDefault)
	if err != nil {
		return err
	}
	if err := errors.Join(s.dir.Write(kubeconfigFile, kubeconfig), s.startNode(ctx)); err != nil {
		return err
	}
	if s.Bare {
		return s.announceBare()
	}
	return s.startLodge(ctx)
}

func (s *session) startNode(ctx context.Context) error {
	images, err := image.NewCatalog(s.dir.State("images"), runtimes.Files())
	if err != nil {
		return err
	}
	processes, err := process.NewSupervisor()
	if err != nil {
		return err
	}
	// Pods outlast the signal, so that calls in flight finish while Lodge stops.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	n, err := node.Start(ctx, node.Config{
		REST: s.admin, Dir: s.dir.State("pods"), PKI: s.keys, Images: images, Processes: processes, Log: s.log.With("component", "node"),
	})
	s.undo = append(s.undo, func() {
		cancel()
		if n != nil {
			n.Wait()
		}
		if err := processes.Close(); err != nil {
			fmt.Fprintln(os.Stderr, "warning: the watchdog failed:", err)
		}
	})
	return err
}

func (s *session) stop() {
	for i := len(s.undo) - 1; i >= 0; i-- {
		s.undo[i]()
	}
}
