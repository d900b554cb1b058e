package rawjson

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEditsKeepEverythingElse(t *testing.T) {
	const text = ` { "z" : 9007199254740993, "a\u0062":[1.10, {"}":"\\"}], "s":"x\"y", "z":1E400 } `
	o := ObjectOf([]byte(text))
	for got, want := range map[string]string{
		string(o.Get("z")):                            "1E400",
		string(Field([]byte(text), "ab")):             `[1.10, {"}":"\\"}]`,
		o.Text("s"):                                   `x"y`,
		string(o.With("z", Quote("new")).JSON()):      `{"z":"new","ab":[1.10, {"}":"\\"}],"s":"x\"y"}`,
		string(o.With("z", nil).Without("ab").JSON()): `{"s":"x\"y"}`,
		string(o.JSON()):                              `{"z":9007199254740993,"ab":[1.10, {"}":"\\"}],"s":"x\"y","z":1E400}`,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDeepNestingIsRefusedWithoutACrash(t *testing.T) {
	if Valid([]byte(strings.Repeat("[", 5<<20))) {
		t.Error("unclosed brackets are valid")
	}
}

// FuzzAgainstTheStandardLibrary holds every function to encoding/json's reading of the same bytes.
func FuzzAgainstTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{`{}`, `{"a":[1,{"b":"\\\""}],"":null}`, ` [ 1 , "two\\" ] `, `{"a":1,}`, `{"a"`, `"\ud83d \n"`, `{"a":"0123456789abcde\"f"}`, "\"\xff\x01\"", `[1] 2`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		o, objectErr := ParseObject(b)
		a, arrayErr := ParseArray(b)
		var text string
		if err := json.Unmarshal(Quote(string(b)), &text); err != nil || utf8.Valid(b) && text != string(b) {
			t.Fatalf("Quote gave %s", Quote(string(b)))
		}
		if valid := json.Valid(b); Valid(b) != valid {
			t.Fatalf("Valid = %v", !valid)
		} else if !valid || !utf8.Valid(b) {
			return
		}
		var compact bytes.Buffer
		if _ = json.Compact(&compact, b); !bytes.Equal(Compact(b), compact.Bytes()) {
			t.Errorf("Compact = %s", Compact(b))
		}
		if first := compact.Bytes()[0]; (objectErr == nil) != (first == '{') || (arrayErr == nil) != (first == '[') {
			t.Fatalf("as an object: %v; as an array: %v", objectErr, arrayErr)
		}
		if arrayErr == nil && !bytes.Equal(Compact(Array(a)), compact.Bytes()) {
			t.Errorf("Array = %s", Array(a))
		}
		var members map[string]json.RawMessage
		_ = json.Unmarshal(b, &members)
		for key, want := range members {
			if !bytes.Equal(o.Get(key), want) || !bytes.Equal(Field(b, key), want) {
				t.Errorf("%q is %s, want %s", key, o.Get(key), want)
			}
		}
	})
}

// FuzzEdits holds the functions that decode or change a value to encoding/json's reading of the outcome.
func FuzzEdits(f *testing.F) {
	f.Add([]byte(`{"a":"x","b":["y\n",{"k" : "\u00e9\ud83d"}],"a":1.10}`), "a")
	f.Add([]byte(`"\ud83d\ude00 \udc00\ud83d\u0041 \/"`), "")
	f.Fuzz(func(t *testing.T, b []byte, key string) {
		if !json.Valid(b) || !utf8.Valid(b) || !utf8.ValidString(key) {
			return
		}
		b = bytes.TrimSpace(b)
		want := decoded(t, b)
		if text, _ := want.(string); String(b) != text || string(AppendText(nil, b)) != text {
			t.Errorf("String = %q, want %q", String(b), text)
		}
		change := func(s string) string { return s + key }
		if got := MapStrings(b, change); !reflect.DeepEqual(decoded(t, got), mapped(decoded(t, b), change)) {
			t.Errorf("MapStrings = %s", got)
		}
		members, isObject := want.(map[string]any)
		if !isObject {
			return
		}
		members[key] = true
		if got := ObjectOf(b).With(key, []byte("true")).JSON(); !reflect.DeepEqual(decoded(t, got), want) {
			t.Errorf("With = %s", got)
		}
		delete(members, key)
		if got := ObjectOf(b).Without(key).JSON(); !reflect.DeepEqual(decoded(t, got), want) {
			t.Errorf("Without = %s", got)
		}
	})
}

func decoded(t *testing.T, b []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(b))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", b, err)
	}
	return value
}

func mapped(value any, change func(string) string) any {
	switch v := value.(type) {
	case string:
		return change(v)
	case []any:
		for i := range v {
			v[i] = mapped(v[i], change)
		}
	case map[string]any:
		for key := range v {
			v[key] = mapped(v[key], change)
		}
	}
	return value
}
