package hostname

import (
	"strings"
	"testing"
)

// outcome is the host, or else the error.
func outcome(host string, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return host
}

func check(t *testing.T, read func(string) (string, error), taken, refused map[string]string) {
	t.Helper()
	for text, want := range taken {
		if got := outcome(read(text)); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	for text, cause := range refused {
		if got := outcome(read(text)); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, cause) {
			t.Errorf("%q gives %s, want an error with %q", text, got, cause)
		}
	}
}

func TestClaimable(t *testing.T) {
	check(t, Claimable, map[string]string{
		"www.example.com":             "www.example.com",
		"\ufeff WWW.Example.COM.\r\n": "www.example.com",
		"Bücher.example":              "xn--bcher-kva.example",
		"xn--bcher-kva.example":       "xn--bcher-kva.example",
		"ｗｗｗ。example.com":             "www.example.com",
		"example.co.uk":               "example.co.uk",
		"1.example":                   "1.example",
	}, map[string]string{
		"":                                    "is empty",
		"https://b.example":                   `give "b.example" alone`,
		"b.example:8443":                      `give "b.example" alone`,
		"b.example/shop?a=1":                  `give "b.example" alone`,
		"me@b.example":                        "must be a DNS name",
		"*.b.example":                         "wildcard",
		"192.0.2.1":                           "IP address",
		"2001:db8::1":                         "IP address",
		"[2001:db8::1]":                       "IP address",
		"co.uk":                               "public suffix",
		"github.io":                           "public suffix",
		"shop":                                "public suffix",
		"router.fission.svc.cluster.local":    "not in the public DNS",
		"a..example":                          "must be a DNS name",
		"a.example..":                         "must be a DNS name",
		"-a.example":                          "must be a DNS name",
		"a_b.example":                         "must be a DNS name",
		"a.example,b.example":                 "must be a DNS name",
		"a.example=2999-01-01":                "must be a DNS name",
		"a b.example":                         "must be a DNS name",
		"a\xff.example":                       "must be a DNS name",
		strings.Repeat("a", 64) + ".example":  "too long",
		strings.Repeat("a.", 118) + "example": "too long to have a record",
	})
}

func TestGrantedKeepsWhatEarlierReleasesServed(t *testing.T) {
	check(t, Granted, map[string]string{
		"B.example.": "b.example", "b.example:8443": "b.example", "intranet": "intranet", "my_host.example": "my_host.example",
		"192.0.2.1": "192.0.2.1", "[2001:db8::1]:80": "[2001:db8::1]",
	}, map[string]string{
		"https://b.example": `give "b.example" alone`, "*.b.example": "wildcard", "a.example b.example": "must be a DNS name",
		"bücher.example": "must be written as xn--bcher-kva.example",
	})
}

func TestProofIsForOneTenantAndOneHost(t *testing.T) {
	proof := Proof("uid-1", "a.example")
	// Customers have this value in their zones.
	if proof.Name != "_lodge-challenge.a.example" || proof.Value != "lodge-verify=931a900fe2b57409a8ee203a761537bb" {
		t.Errorf("the proof is %+v", proof)
	}
	if proof.Value == Proof("uid-2", "a.example").Value || proof.Value == Proof("uid-1", "b.example").Value {
		t.Error("another tenant or host has the same proof")
	}
}
