// Package edit changes config files that people also write by hand. It keeps
// their encoding, layout, comments, mode and owner.
package edit

import (
	"bytes"
	"errors"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding returns the encoding that a file's byte order mark names, or one that changes nothing.
func Encoding(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	}
	return encoding.Nop
}

var errMixedEncoding = errors.New("some of it is not in the encoding that its first bytes name, and would be lost; save it again as UTF-8")

// rewrite applies change to a file's text, and encodes the result as the file was.
func rewrite(raw []byte, change func(text string) (string, error)) ([]byte, error) {
	charset := Encoding(raw)
	text, err := charset.NewDecoder().String(string(raw))
	if err != nil {
		return nil, err
	}
	if again, _ := charset.NewEncoder().String(text); again != string(raw) {
		return nil, errMixedEncoding
	}
	loneCRs := strings.Contains(text, "\r") && !strings.Contains(text, "\n")
	if loneCRs { // which end no comment
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	text, err = change(text)
	if err != nil {
		return nil, err
	}
	if loneCRs {
		text = strings.ReplaceAll(text, "\n", "\r")
	}
	return charset.NewEncoder().Bytes([]byte(text))
}
