package backup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"filippo.io/age"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxKeyFileBytes = 1 << 20

// Recipients returns whom a backup is encrypted for: public keys, given as they are or in files, or else a passphrase.
func Recipients(keys, files []string, passphraseFile string) (all []age.Recipient, err error) {
	if passphraseFile != "" {
		if len(keys)+len(files) > 0 {
			return nil, errors.New("a backup is encrypted either for keys or with a passphrase")
		}
		recipient, err := fromPassphrase(passphraseFile, age.NewScryptRecipient)
		return []age.Recipient{recipient}, err
	}
	for i, key := range keys {
		parsed, err := age.ParseRecipients(strings.NewReader(key))
		if err != nil {
			// Age's error may quote the text, which may be a secret key given by mistake.
			return nil, fmt.Errorf("recipient %d is not an age public key, which starts with age1", i+1)
		}
		all = append(all, parsed...)
	}
	listed, err := fromFiles(files, age.ParseRecipients, "public keys, which start with age1")
	return append(all, listed...), err
}

// Identities returns what a backup is decrypted with.
func Identities(files []string, passphraseFile string) ([]age.Identity, error) {
	all, err := fromFiles(files, age.ParseIdentities, "secret keys, which start with AGE-SECRET-KEY-")
	if err != nil || passphraseFile == "" {
		return all, err
	}
	identity, err := fromPassphrase(passphraseFile, age.NewScryptIdentity)
	return append(all, identity), err
}

func fromFiles[Key any](files []string, parse func(io.Reader) ([]Key, error), what string) (all []Key, err error) {
	for _, file := range files {
		text, err := readText(file)
		if err != nil {
			return nil, err
		}
		keys, err := parse(strings.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s must have only comments and age %s", file, what)
		}
		all = append(all, keys...)
	}
	return all, nil
}

func fromPassphrase[Key any](file string, derive func(string) (Key, error)) (none Key, err error) {
	text, err := readText(file)
	if err != nil {
		return none, err
	}
	passphrase, _, _ := strings.Cut(text, "\n")
	if strings.TrimSpace(passphrase) == "" {
		return none, fmt.Errorf("the first line of %s has no passphrase", file)
	}
	return derive(passphrase)
}

// readText gives the same text whichever editor has saved the file.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxKeyFileBytes), unicode.BOMOverride(transform.Nop)))
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}
