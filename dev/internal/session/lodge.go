package session

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/cli/checklist"
	"lodge.dev/lodge/internal/client/verify"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/router"
	"lodge.dev/lodge/internal/router/login"
	"lodge.dev/lodge/internal/storage"
)

const (
	readyTimeout  = 5 * time.Minute
	demoTenant    = "layer1"
	consoleOffset = 3
)

// checkPorts fails before anything slow has started.
func checkPorts(first int) error {
	uses := []string{"the public router", "the internal router", "storage"}
	if last := 1<<16 - len(uses); first < 1 || first > last {
		return fmt.Errorf("--port %d: want a port from 1 to %d", first, last)
	}
	for offset, use := range uses {
		listener, err := net.Listen("tcp4", port.Address(first+offset))
		if errors.Is(err, syscall.EADDRINUSE) {
			return fmt.Errorf("port %d, for %s, is in use: lodge-dev needs ports %d to %d, so free it or choose another --port", first+offset, use, first, first+len(uses)-1)
		}
		if err != nil {
			return fmt.Errorf("open the port for %s: %w", use, err)
		}
		_ = listener.Close()
	}
	return nil
}

// consolePort returns the port after the other three if it is free, and else 0, for any.
func (s *session) consolePort() int {
	listener, err := net.Listen("tcp4", port.Address(s.Port+consoleOffset))
	if err != nil {
		fmt.Fprintf(s.Out, "Port %d is not free, so the console takes another.\n", s.Port+consoleOffset)
		return 0
	}
	_ = listener.Close()
	return s.Port + consoleOffset
}

func (s *session) startLodge(ctx context.Context) error {
	if err := install.Apply(ctx, s.admin); err != nil {
		return fmt.Errorf("install Lodge: %w", err)
	}
	gate, err := login.FromEnv(os.Getenv)
	if err != nil {
		return err
	}
	lodge, err := stack.New(stack.Config{
		Admin: s.admin, Log: s.log, ArchiveDir: s.dir.State("archives"), Port: s.Port, WithConsole: true, ConsolePort: s.consolePort(),
		Rules: membership.Rules{Installed: []string{corev1.NamespaceDefault}, DefaultPlan: "default", Domain: stack.Domain},
		Tuning: stack.Tuning{
			Router: func(config *router.Config) { config.Login = gate },
			// Packages then name storage by its Service, which stays true after a restart on another port.
			Storage: func(config *storage.Config) { config.URL = "" },
		},
	})
	if err != nil {
		return err
	}
	s.undo = append(s.undo, lodge.Close)
	if err := startServers(ctx, lodge); err != nil {
		return err
	}
	link, err := signInLink(ctx, lodge)
	if err != nil {
		// The rest of Lodge works without the database, and the doctor can then tell what ails it.
		fmt.Fprintln(s.Out, "warning:", err)
		link = lodge.PagesURL()
	}
	if err := s.announce(lodge, link); err != nil || !s.Demo {
		return err
	}
	s.demo(ctx, lodge)
	fmt.Fprintf(s.Out, "See it all in the console:\n\n  %s\n\n", link)
	return nil
}

// startServers lets the executor go first, since the others wait for the key that it makes.
func startServers(ctx context.Context, lodge *stack.Stack) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	executor := lodge.Executors[0]
	if err := executor.Start(); err != nil {
		return err
	}
	if err := executor.AwaitReady(ctx); err != nil {
		return err
	}
	if err := lodge.Start(); err != nil {
		return err
	}
	return lodge.AwaitReady(ctx)
}

// demo may fail for the user's own reasons, such as a suspension, and mending those takes a running Lodge.
func (s *session) demo(ctx context.Context, lodge *stack.Stack) {
	fmt.Fprintln(s.Out)
	printer := checklist.Printer{Out: s.Out}
	result, err := verify.Run(ctx, s.admin, verify.Options{Report: printer.Print, RouterURL: lodge.Routers[0].URL(stack.Public), Tenant: demoTenant, Keep: true})
	printer.Totals(result)
	if err != nil {
		fmt.Fprintf(s.Out, "\nThe tenant %s does not answer, but Lodge keeps running: %v\n\n", demoTenant, err)
		return
	}
	fmt.Fprintf(s.Out, "\nThe tenant %s keeps serving. Try it:\n\n  %s\n\n", demoTenant, checklist.Curl(result))
	if err := s.demoSharedSpares(ctx, lodge); err != nil && ctx.Err() == nil {
		fmt.Fprintf(s.Out, "The tenant %s, which shows shared spares, does not answer: %v\n\n", guest, err)
	}
}
