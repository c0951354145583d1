package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/base/text"
	"lodge.dev/lodge/internal/protocol/manage"
)

// MaxTokenBytes is far more than a token has, in any encoding.
const MaxTokenBytes = 4 << 10

// Login is a token, with the only origin that it is sent to.
type Login struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Origin returns the origin in a console's address, which may end in a slash or in the API's prefix.
func Origin(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	// The address is not repeated, since it may be a token in the wrong place.
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return "", errors.New("the console's URL must start with https:// or http://, like https://console.example.com")
	}
	origin := u.Scheme + "://" + strings.ToLower(u.Host)
	path := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), manage.Prefix)
	if path != "" || u.RawQuery != "" || u.User != nil {
		return "", fmt.Errorf("the console's URL takes no path, query or user name; give %s", origin)
	}
	return origin, nil
}

// Token returns the token in what was pasted or saved, whatever its line ends and byte order mark.
func Token(input []byte) (string, error) {
	decoded, err := text.Decode(input)
	token := strings.TrimSpace(string(decoded))
	foreign := func(r rune) bool { return r <= ' ' || r > '~' }
	switch {
	case err != nil, len(input) > MaxTokenBytes, strings.ContainsFunc(token, foreign):
		return "", errors.New("a token is one word of ASCII, and this has more; give the token alone")
	case token == "":
		return "", errors.New("the token is empty")
	}
	return token, nil
}

// Exposed reports whether the token would cross a network in the clear.
func (l Login) Exposed() bool {
	u, err := url.Parse(l.URL)
	if err != nil || u.Scheme != "http" {
		return false
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return !ip.IsLoopback()
	}
	return !strings.HasSuffix("."+u.Hostname(), ".localhost")
}

// File is where a login is kept. It is empty for a user without a config folder, who has no login.
type File string

// FileIn finds the user's file by these variables alone, so that a test cannot come upon a real one.
func FileIn(getenv func(string) string) File {
	for _, place := range [][2]string{{"XDG_CONFIG_HOME"}, {"APPDATA"}, {"HOME", ".config"}} {
		if folder := getenv(place[0]); folder != "" {
			return File(filepath.Join(folder, place[1], "lodge", "login.json"))
		}
	}
	return ""
}

// Load returns the login, which is empty if there is none.
func (f File) Load() (login Login, err error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return Login{}, nil
	}
	if err == nil {
		data, err = text.Decode(data)
	}
	if err != nil {
		return Login{}, fmt.Errorf("read the login: %w", err)
	}
	if json.Unmarshal(data, &login) != nil || login.URL == "" || login.Token == "" {
		return Login{}, fmt.Errorf("the login in %s is damaged; log in again, or log out", f)
	}
	return login, nil
}

// Save replaces the login in one step, with a file that only its owner can read.
func (f File) Save(login Login) error {
	if f == "" {
		return errors.New("there is no folder to keep the login in; set HOME or XDG_CONFIG_HOME")
	}
	folder := filepath.Dir(string(f))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, ".login-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(json.NewEncoder(draft).Encode(login), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), string(f))
}

// Remove forgets the login, and reports whether there was one.
func (f File) Remove() (found bool, err error) {
	if err = os.Remove(string(f)); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
