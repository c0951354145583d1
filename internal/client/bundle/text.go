package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"unicode/utf8"

	"lodge.dev/lodge/internal/base/text"
)

// pythonCoding is the declaration of PEP 263, with which Python reads other encodings itself.
var pythonCoding = regexp.MustCompile(`^(.*\n)?[ \t\f]*#.*coding[:=]`)

// readText reads a file that must be text.
func readText(tree fs.FS, name, language string) ([]byte, error) {
	data, err := readFile(tree, name)
	if err != nil {
		return nil, err
	}
	return plainText(data, language)
}

// plainText returns a script as UTF-8 without a byte order mark, with Unix line ends.
func plainText(saved []byte, language string) ([]byte, error) {
	decoded, err := text.Decode(saved)
	if err != nil {
		return nil, err
	}
	return unixText(decoded, language)
}

// unixText gives decoded text Unix line ends. An encoding that had no mark is refused, never guessed.
func unixText(data []byte, language string) ([]byte, error) {
	if bytes.IndexByte(data, 0) >= 0 {
		// It is compiled, or a script that carries a binary payload after its last command.
		if language == binary && isProgram(data) {
			return data, nil
		}
		return nil, errors.New("it is not a script: it holds NUL bytes; if it is text, save it as UTF-8")
	}

	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if language == python && pythonCoding.Match(data) {
		return data, nil
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) {
			return nil, fmt.Errorf("line %d is not UTF-8 (it may be Windows-1252); save the file as UTF-8", number)
		}
	}
	return data, nil
}
