package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// migration lists what Lodge would refuse, or not serve, of a Fission install.
func (e *exam) migration(ctx context.Context) {
	e.ok(subject{link: linkMigration}, "this report lists what Lodge would refuse or not serve of Fission's objects and settings")
	watched, known := e.fissionSettings(ctx)

	inv := e.readObjects(ctx)
	var names []string
	for _, kind := range inv.kinds {
		names = slices.AppendSeq(names, maps.Keys(kind.shelf))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		s := &site{exam: e, inventory: inv, name: name, plan: membership.PlanOf(nil), specsOnly: true}
		if why := e.rules.Reserved(name); why != nil {
			e.problem(s.about(linkLabel), Fault, why).Remedy = "Move its objects to another namespace first; Lodge will not serve them here."
		} else if known && !slices.Contains(watched, name) {
			e.add(s.about(linkLabel), Warning, lodgev1.ReasonNotATenant, "it holds objects, but Fission's list of namespaces does not name it")
		}
		before := len(e.checks)
		s.objects(ctx)
		all := len(e.checks) - before
		amiss := slices.DeleteFunc(e.checks[before:], func(check Check) bool { return check.Verdict == OK })
		e.checks = e.checks[:before+len(amiss)]
		s.sharedPods()
		e.ok(s.about(linkMigration), "%d objects have nothing that Lodge refuses", all-len(amiss))
	}
}

// fissionSettings returns the namespaces that Fission serves, if its executor can be read.
func (e *exam) fissionSettings(ctx context.Context) (watched []string, known bool) {
	about := subject{link: linkMigration, name: "settings"}
	var deployments appsv1.DeploymentList
	if err := e.client.List(ctx, &deployments, client.InNamespace(e.LodgeNamespace)); err != nil {
		e.unread(about, "list Deployments in namespace "+e.LodgeNamespace, err)
		return nil, false
	}
	i := slices.IndexFunc(deployments.Items, func(d appsv1.Deployment) bool { return d.Name == executor })
	if i < 0 {
		e.add(about, Skipped, "", "namespace %s has no Deployment executor; give Fission's with --lodge-namespace", e.LodgeNamespace)
		return nil, false
	}
	getenv := environment(&deployments.Items[i])
	if watched = membership.InstalledFromEnv(getenv); len(watched) == 0 {
		watched = []string{"default"}
	}
	kept := slices.DeleteFunc(slices.Clone(watched), func(name string) bool { return e.rules.Reserved(name) != nil })
	e.ok(about, "to keep Fission's namespaces, install the chart with --set 'namespaces={%s}'", strings.Join(kept, ","))

	for _, variable := range []string{"FISSION_FUNCTION_NAMESPACE", "FISSION_BUILDER_NAMESPACE"} {
		if elsewhere := getenv(variable); elsewhere != "" && elsewhere != "default" {
			e.add(subject{link: linkMigration, name: variable}, Fault, lodgev1.ReasonNotServed,
				"Fission runs these pods of namespace default in %q; Lodge runs a tenant's pods in its own namespace", elsewhere).Remedy =
				"Give namespace default the pull secrets, quotas and network policies that those pods rely on, and drop the setting."
		}
	}
	return watched, true
}

func (s *site) sharedPods() {
	for _, env := range s.environments[s.name] {
		if env.Spec.AllowedFunctionsPerContainer == "infinite" {
			s.add(subject{s.kindOf(&fissionv1.Environment{}), s.name, env.Name}, Warning, lodgev1.ReasonNotServed,
				"allowedFunctionsPerContainer is infinite, but in Lodge a pod serves one function").Remedy =
				"Allow for a pod for each function that is in use."
		}
	}
}
