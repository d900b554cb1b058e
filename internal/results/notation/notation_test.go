package notation

import (
	"encoding/json"
	"strings"
	"testing"
)

var pythonCases = map[string]string{
	`[{'a': None, 'b': True, "o'c": 'x\'\"\n\xe9\u20ac\U0001f600\d'}]`:                                                           `[{"a":null,"b":true,"o'c":"x'\"\né€😀\\d"}]`,
	`[(1,), (9007199254740993, -1.10, 1e-07, nan, -inf, 2j)]`:                                                                    `[[1],[9007199254740993,-1.10,1e-07,"nan","-inf","2j"]]`,
	`{1: {2, 3}, (4, 'a'): {}, None: b'\x00'}`:                                                                                   `{"1":[2,3],"(4, 'a')":{},"None":"b'\\x00'"}`,
	`[Decimal('12.50'), Decimal('NaN'), UUID('a-b'), np.int64(3), <memory at 1>]`:                                                `[12.50,"NaN","a-b",3,"<memory at 1>"]`,
	`[Row(id=1, tags=['a']), RealDictRow({'a': 1}), Money(5), set()]`:                                                            `[{"id":1,"tags":["a"]},{"a":1},"Money(5)","set()"]`,
	`[datetime.date(2026, 1, 2), datetime.time(3, 4), datetime.datetime(2026, 1, 2, 3, 4, 5, 60, tzinfo=datetime.timezone.utc)]`: `["2026-01-02","03:04:00","2026-01-02T03:04:05.000060Z"]`,
	`[datetime.datetime(2026, 1, 2, 3, 4, tzinfo=ZoneInfo(key='Asia/Tokyo'))]`:                                                   `["datetime.datetime(2026, 1, 2, 3, 4, tzinfo=ZoneInfo(key='Asia/Tokyo'))"]`,
	"Rows (2):\n{'name': 'first'}\n{'name': 'second'}\n(2 rows)":                                                                 `{"name":"first"}` + "\n" + `{"name":"second"}`,

	`[some, words]`: "", `[{'a': 1}, {'a': 2}, {'a'`: "", `{1: 2, 3}`: "", strings.Repeat("[", 5000): "",
}

func jsonOf(data *Data) string {
	if data == nil {
		return ""
	}
	return data.JSON
}

func TestPython(t *testing.T) {
	for text, want := range pythonCases {
		if got := jsonOf(Python(text)); got != want {
			t.Errorf("%.100s gave %s, want %s", text, got, want)
		}
	}
}

func yamlCases() map[string]string {
	const row, asJSON = "- {a: 1, b: 2}\n", `{"a":1,"b":2},`
	rows := strings.Repeat(row, 5)
	then := func(last string) string { return "[" + strings.Repeat(asJSON, 5) + last + "]" }
	bomb := rows + "- &0 [x, x]\n"
	for c := '0'; c < '9'; c++ {
		bomb += "- &" + string(c+1) + " [" + strings.Repeat("*"+string(c)+", ", 20) + "]\n"
	}
	return map[string]string{
		rows + "- [1.10, 0x1F, '7', no, ~, True, 2026-01-02]":              then(`[1.10,"0x1F","7","no",null,true,"2026-01-02"]`),
		rows + "- &base {x: 1, y: 1}\n- <<: *base # shared\n  y: |\n    a": then(`{"x":1,"y":1},{"y":"a","x":1}`),
		"Here they are\n```yaml\n" + rows + "- 1\n```\nThat is all.":       then("1"),
		"---\n" + rows + "- 1\n---\n---\nk: v\n":                           then("1") + "\n" + `{"k":"v"}`,

		strings.Repeat("- fix: a bug\n", 20): "", strings.Repeat("Title: a\nURL: b\n", 20): "",
		rows + "- title: Fix #12": "", rows + "- &a [*a]": "", rows + "- &a {<<: *a}": "", bomb: "",
	}
}

func TestYAML(t *testing.T) {
	for text, want := range yamlCases() {
		if got := jsonOf(YAML(text)); got != want {
			t.Errorf("%q gave %.300s, want %s", text, got, want)
		}
	}
}

// FuzzConversion checks that whatever is accepted gives JSON, and offsets inside the text.
func FuzzConversion(f *testing.F) {
	for _, cases := range []map[string]string{pythonCases, yamlCases()} {
		for text := range cases {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, data := range []*Data{Python(text), YAML(text)} {
			for line := range strings.Lines(jsonOf(data)) {
				if at := data.Offset(len(line) / 2); !json.Valid([]byte(line)) || at < data.Start || at > data.End {
					t.Errorf("got %s, with its middle at %d", line, at)
				}
			}
		}
	})
}
