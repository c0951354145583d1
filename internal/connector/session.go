package connector

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"lodge.dev/lodge/internal/connector/queue"
	"lodge.dev/lodge/internal/protocol/broker"
	"lodge.dev/lodge/internal/protocol/inpod"
)

var errNoAPIServer = errors.New("the API server does not give the Secret")

// link is a part's wish to stay connected.
type link struct {
	broker.Connection
	state *state
	// defaults are the settings that the tenant need not give.
	defaults map[string]string
	// use returns when ctx has ended, which fail brings about.
	use func(ctx context.Context, conn queue.Conn, fail func(error)) error
}

// keep runs one session after another until ctx ends. Each reads the Secret anew.
func (c *connector) keep(ctx context.Context, l link) {
	pauses := c.pace.backoff()
	for ctx.Err() == nil {
		began := time.Now()
		c.session(ctx, l)
		if time.Since(began) > c.pace.longestPause {
			pauses = c.pace.backoff()
		}
		pauses.wait(ctx)
	}
}

// session lasts until the broker fails or the Secret changes.
func (c *connector) session(ctx context.Context, l link) {
	var watcher sync.WaitGroup
	ctx, end := context.WithCancel(ctx)
	defer end()
	var first sync.Once
	fail := func(err error) {
		first.Do(func() {
			// What fails after the session was ended on purpose is no news.
			if ctx.Err() == nil {
				end()
				l.state.broken(err)
			}
		})
	}

	kind, err := kindOf(l.Type)
	if err != nil {
		fail(err)
		return
	}
	settings, err := c.settings(ctx, l)
	if err != nil {
		fail(err)
		return
	}
	l.state.use(settings)
	dialing, cancel := context.WithTimeout(ctx, queue.Timeout)
	conn, err := kind.dial(dialing, settings)
	cancel()
	if err != nil {
		fail(err)
		return
	}
	defer conn.Close()

	watcher.Go(func() {
		every(ctx, c.pace.ping, func() {
			ctx, cancel := context.WithTimeout(ctx, queue.Timeout)
			defer cancel()
			if err := conn.Ping(ctx); err != nil {
				fail(fmt.Errorf("the connection is lost: %w", err))
			}
		})
	})
	watcher.Go(func() {
		every(ctx, c.pace.reread, func() {
			// An API server that is away is no reason to leave a broker that is not.
			if now, err := c.settings(ctx, l); errors.Is(err, queue.ErrSettings) {
				fail(err)
			} else if err == nil && !now.Equal(settings) {
				end()
			}
		})
	})
	if err := l.use(ctx, conn, fail); err != nil {
		fail(err)
	}
	end()
	watcher.Wait()
}

func (c *connector) settings(ctx context.Context, l link) (*queue.Settings, error) {
	var secret inpod.Secret
	if l.Secret != "" {
		switch err := c.readSecret(ctx, l.Secret, &secret); {
		case errors.Is(err, inpod.ErrNotFound):
			return nil, queue.Bad("Secret %q does not exist in namespace %q", l.Secret, c.namespace)
		case err != nil:
			return nil, fmt.Errorf("%w %q: %w", errNoAPIServer, l.Secret, err)
		case secret.Type == inpod.TypeAccountToken:
			return nil, queue.Bad("Secret %q has the type %s, and a broker may not be sent a service-account token", l.Secret, secret.Type)
		}
	}
	return queue.NewSettings(secret.Data, l.defaults, l.Settings), nil
}

func (c *connector) readSecret(ctx context.Context, name string, secret *inpod.Secret) error {
	ctx, cancel := context.WithTimeout(ctx, queue.Timeout)
	defer cancel()
	reader, err := inpod.NewReader(c.apiServer, c.root, c.namespace, &http.Transport{DisableKeepAlives: true, TLSHandshakeTimeout: queue.Timeout})
	if err != nil {
		return err
	}
	defer reader.Close()
	return reader.Get(ctx, "/api/v1", "secrets", name, secret)
}
