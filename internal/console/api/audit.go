package api

import (
	"context"

	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) serveAudit() {
	handle(s, func(ctx context.Context, c *call, in *manage.ListAudit) (manage.Page[manage.AuditEntry], error) {
		return s.Accounts.Audit(ctx, c.owner(), in.Paging)
	})
	handle(s, func(ctx context.Context, c *call, in *manage.ListOperatorAudit) (manage.Page[manage.AuditEntry], error) {
		return s.Accounts.Audit(ctx, c.owner(), in.Paging)
	})
}
