package api

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/secret"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) serveVariables() {
	deployer := deploy.Deployer{Cluster: s.Cluster, Timeout: loadTimeout}

	handle(s, func(ctx context.Context, c *call, in *manage.ListVariables) (manage.Page[manage.Variable], error) {
		all, err := s.catalog(c).Variables(ctx, in.Function)
		if err != nil {
			return manage.Page[manage.Variable]{}, err
		}
		return paged(all, in.Paging, func(v manage.Variable) string { return v.Name + " " + v.Secret + " " + v.ConfigMap })
	})
	handle(s, func(ctx context.Context, c *call, in *manage.SetVariable) (none manage.None, err error) {
		spec := in.Body
		switch {
		case spec.Secret != "" && spec.Value != "":
			return none, invalid("give a value or a secret, not both")
		case spec.Secret == "" && spec.Key != "":
			return none, invalid("a key needs the secret that it is in")
		case spec.Secret != "":
			if err := s.secrets(c).Require(ctx, spec.Secret); err != nil {
				return none, err
			}
			c.Detail = "from secret " + spec.Secret
		}
		return none, deployer.SetVariable(ctx, objectKey(in.InFunction), in.Name, spec.Value, deploy.SecretKey{Secret: spec.Secret, Key: cmp.Or(spec.Key, in.Name)})
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.DeleteVariable) (manage.None, error) {
		return manage.None{}, deployer.UnsetVariable(ctx, objectKey(in.InFunction), in.Name)
	})
}

func (s *Server) serveSecrets() {
	handle(s, func(ctx context.Context, c *call, in *manage.ListSecrets) (manage.Page[manage.Secret], error) {
		all, err := s.secrets(c).List(ctx)
		if err != nil {
			return manage.Page[manage.Secret]{}, err
		}
		return paged(all, in.Paging, func(each manage.Secret) string { return each.Name })
	})
	handle(s, func(ctx context.Context, c *call, in *manage.SetSecret) (manage.Written, error) {
		values := map[string][]byte{}
		maps.Copy(values, in.Body.Binary)
		for key, value := range in.Body.Values {
			values[key] = []byte(value)
		}
		switch {
		case len(values) == 0:
			return manage.Written{}, invalid("give at least one key with its value")
		case len(values) < len(in.Body.Values)+len(in.Body.Binary):
			return manage.Written{}, invalid("a key is both in values and in binary")
		}
		written, err := s.secrets(c).Set(ctx, in.Name, values)
		if err == nil {
			c.Detail = fmt.Sprintf("keys %.200s", strings.Join(slices.Sorted(maps.Keys(values)), ", "))
		}
		return written, err
	})
	handle(s, func(ctx context.Context, c *call, in *manage.DeleteSecret) (manage.DeletedSecret, error) {
		usedBy, err := s.secrets(c).Delete(ctx, in.Name, in.Key, in.Force)
		if err == nil && in.Key != "" {
			c.Detail = "key " + in.Key
		}
		return manage.DeletedSecret{UsedBy: usedBy}, err
	})
}

func (s *Server) secrets(c *call) secret.Store {
	return secret.Store{Client: s.Cluster, Namespace: c.Tenant.Name, Customer: true}
}
