package rights

import (
	"slices"
	"strings"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	fission = "fission.io"
	lodge   = "lodge.dev"
	rbac    = "rbac.authorization.k8s.io"

	manage = "get create patch delete"
)

// Roles returns the table. After a change, change the chart to match and run
// `go test ./internal/model/rights -update`, which rewrites the manual's copy.
func Roles() []Role {
	return []Role{
		{Executor, Cluster, ExecutorClusterRole, slices.Concat([]Rule{
			{"get list watch", "", "namespaces", "", "Learn which namespaces are tenants"},
			{"list watch", lodge, "tenantplans", "", "Learn each tenant's limits"},
			{"get list watch create delete", lodge, "tenants", "", "Keep a Tenant in each tenant, even one whose onboarding fails"},
			{"patch", lodge, "tenants/status tenantplans/status", "", "Report on onboarding and on plans"},
		}, onTenantKinds(fission), onTenantKinds(lodge), []Rule{
			{"create patch", "", "events", "", "Record faults and recoveries"},
			{"list watch", "", "pods serviceaccounts resourcequotas limitranges", "", "Follow its own objects, selected by label, and see drift"},
			{"list watch", "apps", "deployments", "", "Follow newdeploy and container functions"},
			{"list watch", "autoscaling", "horizontalpodautoscalers", "", "Follow their autoscalers"},
			{"list watch", "networking.k8s.io", "networkpolicies", "", "See drift in a tenant's policy"},
			{"list watch", "discovery.k8s.io", "endpointslices", "kubernetes", "Keep the API server reachable for fetchers when a plan limits egress"},
			{"list watch create", rbac, "rolebindings", "", "Make a tenant's bindings, and see drift in them"},
			{"get patch delete", rbac, "rolebindings", ExecutorBinding + " " + FetcherBinding + " " + ConsoleBinding, "Repair and remove them"},
			{"bind", rbac, "clusterroles", ExecutorRole + " " + FetcherRole + " " + ConsoleRole, "Grant these roles without holding their rights cluster-wide"},
		})},
		{Executor, Home, "fission-executor", []Rule{
			{"create", "coordination.k8s.io", "leases", "", "Start the first leader election"},
			{"get update", "coordination.k8s.io", "leases", lease.LeaderLease, "Elect a leader"},
			{"get update", "", "secrets", "lodge-mesh-key lodge-signing-key", "Make and read Lodge's keys"},
			{"get update", "", "configmaps", "lodge-timers", "Tell the next leader which timers have fired"},
			{"get", "", "configmaps", "lodge-queues", "Tell which message-queue triggers are older than Lodge's serving of them"},
			{"list watch create patch delete", "networking.k8s.io", "ingresses", "", "Serve createingress and custom domains"},
			{"list watch create patch delete", "gateway.networking.k8s.io", "httproutes", "", "Serve custom domains through a Gateway"},
			{"list watch", "cert-manager.io", "certificates", "", "Tell whether a custom domain has its certificate, without reading its Secret"},
			{"get update patch", "", "configmaps", "lodge-routers", "Tell the next leader which routers hold slots"},
		}},
		{Executor, Shared, "lodge-shared-spares", []Rule{
			{manage, "", "pods", "", "Run the spares that tenants share"},
			{"get", "", "pods/log", "", "Keep their logs, and report why one failed"},
			{"list", "", "events", "", "Report why a node cannot set one up"},
			{"create", "networking.k8s.io", "networkpolicies", "", "Give them their plan's egress"},
			{"get patch", "networking.k8s.io", "networkpolicies", "egress-open egress-external egress-closed", "Repair those policies"},
		}},
		{Executor, Tenant, ExecutorRole, []Rule{
			{manage, "", "serviceaccounts resourcequotas limitranges", "", "Provision the fetcher's account, and the plan's quota and defaults"},
			{manage, "networking.k8s.io", "networkpolicies", "", "Isolate the tenant's pods"},
			{"create", "authorization.k8s.io", "localsubjectaccessreviews", "", "Prove that the grants work"},
			{manage, "", "pods", "", "Run pool and build pods"},
			{"get", "", "pods/log", "", "Keep the output of functions and builds, and report why one failed"},
			{"list", "", "events", "", "Report why a node cannot set up a pod"},
			{manage, "apps", "deployments", "", "Run newdeploy and container functions"},
			{"get update patch", "apps", "deployments/scale", "", "Scale them to and from zero"},
			{manage, "autoscaling", "horizontalpodautoscalers", "", "Scale them with load"},
			{"get", "", "secrets configmaps", "", "Notice when one that a function uses is missing or has changed"},
			{"update", fission, "environments/finalizers packages/finalizers functions/finalizers functionversions/finalizers", "", "Set owner references on clusters that check them"},
			{"create delete", fission, "functionversions", "", "Publish versions, and prune old ones"},
			{"create patch delete", fission, "packages", "", "Keep each version's copy of its code; an admission policy keeps it from other Packages"},
			{"patch", fission, "httptriggers functionaliases", "", "Shift a canary's weights"},
			{"list watch", "", "services replicationcontrollers", "", "Serve watch triggers"},
			{"list watch", "batch", "jobs", "", "Serve watch triggers"},
		}},
		{Fetcher, Tenant, FetcherRole, []Rule{
			{"get", "", "secrets configmaps", "", "Give a function the ones that it names, as files"},
			{"get", fission, "packages", "", "Give a build its inline source"},
		}},
		{Router, Cluster, "lodge-router", []Rule{
			{"list watch", "", "namespaces", "", "Learn which namespaces are tenants"},
			{"list watch", lodge, "tenantplans", "", "Learn each tenant's limits"},
			{"list watch", lodge, "tenants", "", "Learn which tenant holds each custom domain"},
			{"list watch", fission, "functions functionversions functionaliases httptriggers", "", "Build the route table"},
			{"list watch", "", "pods", "", "Tell whose pod calls the internal port"},
			{"create", "authentication.k8s.io", "tokenreviews", "", "Check callers of the gateway"},
		}},
		{Router, Home, "fission-router", []Rule{
			{"get", "", "secrets", "lodge-mesh-key", "Authenticate to Lodge's other processes"},
			{"get list watch", "coordination.k8s.io", "leases", "", "Find the leading executor"},
		}},
		{Storage, Cluster, "lodge-storage", []Rule{
			{"list watch", "", "namespaces", "", "Learn which namespaces are tenants"},
			{"list watch", lodge, "tenantplans", "", "Learn how much each may store"},
			{"list watch", lodge, "tenants", "", "Keep a tenant's last terms when its plan is deleted"},
			{"get list", fission, "packages", "", "Check an upload's proof, and prune only unused archives"},
			{"create", "authentication.k8s.io", "tokenreviews", "", "Learn whose token a caller has"},
			{"create", "authorization.k8s.io", "subjectaccessreviews", "", "Tell whether that caller is the operator"},
		}},
		{Storage, Home, "fission-storagesvc", []Rule{
			{"get", "", "secrets", "lodge-mesh-key", "Authenticate Lodge's other processes, and check tickets"},
		}},
		{Console, Cluster, "lodge-console", []Rule{
			{"get list watch", "", "namespaces", "", "Learn which namespaces are tenants"},
			{"patch", "", "namespaces", "", "Set a tenant's plan, hosts and suspension, and remove it; an admission policy keeps it to those keys, and to tenants"},
			{"get list watch", lodge, "tenantplans tenants", "", "Show each tenant's limits and state"},
		}},
		{Console, Cluster, ConsoleCreatorRole, []Rule{
			{"create delete", "", "namespaces", "", "Only with `console.createTenants`: sign customers up, and purge them; an admission policy keeps it to its own namespaces"},
		}},
		{Console, Tenant, ConsoleRole, []Rule{
			{"get list watch create update patch delete deletecollection", fission, strings.Join(tenantKinds(fission), " "), "", "Deploy and manage functions for the tenant's users"},
			{"get list watch create update patch delete", "", "secrets configmaps", "", "Keep their variables and keys"},
			{"get list watch", "", "pods events resourcequotas limitranges", "", "Explain what does not work"},
			{"get", "", "pods/log", "", "Show the output of builds and of running pods"},
			{"create", "", "serviceaccounts/token", string(Fetcher), "Call the gateway as the tenant"},
		}},
	}
}

// tenantKinds returns the resources of a group that tenants write.
func tenantKinds(group string) (kinds []string) {
	for _, kind := range kube.TenantKinds() {
		if kind.Group == group {
			kinds = append(kinds, kind.Resource)
		}
	}
	return kinds
}

// onTenantKinds returns the executor's rules for the kinds of a group that tenants write, if it has any.
func onTenantKinds(group string) []Rule {
	kinds := tenantKinds(group)
	if len(kinds) == 0 {
		return nil
	}
	return []Rule{
		{"get list watch", group, strings.Join(kinds, " "), "", "Read all tenants' objects through one watch for each kind"},
		{"patch", group, strings.Join(kinds, "/status ") + "/status", "", "Report on each object, also in a namespace that is not a tenant"},
	}
}
