package backup

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stream takes names and contents in turn.
func stream(t *testing.T, manifest Manifest, recipients []age.Recipient, entries ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := newWriter(&out, recipients, manifest)
	must(t, err)
	for pair := range slices.Chunk(entries, 2) {
		must(t, w.add(pair[0], int64(len(pair[1])), strings.NewReader(pair[1])))
	}
	must(t, w.close())
	return out.Bytes()
}

func manifestOf(tenant string) Manifest {
	return Manifest{Format: Format, ID: "b1", Created: time.Unix(1e9, 0).UTC(), Tenant: tenant, StorageURL: "http://127.0.0.1:1"}
}

func member(name string) []string {
	return []string{"tenants/" + name + "/tenant.json", `{"namespace":{"metadata":{"name":"` + name + `","uid":"old-` + name + `"}}}`}
}

func object(apiVersion, kind, namespace, more string) string {
	return `{"apiVersion":"` + apiVersion + `","kind":"` + kind + `","metadata":{"name":"x","namespace":"` + namespace + `"}` + more + `}`
}

func acme(entries ...string) []string {
	return slices.Concat(member("acme"), []string{"tenants/acme/objects/Secret/x.json", object("v1", "Secret", "acme", `,"data":{"k":"c2VjcmV0"}`)}, entries)
}

func verify(t *testing.T, data []byte, tenant string, identities ...age.Identity) (*Verified, error) {
	return Verify(t.Context(), Source{File: bytes.NewReader(data), Tenant: tenant, Identities: identities})
}

func TestAStreamThatIsCutAnywhereIsRefused(t *testing.T) {
	whole := stream(t, manifestOf(""), nil, acme("tenants/acme/archives/a", rand.Text())...)
	_, err := verify(t, whole, "")
	must(t, err)
	for length := len(manifestName); length < len(whole); length++ {
		if _, err := verify(t, whole[:length], ""); !errors.Is(err, ErrTruncated) {
			t.Fatalf("%d of %d bytes: %v", length, len(whole), err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	key, err := age.GenerateX25519Identity()
	must(t, err)
	other, err := age.GenerateX25519Identity()
	must(t, err)
	entries := acme("tenants/acme/archives/a", strings.Repeat("code", 50_000))
	plain, sealed := stream(t, manifestOf(""), nil, entries...), stream(t, manifestOf(""), []age.Recipient{key.Recipient()}, entries...)
	if bytes.Contains(sealed, []byte("c2VjcmV0")) {
		t.Error("the encrypted stream shows a Secret")
	}
	altered := func(old, by string) []byte { return bytes.Replace(plain, []byte(old), []byte(by), 1) }
	flipped := slices.Clone(sealed)
	flipped[len(flipped)/2] ^= 1
	newer := manifestOf("")
	newer.Format++
	secret := bytes.Index(plain, []byte("tenants/acme/objects"))

	for name, tt := range map[string]struct {
		data []byte
		key  []age.Identity
		want error
		says string
	}{
		"plain":            {data: plain},
		"encrypted":        {data: sealed, key: []age.Identity{other, key}},
		"empty":            {want: ErrTruncated, says: "empty"},
		"text":             {data: []byte("hello"), want: ErrNotABackup},
		"long text":        {data: bytes.Repeat([]byte("hello"), 500), want: ErrNotABackup},
		"gzip":             {data: []byte("\x1f\x8b\x08"), want: ErrNotABackup, says: "gunzip"},
		"altered archive":  {data: altered("codecode", "codeCode"), want: ErrDamaged, says: "archives/a"},
		"altered value":    {data: altered("c2VjcmV0", "c2VjcmV1"), want: ErrDamaged, says: "Secret/x.json"},
		"broken JSON":      {data: altered(`"kind":`, `"kind";`), want: ErrDamaged, says: "Secret/x.json"},
		"altered manifest": {data: altered(`"b1"`, `"b2"`), want: ErrDamaged, says: manifestName},
		"altered header":   {data: altered("archives/a", "archives/b"), want: ErrDamaged},
		"removed entry":    {data: slices.Concat(plain[:secret], plain[secret+2*tarBlock:]), want: ErrDamaged},
		"two in one":       {data: slices.Concat(plain, plain), want: ErrDamaged, says: "follows"},
		"newer":            {data: stream(t, newer, nil), want: ErrNewer, says: "format 2"},
		"no key":           {data: sealed, want: ErrEncrypted},
		"wrong key":        {data: sealed, key: []age.Identity{other}, want: ErrWrongKey},
		"encrypted, flip":  {data: flipped, key: []age.Identity{key}, want: ErrDamaged},
		"encrypted, cut":   {data: sealed[:len(sealed)-1], key: []age.Identity{key}, want: ErrDamaged, says: "cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := verify(t, tt.data, "", tt.key...)
			misworded := err != nil && !strings.Contains(err.Error(), tt.says)
			if !errors.Is(err, tt.want) || misworded {
				t.Errorf("got %v, want %v with %q", err, tt.want, tt.says)
			}
		})
	}
	if _, err := verify(t, plain, "", key); err == nil {
		t.Error("a plain file passes for an encrypted one")
	}
}

func TestATenantsStreamHasNothingElse(t *testing.T) {
	const place = "tenants/acme/objects/x.json"
	for name, entries := range map[string][]string{
		"another tenant":      member("rival"),
		"another namespace":   {place, object("v1", "Secret", "kube-system", "")},
		"a Namespace":         {place, object("v1", "Namespace", "acme", "")},
		"a ClusterRole":       {place, object("rbac.authorization.k8s.io/v1", "ClusterRole", "acme", "")},
		"a RoleBinding":       {place, object("rbac.authorization.k8s.io/v1", "RoleBinding", "acme", "")},
		"a Tenant":            {place, object("lodge.dev/v1", "Tenant", "acme", "")},
		"a token's Secret":    {place, object("v1", "Secret", "acme", `,"type":"kubernetes.io/service-account-token"`)},
		"a plan":              {"plans/x.json", object("lodge.dev/v1", "TenantPlan", "", "")},
		"operator's tokens":   {"operator/rows/1.json", `{"table":"tokens"}`},
		"another's usage":     {"usage/1.json", `{"rows":[{"tenant":"rival","tenantUID":"old-acme"}]}`},
		"a namesake's usage":  {"usage/1.json", `{"rows":[{"tenant":"acme","tenantUID":"earlier"}]}`},
		"another's archive":   {"tenants/rival/archives/a", "code"},
		"a path that climbs":  {"tenants/../operator/rows/1.json", `{}`},
		"a misnamed tenant":   {"tenants/acme/tenant.json", member("rival")[1]},
		"an entry of no kind": {"tenants/acme/extra", "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := verify(t, stream(t, manifestOf("acme"), nil, acme(entries...)...), "acme")
			if err == nil || !strings.Contains(err.Error(), entries[0]+`" is refused`) {
				t.Errorf("got %v", err)
			}
		})
	}
	for _, asked := range []string{"", "rival"} {
		if _, err := verify(t, stream(t, manifestOf("acme"), nil, acme()...), asked); err == nil || !strings.Contains(err.Error(), `tenant "acme"`) {
			t.Errorf("restoring %q: %v", asked, err)
		}
	}
}

func TestAnEntryThatWouldFillTheMemoryIsRefused(t *testing.T) {
	tooMany := `{"rows":[` + strings.Repeat("{},", maxRows) + `{}],"rows":[]}`
	padded := func(size int) string { return `,"pad":"` + strings.Repeat("x", size) + `"` }
	for name, tt := range map[string]struct{ place, body, says string }{
		"usage":          {"usage/1.json", tooMany, "rows"},
		"a table":        {"tenants/acme/rows/1.json", tooMany, "rows"},
		"an object":      {"tenants/acme/objects/x.json", object("v1", "ConfigMap", "acme", padded(maxObjectBytes)), "bytes"},
		"a large row":    {"tenants/acme/rows/1.json", `{"rows":[{"id":1` + padded(2*maxRows) + `}]}`, ""},
		"a large object": {"tenants/acme/objects/x.json", object("v1", "ConfigMap", "acme", padded(9<<20)), ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := verify(t, stream(t, manifestOf(""), nil, acme(tt.place, tt.body)...), "")
			if tt.says == "" {
				must(t, err)
			} else if err == nil || !strings.HasSuffix(err.Error(), tt.says) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOneTenantOfAWholeBackup(t *testing.T) {
	whole := stream(t, manifestOf(""), nil, append(member("rival"), acme(
		"plans/x.json", object("lodge.dev/v1", "TenantPlan", "", ""), "operator/rows/1.json", `{"table":"tokens","rows":[{}]}`,
		"tenants/rival/archives/a", "code", "usage/1.json", `{"rows":[{"tenant":"rival"}]}`,
		"usage/2.json", `{"rows":[{"tenant":"rival"},{"tenant":"acme","tenantUID":"old-acme"}]}`)...)...)
	v, err := verify(t, whole, "acme")
	must(t, err)
	if diff := cmp.Diff(Summary{Manifest: manifestOf(""), Tenants: 1, Objects: 1, Records: 1, Rows: map[string]int{}}, v.Summary); diff != "" {
		t.Error(diff)
	}
	if _, err := verify(t, whole, "nobody"); err == nil {
		t.Error("a tenant that the backup lacks is accepted")
	}
}

func TestKeyFilesAsEditorsSaveThem(t *testing.T) {
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "key")
		must(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	for _, content := range []string{"pé", "\ufeffpé\r\n", "\xff\xfep\x00\xe9\x00\r\x00\n\x00"} {
		if got, err := fromPassphrase(file(content), func(text string) (string, error) { return text, nil }); err != nil || got != "pé" {
			t.Errorf("%q gives %q, %v", content, got, err)
		}
	}
	if _, err := Recipients(nil, nil, file("\n")); err == nil {
		t.Error("an empty passphrase is accepted")
	}
	key, err := age.GenerateX25519Identity()
	must(t, err)
	if _, err := Recipients([]string{key.String()}, nil, ""); err == nil || strings.Contains(err.Error(), key.String()) {
		t.Errorf("a secret key as a recipient: %v", err)
	}
	passphrase := file("correct horse\n")
	recipients, err := Recipients(nil, nil, passphrase)
	must(t, err)
	recipients[0].(*age.ScryptRecipient).SetWorkFactor(2)
	identities, err := Identities([]string{file("\ufeff# mine\r\n" + key.String() + "\r\n")}, passphrase)
	must(t, err)
	_, err = verify(t, stream(t, manifestOf(""), recipients, acme()...), "", identities...)
	must(t, err)
}
