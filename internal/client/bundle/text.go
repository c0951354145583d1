package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// pythonCoding is the declaration of PEP 263, with which Python reads other encodings itself.
var pythonCoding = regexp.MustCompile(`^(.*\n)?[ \t\f]*#.*coding[:=]`)

// plainText returns a script as UTF-8 without a byte order mark, with Unix line ends.
// An encoding that has no mark is never guessed.
func plainText(data []byte, language string) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		var err error
		if data, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err != nil {
			return nil, fmt.Errorf("read UTF-16: %w", err)
		}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if bytes.IndexByte(data, 0) >= 0 {
		// A shell script may carry a binary payload after its last command.
		if language == binary && bytes.HasPrefix(data, []byte("#!")) {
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
