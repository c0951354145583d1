package doctor

import (
	"regexp"
	"testing"
)

func TestCustomersNeedNoKubernetes(t *testing.T) {
	jargon := regexp.MustCompile(`(?i)kube|helm|chart|namespace|executor|--`)
	for _, topic := range Remedies() {
		for _, remedy := range topic.Remedies {
			if advice := Advise(remedy.Reason); advice == "" || jargon.MatchString(advice) {
				t.Errorf("%s: %q", remedy.Reason, advice)
			}
		}
	}
	seen := map[string]bool{}
	for _, remedy := range customerRemedies() {
		for _, reason := range remedy.reasons {
			if _, known := remedyOf(reason); !known || seen[reason] {
				t.Errorf("%s is unknown, or has two remedies", reason)
			}
			seen[reason] = true
		}
	}
}
