package console

import (
	"strings"
	"testing"
)

func TestPagesHost(t *testing.T) {
	tests := map[string]struct{ pages, public, domain, host, refusal string }{
		"another domain":          {pages: "https://Console.Example.net:8443/", public: "https://fn.test", domain: "fn.test", host: "console.example.net"},
		"no domain":               {pages: "https://console.test", host: "console.test"},
		"ends like the domain":    {pages: "https://myfn.test", domain: "fn.test", host: "myfn.test"},
		"on a laptop":             {pages: "http://" + LocalHost + ":8891", public: "http://127.0.0.1:8888", domain: "localhost", host: LocalHost},
		"a tenant's on a laptop":  {pages: "http://console.localhost", domain: "localhost", refusal: "every name below it"},
		"localhost itself":        {pages: "http://localhost", domain: "localhost", refusal: "every name below it"},
		"the domain":              {pages: "https://FN.test.", domain: "fn.test", refusal: "every name below it"},
		"below the domain":        {pages: "https://console.fn.test", domain: "fn.test", refusal: "every name below it"},
		"far below the domain":    {pages: "https://a.b.fn.test", domain: "fn.test", refusal: "every name below it"},
		"the routers' other port": {pages: "https://api.test:8443", public: "http://API.test", refusal: "the same host"},
		"a path":                  {pages: "https://console.test/lodge", refusal: "without a path"},
		"a user":                  {pages: "https://me@console.test", refusal: "must be like"},
		"no scheme":               {pages: "console.test", refusal: "must be like"},
		"nothing":                 {refusal: "must be like"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			host, err := pagesHost(tt.pages, tt.public, tt.domain)
			wrongRefusal := err != nil && !strings.Contains(err.Error(), tt.refusal)
			if host != tt.host || wrongRefusal {
				t.Errorf("got %q and %v, want %q and %q", host, err, tt.host, tt.refusal)
			}
		})
	}
}
