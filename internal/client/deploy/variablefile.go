package deploy

import (
	"fmt"
	"io"
	"regexp"

	"lodge.dev/lodge/internal/client/dotenv"
)

// expansion is what other readers of dotenv files would replace.
var expansion = regexp.MustCompile(`\$\{\w+\}`)

// ReadVariables adds those of the dotenv file at path to into.
func ReadVariables(path string, file io.Reader, into map[string]string, report func(Event)) error {
	entries, err := dotenv.Read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, entry := range entries {
		where := fmt.Sprintf("%s: line %d", path, entry.Line)
		// Most apps' files have one, for running on a laptop.
		if entry.Name == "PORT" {
			report(Warning{Text: where + ": PORT is left out, since Lodge sets it"})
			continue
		}
		if err := CheckVariable(entry.Name, entry.Value); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		if expansion.MatchString(entry.Value) {
			report(Warning{Text: where + ": ${...} is not expanded, and stays in the value of " + entry.Name})
		}
		into[entry.Name] = entry.Value
	}
	return nil
}
