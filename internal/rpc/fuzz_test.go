package rpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

// FuzzLines holds the reader to a plain split, however the bytes arrive. Padding
// puts the input across the end of the reader's buffer.
func FuzzLines(f *testing.F) {
	f.Add("a\r\n\nlonger than the limit\nlast\r", uint8(8), false)
	f.Add(`{"id":1,"result":"long"}`+"\n"+`{"result":"long","id":"x"}`, uint8(4), false)
	f.Add("1234567\r\nnext", uint8(7), true)
	f.Fuzz(func(t *testing.T, text string, size uint8, padded bool) {
		limit := int(size)
		stream := iotest.OneByteReader(strings.NewReader(text))
		if padded {
			padding := strings.Repeat(" ", readBuffer-8)
			text, limit = padding+text, len(padding)+limit
			stream = strings.NewReader(text)
		}
		lines := NewLineReader(stream, limit)
		for want := range strings.Lines(text) {
			want = strings.TrimSuffix(strings.TrimSuffix(want, "\n"), "\r")
			got, err := lines.Next()
			tooLarge, skipped := errors.AsType[*TooLargeError](err)
			if skipped != (len(want) > limit) || !skipped && (err != nil || string(got) != want) {
				t.Fatalf("got %q, %v; want %q", bytes.TrimLeft(got, " "), err, strings.TrimLeft(want, " "))
			}
			if skipped && tooLarge.ID != nil && !json.Valid(tooLarge.ID) {
				t.Fatalf("the id is %q", tooLarge.ID)
			}
		}
		if got, err := lines.Next(); !errors.Is(err, io.EOF) {
			t.Errorf("after the end came %q, %v", got, err)
		}
	})
}

// FuzzMessage holds Parse to encoding/json, and sends what it accepts through both framings.
func FuzzMessage(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"a":1.10}}`,
		"{\"result\":[\r\n1],\"id\":\"\\u0061\"}", `{"id":null,"error":{"code":-1,"message":"m","data":{ }}}`,
		`{"method":"m","params":null}`, `{"id":1,"error":7}`, `{"jsonrpc":"2.0","id":1,"result":NaN}`, `[]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		m, refusal := Parse(b)
		if notJSON := refusal != nil && refusal.Code == CodeParse; notJSON == json.Valid(b) {
			t.Fatalf("Parse says %v", refusal)
		}
		if id := SalvageID(b); id != nil && !json.Valid(id) {
			t.Fatalf("the salvaged id is %q", id)
		}
		if refusal != nil || !utf8.Valid(b) {
			return
		}
		var fields map[string]json.RawMessage
		var method string
		_ = json.Unmarshal(b, &fields)
		_ = json.Unmarshal(fields["method"], &method)
		for name, got := range map[string][]byte{"id": m.ID, "params": m.Params, "result": m.Result} {
			if want := fields[name]; !bytes.Equal(got, want) && (got != nil || string(want) != "null") {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
		line := m.Line()
		again, refusal := Parse(line)
		if refusal != nil || again.Method != method || !bytes.Equal(again.Line(), line) || bytes.IndexAny(line, "\r\n") != len(line)-1 {
			t.Fatalf("%q came back as %q, %v", line, again.Line(), refusal)
		}
		var stream bytes.Buffer
		_ = WriteEvent(&stream, m)
		if _, data, err := NewEventReader(&stream).Next(); err != nil || string(data)+"\n" != string(line) {
			t.Errorf("as an event, %q came back as %q, %v", line, data, err)
		}
	})
}

type seenEvent struct{ name, data, id string }

// standardEvents follows the HTML standard's steps for an event stream, but for
// events that are empty or over the limit.
func standardEvents(stream string, limit int) (events []seenEvent, lastID string) {
	stream = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(stream)
	var name, data, id string
	tooLarge := false
	for i, line := range slices.Collect(strings.Lines(stream)) {
		line, whole := strings.CutSuffix(line, "\n")
		if len(line) > limit+len("data: ") {
			tooLarge = true
			continue
		}
		if i == 0 {
			line = strings.TrimPrefix(line, "\uFEFF")
		}
		field, value, _ := strings.Cut(line, ":")
		value = strings.TrimPrefix(value, " ")
		switch {
		case !whole:
		case line == "":
			if data = strings.TrimSuffix(data, "\n"); data != "" && len(data) <= limit && !tooLarge {
				events = append(events, seenEvent{name, data, id})
			}
			name, data, lastID, tooLarge = "", "", id, false
		case field == "event":
			name = value
		case field == "data":
			data += value + "\n"
		case field == "id" && !strings.Contains(value, "\x00"):
			id = value
		}
	}
	return events, lastID
}

func FuzzEvents(f *testing.F) {
	for _, seed := range []string{
		"id: 1\ndata: whole\n\nid: 2\ndata: cut off, so a resume must ask for it again",
		"id: 1\n\nid: 2\n",
		"\uFEFFevent: e\rdata\rdata:  b\r\r: note\r\nid: a\x00\r\nretry: -5\r\ndata:c\r\n\r\n",
		"data: " + strings.Repeat("long ", 20) + "\ndata: its tail is no event\nid: 3\n\ndata: next\n\n",
		strings.Repeat("data: line\n", 20) + "\ndata: next\n\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		const limit = 60
		want, wantID := standardEvents(stream, limit)
		for _, r := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			var got []seenEvent
			events := newEventReader(r, limit)
			for name, data, err := events.Next(); !errors.Is(err, io.EOF); name, data, err = events.Next() {
				if err == nil {
					got = append(got, seenEvent{name, string(data), events.LastID})
				}
			}
			if !slices.Equal(got, want) || events.LastID != wantID || events.Retry < 0 {
				t.Fatalf("got %q up to id %q; want %q up to id %q", got, events.LastID, want, wantID)
			}
		}
	})
}
