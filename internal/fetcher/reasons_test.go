package fetcher

import (
	"os/exec"
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func TestReasonsAreTheAPIs(t *testing.T) {
	for ours, api := range map[string]string{
		reasonSecretNotFound:    lodgev1.ReasonSecretNotFound,
		reasonConfigMapNotFound: lodgev1.ReasonConfigMapNotFound,
		reasonDownloadFailed:    lodgev1.ReasonDownloadFailed,
		reasonChecksumMismatch:  lodgev1.ReasonChecksumMismatch,
		reasonBadArchive:        lodgev1.ReasonBadArchive,
		reasonLoadFailed:        lodgev1.ReasonLoadFailed,
		reasonBuildFailed:       lodgev1.ReasonBuildFailed,
		reasonUploadFailed:      lodgev1.ReasonUploadFailed,
	} {
		if ours != api {
			t.Errorf("the fetcher says %q where the API says %q", ours, api)
		}
	}
}

func TestLinksNoLargeLibrary(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for module := range strings.FieldsSeq(string(out)) {
		if module != "lodge.dev/lodge" && module != "golang.org/x/text" {
			t.Errorf("the fetcher links %s", module)
		}
	}
}
