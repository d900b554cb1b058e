package compress

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"
)

// encode flushes after each part.
func encode(t testing.TB, c Coding, f format, parts ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	w := frameWriter{dst: &out, coding: c, format: f}
	for _, part := range parts {
		if _, err := io.WriteString(&w, part); err != nil || w.Flush() != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}

func decode(c Coding, body []byte, f format, limit int64) (string, error) {
	text, err := io.ReadAll(newFrameReader(io.NopCloser(bytes.NewReader(body)), c, f, limit))
	return string(text), err
}

// roundTrip returns what MessagePack makes of parts, and checks that the JSON
// coding changes no byte of them.
func roundTrip(t testing.TB, f format, parts ...string) string {
	t.Helper()
	if text, err := decode(JSON, encode(t, JSON, f, parts...), f, 0); err != nil || text != strings.Join(parts, "") {
		t.Fatalf("%.200q became %.200q, %v", parts, text, err)
	}
	text, err := decode(MessagePack, encode(t, MessagePack, f, parts...), f, 0)
	if err != nil {
		t.Fatalf("%.200q: %v", parts, err)
	}
	return text
}

func frameOf(payload []byte) []byte {
	c := MessagePack.borrow()
	defer c.release()
	frame := c.compress(nil, payload)
	return append(binary.AppendUvarint(nil, uint64(len(frame))), frame...)
}

func TestTheDictionaryNeverChanges(t *testing.T) {
	for c, want := range map[Coding]string{
		"mcpack1j": "b636c5bfa411c1bb632dff7fa74dd930c217ebfef73671ce62592a34433a6f0d",
		"mcpack1m": "6ee3115c2208e2297ca44fe3ff677f13b59f0bc11a4fd5a90fb4236f82b7e8fc",
	} {
		if got := fmt.Sprintf("%x", sha256.Sum256(c.dictionary())); got != want || !c.known() {
			t.Errorf("%s is now %s; an earlier release could not read it, so give the coding a new name", c, got)
		}
	}
}

func TestThePayloadIsMessagePack(t *testing.T) {
	got, _ := appendValue(nil, []byte(`{"b": [1, -200, null, true, "é\n"], "a": 1.10}`))
	if want := "\x82\xa1b\x95\x01\xd1\xff\x38\xc0\xc3\xa3é\n\xa1a\xc7\x04\x011.10"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// scalars are spelled as the decoder spells them, so they must come back byte for byte.
var scalars = []string{
	`0`, `-0`, `-1`, `127`, `128`, `-33`, `65536`, `9007199254740993`, `18446744073709551615`, `18446744073709551616`,
	`-9223372036854775808`, `-9223372036854775809`, `1.0`, `1.10`, `-0.0`, `1E+400`, `1e-7`, "0." + strings.Repeat("3", 300),
	`true`, `false`, `null`, `""`, `"a"`, `"<é😀>"`, `"\"\\\n\u0000"`, `"\ud83d"`, `"\udc00\ud83d x"`, "\"\xff\xfe\"", "\"\ufffd\\n\"",
	`"` + strings.Repeat("long ", 60) + `"`,
}

func randomValue(rng *rand.Rand, size int) string {
	if size <= 0 {
		return scalars[rng.IntN(len(scalars))]
	}
	values, object := make([]string, rng.IntN(min(size, 40)+1)), rng.IntN(2) == 0
	for i := range values {
		if values[i] = randomValue(rng, size/len(values)-1); object {
			// Keys come from the strings, so they repeat and are out of order.
			values[i] = scalars[len(scalars)-1-rng.IntN(9)] + ":" + values[i]
		}
	}
	if object {
		return "{" + strings.Join(values, ",") + "}"
	}
	return "[" + strings.Join(values, ",") + "]"
}

func TestValuesSurviveExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range 300 {
		text := randomValue(rng, 1+rng.IntN(300))
		payload, packed := appendValue(nil, []byte(text))
		if got, err := unpack(nil, payload); !packed || err != nil || string(got) != text {
			t.Fatalf("%q became %q, %v", text, got, err)
		}
		// zstd is slow under the race detector, so only some go all the way.
		if n%30 != 0 {
			continue
		}
		// However a body or a stream is flushed, it comes out the same.
		for f, body := range map[format]string{jsonFormat: text, eventFormat: ": hi\r\nid: 4\ndata: " + text + "\r\n\ndata: [\ndata: " + text + "\ndata: ]\n\n"} {
			cut := rng.IntN(len(body))
			if got := roundTrip(t, f, body[:cut], body[cut:]); got != body {
				t.Fatalf("%q, flushed at %d, became %q", body, cut, got)
			}
		}
	}
}

func TestWhatIsNotPackedPassesAsItIs(t *testing.T) {
	big := `{"a": "` + strings.Repeat("é ", maxFrameText/3+9) + `"}`
	for _, c := range []struct {
		format format
		parts  []string
	}{
		{jsonFormat, []string{`{"a": 1,}`}},
		{jsonFormat, []string{strings.Repeat("[ ", maxDepth+1) + strings.Repeat("]", maxDepth+1)}},
		{jsonFormat, []string{`["`, `[ 1 ]`, `"]`}},
		{jsonFormat, []string{big}},
		{eventFormat, []string{"data: " + big + "\n\n"}},
		{eventFormat, []string{": ", "data: [ 1 ]\n"}},
		{eventFormat, []string{"data: [\r1]\n"}},
	} {
		if got := roundTrip(t, c.format, c.parts...); got != strings.Join(c.parts, "") {
			t.Errorf("%.60q became %.60q", c.parts, got)
		}
	}
}

func TestBadFrames(t *testing.T) {
	good := encode(t, MessagePack, jsonFormat, `{"a":1}`)
	for name, body := range map[string][]byte{
		"cut short":        good[:len(good)-1],
		"plain JSON":       []byte(strings.Repeat(`{"a":1}`, 99)),
		"false length":     binary.AppendUvarint(nil, 1<<40),
		"empty":            {0},
		"padding":          frameOf(append(bytes.Repeat([]byte{0xC4, 0}, 999), 1)),
		"zstd bomb":        frameOf(make([]byte, maxPayload+1)),
		"text bomb":        frameOf(msgp.AppendStringFromBytes(nil, make([]byte, maxFrameText/2))),
		"too deep":         frameOf(append(bytes.Repeat([]byte{0x91}, maxDepth+1), 1)),
		"false count":      frameOf([]byte("\xdd\xff\xff\xff\xff\x01")),
		"number as key":    frameOf([]byte("\x81\x01\x01")),
		"float":            frameOf(msgp.AppendFloat64(nil, 1.5)),
		"smuggled members": frameOf([]byte("\x91\xc7\x03\x011,2")),
		"other extension":  frameOf([]byte("\xc7\x01\x021")),
	} {
		if text, err := decode(MessagePack, body, jsonFormat, 0); err == nil {
			t.Errorf("%s: got %.40q", name, text)
		}
	}
}

func TestLimits(t *testing.T) {
	frame := JSON.borrow().compress(nil, make([]byte, maxFrameText+1))
	if _, err := JSON.textOf(frame); !errors.Is(err, errFrameSize) {
		t.Errorf("an oversized frame: %v", err)
	}
	events := slices.Repeat([]string{"data: {\"n\":1}\n\n"}, 5)
	if _, err := decode(MessagePack, encode(t, MessagePack, eventFormat, events...), eventFormat, 20); err != nil {
		t.Errorf("a long stream of short events: %v", err)
	}
	for f, parts := range map[format][]string{jsonFormat: events, eventFormat: slices.Repeat([]string{"data: "}, 5)} {
		if text, err := decode(MessagePack, encode(t, MessagePack, f, parts...), f, 20); !errors.As(err, new(*http.MaxBytesError)) || len(text) > 20 {
			t.Errorf("got %d bytes and %v", len(text), err)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("[ "+strings.Join(scalars, " , ")+" ]\n", uint8(0))
	f.Add(`["\b\f\r\t\u00e9\ufffd", "\ud83d\u0041", "\ud83d\\"]`, uint8(0))
	f.Add(`{"\u0061\/":"\ud83d\ude00","a":{}}`, uint8(3))
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		at := min(int(cut), len(text))
		got := roundTrip(t, jsonFormat, text[:at], text[at:])
		if got != text && (!json.Valid([]byte(text)) || !slices.Equal(tokensOf(got), tokensOf(text)) || len(got) > len(text)) {
			t.Errorf("%q became %q", text, got)
		}
		stream := "data: " + text + "\n\n"
		if got := roundTrip(t, eventFormat, stream[:at], stream[at:]); strings.Count(got, "\n") != strings.Count(stream, "\n") {
			t.Errorf("%q became %q", stream, got)
		}
	})
}

func tokensOf(text string) (tokens []json.Token) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		tokens = append(tokens, token)
	}
	return tokens
}

// FuzzDecode tries each input as a body, and as a payload, which a fuzzer would
// seldom reach through zstd.
func FuzzDecode(f *testing.F) {
	payload, _ := appendValue(nil, []byte(`{"a":[`+strings.Join(scalars, ",")+`]}`))
	f.Add(payload)
	f.Add(frameOf(payload))
	f.Fuzz(func(t *testing.T, input []byte) {
		const limit = 4096
		for _, c := range []Coding{JSON, MessagePack} {
			if text, _ := decode(c, input, jsonFormat, limit); len(text) > limit {
				t.Errorf("%s: got %d bytes", c, len(text))
			}
		}
		u := unpacker{in: input, limit: limit}
		if u.value(0) == nil && !json.Valid(u.out) {
			t.Errorf("%q became %q", input, u.out)
		}
	})
}
