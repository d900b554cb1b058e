package jsontree

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	rows := `[` + strings.Repeat(`{"a" : 1.0}, `, 20) + `null]`
	compact := strings.ReplaceAll(rows, " ", "")
	for text, want := range map[string]string{
		rows:                  compact,
		"\ufeff" + rows:       compact,
		"Rows [all]: " + rows: compact,
		"[note] Found 20:\n```json\n" + rows + "\n```": compact,
		"{\"a\":1}\n{\"b\":[ ]}[2]\n":                  `[{"a":1},{"b":[]},[2]]`,
		rows[:len(rows)-1]:                             "",
		"[1] started\n[2] stopped\n":                   "",
		rows + strings.Repeat(" words", 400):           "",
		strings.Repeat("[", 1e6):                       "",
	} {
		got := ""
		if tree := Find(text); tree != nil {
			got = tree.Root().Compact()
		}
		if got != want {
			t.Errorf("Find(%.60q) = %q", text, got)
		}
	}
}

func TestLoneSurrogatesSurvive(t *testing.T) {
	for _, quoted := range []string{`"a\ud83d"`, `"\udc00\ud83d\n"`, `"\ud83d😀"`} {
		if got := Quote(Unquote(quoted)); got != quoted {
			t.Errorf("%s became %s", quoted, got)
		}
	}
}

// FuzzAgreesWithEncodingJSON checks the parser and the string codec against the standard library.
func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`{"a:" : [1, -0.5e+3, true], "": {}}`, `"\ud83d\ude00 \u00e9\/\b"`, "\"\xed\xa0\x80\"", `01`, `1,`, `"\x"`, `{"a"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, inner string) {
		text := "[" + inner + "]"
		tree := Find(text)
		whole := tree != nil && !tree.Stream && tree.Root().Raw() == text
		var want bytes.Buffer
		valid := json.Compact(&want, []byte(text)) == nil
		if valid != whole && len(text) < 2*maxDepth {
			t.Fatalf("valid = %v, but found = %v", valid, whole)
		}
		if !whole {
			return
		}
		root := tree.Root()
		if got := root.Compact(); got != want.String() || root.Size() != len(got) {
			t.Fatalf("got %s of size %d, want %s", got, root.Size(), &want)
		}
		for _, item := range root.Children() {
			var want, got string
			if item.Kind() == String && (json.Unmarshal([]byte(item.Raw()), &want) != nil ||
				json.Unmarshal([]byte(Quote(item.Text())), &got) != nil || got != want) {
				t.Fatalf("%s became %q", item.Raw(), got)
			}
		}
	})
}
