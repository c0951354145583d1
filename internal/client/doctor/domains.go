package doctor

import (
	"cmp"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/hostname"
)

// domains gives warnings only, since the tenant's other hosts still serve.
func (s *site) domains() {
	if s.tenant == nil {
		return
	}
	for _, domain := range s.tenant.Status.Domains {
		about := s.about("Domain")
		// The name goes into the remedy's command.
		about.name, _ = hostname.Granted(domain.Host)
		if remedy, _ := remedyOf(domain.Reason); remedy.Well {
			s.ok(about, "%s", cmp.Or(domain.Message, "is ready at "+domain.URL))
			continue
		}
		check := s.add(about, Warning, domain.Reason, "%s", domain.Message)
		if domain.Reason == lodgev1.ReasonIngressRefused {
			check.Remedy = "An operator finds the cause in the executor's log: `kubectl logs -n " + s.LodgeNamespace + " -l app.kubernetes.io/component=executor --tail=50`."
		}
	}
}
