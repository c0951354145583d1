package queue

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const fromEnv = "fromenv"

var (
	sensitiveKey = regexp.MustCompile(`password|secret|token|key|cred`)
	userInfo     = regexp.MustCompile(`([^\s/,"]+)@`)
)

// Settings are a trigger's metadata and the keys of its Secret, as one set.
//
// Reading one never fails. The first fault is kept for [Settings.Err], which a broker asks before it dials.
type Settings struct {
	// values never change, so that they can be compared and redacted while a broker reads them.
	values map[string]string
	err    error
}

// NewSettings joins a Secret and layers of metadata. The Secret's keys win, and a later layer's over an earlier one's.
func NewSettings(secret map[string][]byte, layers ...map[string]string) *Settings {
	s := &Settings{values: map[string]string{}}
	for _, metadata := range layers {
		// Sorted, so that of two spellings the same one always wins.
		for _, key := range slices.Sorted(maps.Keys(metadata)) {
			s.values[fold(key)] = cmp.Or(metadata[key], s.values[fold(key)])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(secret)) {
		// A Secret that was made from a file, or with echo, ends in a line break.
		s.values[fold(key)] = strings.TrimRight(string(secret[key]), "\r\n")
	}
	return s
}

// fold makes bootstrapServers, BOOTSTRAP_SERVERS and bootstrap-servers alike.
func fold(key string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", ".", "").Replace(key))
}

// Equal reports whether both have the same values.
func (s *Settings) Equal(other *Settings) bool { return maps.Equal(s.values, other.values) }

// Err returns the first fault among the settings that were read.
func (s *Settings) Err() error { return s.err }

// Refuse notes a fault. It must not quote a value that could be a credential.
func (s *Settings) Refuse(format string, args ...any) {
	if s.err == nil {
		s.err = Bad(format, args...)
	}
}

// Get returns the first of the keys that is set, itself or through its ...FromEnv.
func (s *Settings) Get(keys ...string) string {
	for _, key := range keys {
		if value := s.values[fold(key)]; value != "" {
			return value
		}
		if other := s.values[fold(key)+fromEnv]; other != "" {
			value, ok := s.values[fold(other)]
			if !ok {
				s.Refuse("%sFromEnv must name a key of the trigger's Secret or metadata", key)
			}
			return value
		}
	}
	return ""
}

// Need is [Settings.Get] for a key that must be set.
func (s *Settings) Need(keys ...string) string {
	value := strings.TrimSpace(s.Get(keys...))
	if value == "" {
		s.Refuse("%s is missing from the metadata and the Secret", keys[0])
	}
	return value
}

// List is [Settings.Need] for values with commas between them.
func (s *Settings) List(keys ...string) []string {
	list := strings.Fields(strings.ReplaceAll(s.Need(keys...), ",", " "))
	if len(list) == 0 {
		s.Refuse("%s names no server", keys[0])
	}
	return list
}

// Number returns a key's value, which is at least 1.
func (s *Settings) Number(key string, usual, most int) int {
	n, err := strconv.Atoi(cmp.Or(s.Get(key), strconv.Itoa(usual)))
	if err != nil || n < 1 || n > most {
		s.Refuse("%s must be a number from 1 to %d", key, most)
		return usual
	}
	return n
}

// Concurrent returns how many messages may be in flight.
func (s *Settings) Concurrent(usual int) int { return s.Number("concurrent", usual, MaxConcurrent) }

// Choice returns a key's value in lower case. The first choice is the default.
func (s *Settings) Choice(key string, choices ...string) string {
	value := cmp.Or(strings.ToLower(s.Get(key)), choices[0])
	if !slices.Contains(choices, value) {
		s.Refuse("%s must be one of %s", key, strings.Join(choices, ", "))
	}
	return value
}

// URL parses the value of a key. The parser's own error would quote the password.
func (s *Settings) URL(key, value string, schemes ...string) *url.URL {
	address, err := url.Parse(value)
	wellFormed := err == nil && address.Hostname() != "" && slices.Contains(schemes, address.Scheme)
	// An @ after the host ends a password, whose start would be dialled and reported as a port.
	if !wellFormed || strings.Contains(address.EscapedPath()+address.RawQuery+address.Fragment, "@") {
		s.Refuse("%s must be a URL that starts with %s://, with any special characters of a password percent-encoded", key, strings.Join(schemes, ":// or "))
		return &url.URL{}
	}
	return address
}

// TLS returns nil unless the settings ask for it, or implied is true. The server's certificate is always verified.
func (s *Settings) TLS(implied bool) *tls.Config {
	on := func(key string) bool {
		return slices.Contains([]string{"enable", "true"}, s.Choice(key, "disable", "enable", "false", "true"))
	}
	authority, certificate := s.Get("ca"), s.Get("cert")
	if wanted := on("tls") || on("enableTLS") || implied || authority != "" || certificate != ""; !wanted {
		return nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if authority != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(authority)) {
			s.Refuse("ca must hold certificates in PEM, not the name of a file")
		}
	}
	if certificate != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(s.Get("key")))
		if err != nil {
			s.Refuse("cert and key must hold a certificate and its unencrypted key in PEM, not the names of files")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config
}

// Redact takes the credentials out of a library's or a broker's words.
func (s *Settings) Redact(text string) string {
	var hidden []string
	for key, value := range s.values {
		if sensitiveKey.MatchString(key) {
			hidden = append(hidden, value)
			if strings.HasSuffix(key, fromEnv) {
				hidden = append(hidden, s.values[fold(value)])
			}
		}
		for _, match := range userInfo.FindAllStringSubmatch(value, -1) {
			password := match[1][strings.Index(match[1], ":")+1:]
			plain, _ := url.PathUnescape(password) // empty if it is not escaped well
			hidden = append(hidden, password, plain)
		}
	}
	// The longest first, since one may hold another.
	slices.SortFunc(hidden, func(a, b string) int { return len(b) - len(a) })
	for _, value := range hidden {
		if value != "" {
			text = strings.ReplaceAll(text, value, "***")
		}
	}
	return text
}
