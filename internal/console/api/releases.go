package api

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"lodge.dev/lodge/internal/client/release"
	"lodge.dev/lodge/internal/protocol/manage"
)

// loadTimeout is how long a change to a function waits for it to load.
const loadTimeout = 5 * time.Minute

func (s *Server) serveReleases() {
	of := func(in manage.InFunction) release.Releases {
		return release.Releases{Cluster: s.Cluster, Function: objectKey(in)}
	}
	handle(s, func(ctx context.Context, _ *call, in *manage.ListReleases) (manage.Page[manage.Release], error) {
		all, err := of(in.InFunction).List(ctx)
		if err != nil {
			return manage.Page[manage.Release]{}, err
		}
		return paged(all, in.Paging, func(r manage.Release) string { return fmt.Sprintf("%019d", math.MaxInt64-r.Number) })
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.GetRelease) (manage.Release, error) {
		return of(in.InFunction).Get(ctx, in.Version)
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.GetVersioning) (manage.Versioning, error) {
		return of(in.InFunction).Versioning(ctx)
	})
	handle(s, func(ctx context.Context, c *call, in *manage.Rollback) (manage.RolledBack, error) {
		done, err := of(in.InFunction).Rollback(ctx, in.Body.Version, cmp.Or(time.Duration(in.Body.TimeoutSeconds)*time.Second, loadTimeout))
		c.Detail = done.To
		return done, err
	})
}
