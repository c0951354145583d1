package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	authorizationv1 "k8s.io/api/authorization/v1"

	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/client/token"
)

const tokenTimeout = time.Minute

// tokenOwner says whose tokens a command is about.
type tokenOwner int

const (
	// ownTokens are the operator's for an operator's token that names no tenant, and else the tenant's.
	ownTokens tokenOwner = iota
	tenantsTokens
	operatorsTokens
)

// ownedTokens are those of a tenant, or of the operator if that is empty.
type ownedTokens struct {
	token.Keeper
	tenant string
	// mayBeOperators says that these are a tenant's, but the user could have meant the operator's.
	mayBeOperators bool
}

func (o ownedTokens) owner() string {
	if o.tenant == "" {
		return "the operator"
	}
	return fmt.Sprintf("tenant %q", o.tenant)
}

// tokenWay has the flags that say how tokens are reached.
type tokenWay struct {
	*kubeFlags
	at      gateway.Location
	storage string
}

func (k *kubeFlags) tokenWay(cmd *cobra.Command) *tokenWay {
	way := &tokenWay{kubeFlags: k}
	k.gateway(cmd, &way.at)
	cmd.Flags().StringVar(&way.storage, "storage", "", "URL of storage, for an operator's tokens (default $FISSION_STORAGESVC_URL, else a port-forward)")
	return way
}

// ownerFlag adds --operator, and returns what reads it.
func (*tokenWay) ownerFlag(cmd *cobra.Command) func() tokenOwner {
	operator := cmd.Flags().Bool("operator", false, "the operator's tokens, which belong to no tenant")
	return func() tokenOwner {
		if *operator {
			return operatorsTokens
		}
		return ownTokens
	}
}

func (w *tokenWay) with(cmd *cobra.Command, whose tokenOwner, run func(context.Context, ownedTokens) error) error {
	if whose == operatorsTokens && cmd.Flags().Changed("operator") && w.overrides.Context.Namespace != "" {
		return errors.New("the operator's tokens belong to no tenant, so give either -n or --operator")
	}
	api, err := w.session(cmd)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), tokenTimeout)
	defer cancel()
	var tokens ownedTokens
	switch {
	case api != nil:
		tokens, err = tokensInAPI(api, whose)
	case whose == operatorsTokens:
		tokens, err = w.inStorage(ctx)
	default:
		tokens, err = w.behindGateway(ctx)
	}
	if err != nil {
		return err
	}
	return run(ctx, tokens)
}

func tokensInAPI(api *remote.Session, whose tokenOwner) (ownedTokens, error) {
	operatorsOwn := whose == ownTokens && api.Who.Operator && api.Tenant == ""
	if whose == operatorsTokens || operatorsOwn {
		return ownedTokens{Keeper: token.OfOperator(api.Client)}, nil
	}
	in, err := api.In()
	return ownedTokens{Keeper: token.OfTenant(api.Client, in), tenant: in.Tenant, mayBeOperators: api.Who.Operator}, err
}

func (w *tokenWay) behindGateway(ctx context.Context) (ownedTokens, error) {
	if w.storage != "" {
		return ownedTokens{}, errors.New("--storage is for an operator's tokens; a tenant's are reached through the gateway")
	}
	c, namespace, err := w.connect()
	if err != nil {
		return ownedTokens{}, err
	}
	tenant, err := c.Tenant(ctx, namespace)
	if err != nil {
		return ownedTokens{}, err
	}
	g, err := gateway.New(c, tenant, w.at)
	if err != nil {
		return ownedTokens{}, err
	}
	return ownedTokens{Keeper: token.BehindGateway(g), tenant: namespace, mayBeOperators: true}, nil
}

func (w *tokenWay) inStorage(ctx context.Context) (ownedTokens, error) {
	c, _, err := w.connect()
	if err != nil {
		return ownedTokens{}, err
	}
	if err := requireOperator(ctx, c, w.at.LodgeNamespace, "an operator's tokens"); err != nil {
		return ownedTokens{}, err
	}
	address, err := w.reachStorage(ctx, w.storage, w.at.LodgeNamespace)
	return ownedTokens{Keeper: token.InStorage(address)}, err
}

// requireOperator goes before a request to storage, which takes whoever reaches it for the operator. Its
// address may be left over in a shell that now has a tenant's kubeconfig. What names the request, in the plural.
func requireOperator(ctx context.Context, c *cluster.Cluster, lodgeNamespace, what string) error {
	may := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "create", Resource: "pods", Subresource: "portforward", Namespace: lodgeNamespace},
	}}
	if err := c.Create(ctx, may); err != nil {
		return fmt.Errorf("check your rights: %w", err)
	}
	if !may.Status.Allowed {
		return fmt.Errorf("%s need the operator's rights: to create pods/portforward in namespace %q", what, lodgeNamespace)
	}
	return nil
}
