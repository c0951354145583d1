package login

import (
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func TestCheck(t *testing.T) {
	sign := func(method jwt.SigningMethod, key any, issuer string, life time.Duration) string {
		claims := jwt.RegisteredClaims{Issuer: issuer}
		if life != 0 {
			claims.ExpiresAt = jwt.NewNumericDate(time.Now().Add(life))
		}
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return "Bearer " + token
	}
	guard, key := New(Config{Username: "u", Password: "p", SigningKey: "key"}), []byte("key")
	for name, authorization := range map[string]string{
		"valid":        sign(jwt.SigningMethodHS256, key, "fission", time.Hour),
		"absent":       "",
		"expired":      sign(jwt.SigningMethodHS256, key, "fission", -time.Minute),
		"endless":      sign(jwt.SigningMethodHS256, key, "fission", 0),
		"other key":    sign(jwt.SigningMethodHS256, []byte("other"), "fission", time.Hour),
		"other issuer": sign(jwt.SigningMethodHS256, key, "other", time.Hour),
		"unsigned":     sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "fission", time.Hour),
	} {
		if p := guard.Check(http.Header{"Authorization": {authorization}}); (p == nil) != (name == "valid") {
			t.Errorf("a token that is %s gives %v", name, p)
		}
	}
}

func TestFromEnv(t *testing.T) {
	type env = map[string]string
	for name, tt := range map[string]struct {
		env       env
		on, fails bool
	}{
		"off":             {},
		"on":              {env: env{"AUTH_USERNAME": "u", "AUTH_PASSWORD": "p", "JWT_SIGNING_KEY": "k"}, on: true},
		"no key":          {env: env{"AUTH_USERNAME": "u", "AUTH_PASSWORD": "p"}, fails: true},
		"an empty Secret": {env: env{"AUTH_URI_PATH": "/auth/login"}, fails: true},
		"bad expiry":      {env: env{"AUTH_USERNAME": "u", "AUTH_PASSWORD": "p", "JWT_SIGNING_KEY": "k", "JWT_EXPIRY_SECONDS": "2m"}, fails: true},
	} {
		config, err := FromEnv(func(name string) string { return tt.env[name] })
		wronglySet := err == nil && (New(config) != nil) != tt.on
		if (err != nil) != tt.fails || wronglySet {
			t.Errorf("%s: %+v, %v", name, config, err)
		}
	}
}
