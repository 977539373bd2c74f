package attach

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// plainText reads text and CSV, whose separators are left for the model to see.
func plainText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	switch {
	case bytes.ContainsFunc(text, binary):
		return "", errBinary
	case err != nil, !utf8.Valid(data) && bytes.ContainsRune(text, utf8.RuneError):
		return "", errEncoding
	}
	return newlines.Replace(string(text)), nil
}

// binary reports control characters that text does not have. Logs have escapes,
// and old exports end in Ctrl-Z.
func binary(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", r) }
