package domain

import (
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework/nameserver"
)

func TestResolve(t *testing.T) {
	dns, err := nameserver.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer dns.Close()
	dns.Set(t, "TXT", "among.example", "v=spf1", "proof")
	dns.Set(t, "TXT", "quoted.example", `"proof" `)
	dns.Set(t, "TXT", "wrong.example", "e", "d", "c", "b", "a")
	dns.Set(t, "CNAME", "delegated.example", "among.example.")
	dns.Fail("failing.example", true)
	dns.Set(t, "A", "lb.example", "192.0.2.1", "192.0.2.2")
	dns.Set(t, "CNAME", "alias.example", "lb.example.")
	dns.Set(t, "A", "apex.example", "192.0.2.2")
	dns.Set(t, "A", "stray.example", "192.0.2.1")
	dns.Set(t, "AAAA", "stray.example", "2001:db8::1")

	for _, tt := range []struct{ recordType, name, value, instead string }{
		{"TXT", "among.example", "proof", ""},
		{"TXT", "quoted.example", "proof", ""},
		{"TXT", "delegated.example", "proof", ""},
		{"TXT", "wrong.example", "proof", `found "a", "b", "c" and 2 more`},
		{"TXT", "missing.example", "proof", "no such record"},
		{"TXT", "lb.example", "proof", "no such record"},
		{"TXT", "failing.example", "proof", "the lookup failed"},
		{"", "alias.example", "lb.example", ""},
		{"", "alias.example", "192.0.2.1,192.0.2.2", ""},
		{"", "apex.example", "lb.example", ""},
		{"", "apex.example", "192.0.2.1", "it leads to 192.0.2.2"},
		{"", "apex.example", "missing.example", "does not resolve"},
		{"", "stray.example", "lb.example", "it leads to 2001:db8::1"},
		{"", "missing.example", "lb.example", "no such record"},
	} {
		got := newResolver(dns.Address).resolve(t.Context(), question{record: lodgev1.DNSRecord{Type: tt.recordType, Name: tt.name, Value: tt.value}})
		if got.found != (tt.instead == "") || !strings.Contains(got.instead, tt.instead) {
			t.Errorf("%+v gives %+v", tt, got)
		}
	}
}
