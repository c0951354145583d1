package bundle

import (
	"cmp"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Name returns the [Source.Name] of an input, even of one that cannot be opened.
func Name(in Input) string {
	base := cmp.Or(in.Name, path.Base(in.Path))
	if info, err := fs.Stat(in.FS, in.Path); err == nil && info.IsDir() {
		return Label(base)
	}
	return Label(stem(base))
}

// Label makes a DNS label of a file's name: "Café Menu" gives "cafe-menu".
func Label(name string) string {
	// These letters are not a base letter with a mark.
	name = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i").Replace(strings.ToLower(name))
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(name))
	words := strings.FieldsFunc(bare, func(r rune) bool {
		letter, digit := 'a' <= r && r <= 'z', '0' <= r && r <= '9'
		return !letter && !digit
	})
	label := strings.Join(words, "-")
	return strings.TrimRight(label[:min(len(label), validation.DNS1123LabelMaxLength)], "-")
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
