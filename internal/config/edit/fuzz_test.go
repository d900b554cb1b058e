package edit

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/config"
)

func addSeeds(f *testing.F) {
	for _, text := range []string{
		"", "{}", "{} // end", "\xef\xbb\xbf{}", "\xff\xfe{\x00}\x00", "null", "[]", `{"auth": null}`, `{"auth": {"tokens": null,},}`,
		"{\r\n\t\"expose\": \"all\" // why\r\n}\r\n", "{\r  // old line ends\r  \"expose\": \"all\" // why\r}\r",
		`{"a": [1, 2 /* ], */ ,], "a": {"b": "}"}} /* } */`, `{"\u0061uth": {"tokens": [ // none` + "\n]}}",
		`{"auth": {"tokens": [` + TokenEntry(token(1)) + ` /* ann */]}, "roles": {"dev": ["*"]}}`, "{ // c \n}", "\v", "\xef\xbb\xbf{\"a\": \"caf\xe9\"}", "{\"a\": 1 // c\r\n}",
	} {
		f.Add(text, `na"me \ é`)
	}
}

// keeps reports whether after is before with only insertions, leaving aside white
// space and the null that an object may replace.
func keeps(before, after string) bool {
	for _, b := range []byte(strings.NewReplacer("null", "", " ", "", "\t", "", "\r", "", "\n", "").Replace(before)) {
		i := strings.IndexByte(after, b)
		if i < 0 {
			return false
		}
		after = after[i+1:]
	}
	return true
}

// A file that loads takes a token, and means and says all that it did before.
func FuzzAddToken(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, raw, name string) {
		added := config.Token{Name: name, SHA256: strings.Repeat("ab", 32)}
		edited, _, err := withToken("c.json", []byte(raw), added)
		before, loadErr := config.Parse("c.json", config.Text([]byte(raw)))
		if err != nil {
			if loadErr == nil && name != "" && utf8.ValidString(name) && !errors.Is(err, errMixedEncoding) {
				t.Fatalf("a good config was refused: %v", err)
			}
			return
		}
		after, err := config.Parse("c.json", config.Text(edited))
		if err != nil || loadErr != nil {
			t.Fatalf("before: %v; after: %v in %q", loadErr, err, edited)
		}
		if !slices.Equal(after.Auth.Tokens, append(before.Auth.Tokens, added)) {
			t.Fatalf("the tokens are %v in %q", after.Auth.Tokens, edited)
		}
		if len(bytes.TrimSpace(config.Text([]byte(raw)))) == 0 { // there was nothing to keep
			return
		}
		was, is := reflect.ValueOf(*before), reflect.ValueOf(*after)
		for field := range was.Type().Fields() {
			a, b := was.FieldByIndex(field.Index), is.FieldByIndex(field.Index)
			if key := field.Tag.Get("json"); key != "" && key != "-" && key != "auth" && !equal(a, b) {
				t.Fatalf("%s changed in %q", key, edited)
			}
		}
		if !keeps(strings.ReplaceAll(raw, "n\x00u\x00l\x00l", ""), string(edited)) {
			t.Fatalf("text was lost in %q", edited)
		}
	})
}

func equal(a, b reflect.Value) bool {
	return a.Kind() == reflect.Map && a.Len()+b.Len() == 0 || reflect.DeepEqual(a.Interface(), b.Interface())
}

// Appending to any object leaves JSON with the old members and then the new one.
func FuzzAppend(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text, _ string) {
		before, err := Parse(text)
		if err != nil || before.Value.Kind() != '{' {
			return
		}
		edited := LayoutOf(text).Append(text, before, 0, `"added": 1`)
		after, err := Parse(edited)
		if err != nil || Index(after, "added") != len(Members(before)) || !keeps(text, edited) {
			t.Fatalf("got %q, %v", edited, err)
		}
	})
}
