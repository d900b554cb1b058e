package rpc

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestParseAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\"id\":9007199254740993,\"result\":{\r\n \"a\": \"b c\"}}": `{"jsonrpc":"2.0","id":9007199254740993,"result":{"a":"b c"}}`,
		`{"method":"m","params":null,"id":null}`:                     `{"jsonrpc":"2.0","method":"m"}`,
		`{"id":"x","error":{"code":-1,"message":"<m>","data":1.10}}`: `{"jsonrpc":"2.0","id":"x","error":{"code":-1,"message":"<m>","data":1.10}}`,
		`{"id":1,"error":"oops"}`:                                    `{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"malformed error: \"oops\""}}`,
	} {
		if m, err := Parse([]byte(text)); err != nil || string(m.Line()) != want+"\n" {
			t.Errorf("%s gave %s, %v", text, m.Line(), err)
		}
	}
	for text, code := range map[string]int64{`{`: CodeParse, `1`: CodeInvalidRequest, `{"id":1}`: CodeInvalidRequest, `{"id":{},"method":"m"}`: CodeInvalidRequest} {
		if _, err := Parse([]byte(text)); err == nil || err.Code != code {
			t.Errorf("%s gave %v, want code %d", text, err, code)
		}
	}
}

func TestAnOversizedLineIsSkippedAndNamed(t *testing.T) {
	for _, size := range []int{200, readBuffer - 20, 3 * readBuffer} {
		filler := `{"id":99,"text":"` + strings.Repeat("x", size) + `"}`
		for line, want := range map[string]TooLargeError{
			`{"jsonrpc":"2.0","id":7,"result":` + filler + `}`:            {ID: []byte("7")},
			`{"result":` + filler + `,"jsonrpc":"2.0","id":"s"}`:          {ID: []byte(`"s"`)},
			`{"method":"m","params":` + filler + `,"id":7,"jsonrpc":"2"}`: {ID: []byte("7"), Request: true},
			`{"method":"m","params":` + filler + `}`:                      {Request: true},
		} {
			lines := NewLineReader(strings.NewReader(line+"\r\nnext\r\nlast"), 100)
			_, err := lines.Next()
			if got, ok := errors.AsType[*TooLargeError](err); !ok || string(got.ID) != string(want.ID) || got.Request != want.Request {
				t.Errorf("%.30s (%d) gave %#v", line, size, err)
			}
			next, _ := lines.Next()
			last, _ := lines.Next()
			if _, err := lines.Next(); string(next) != "next" || string(last) != "last" || !errors.Is(err, io.EOF) {
				t.Errorf("then came %.20q, %.20q, %v", next, last, err)
			}
		}
	}
}

func TestEvents(t *testing.T) {
	events := NewEventReader(strings.NewReader(": hello\r\n\r\nid: 4\nretry: 20\ndata:\n\nevent: endpoint\ndata: a\ndata:b\n\ndata: cut off"))
	if name, data, err := events.Next(); name != "endpoint" || string(data) != "a\nb" || err != nil || events.LastID != "4" || events.Retry.Milliseconds() != 20 {
		t.Errorf("got %q %q %v, %+v", name, data, err, events)
	}
	if _, data, err := events.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("half an event came as %q", data)
	}
}

func TestArgumentsStayTextInHeaders(t *testing.T) {
	schema := []byte(`{"properties":{"a":{"x-mcp-header":"A"},"n":{"properties":{"b":{"x-mcp-header":"B"}}},"c":{"x-mcp-header":"C"},"d":{"x-mcp-header":"not a name"}}}`)
	mirrors, h := ArgumentMirrors(schema, []byte(`{"a":"é\r\nX: 1","n":{"b":4.0},"d":1}`)), http.Header{}
	for _, m := range mirrors {
		m.Set(h)
	}
	if len(h) != 2 || h.Get("Mcp-Param-A") != "=?base64?w6kNClg6IDE=?=" || h.Get("Mcp-Param-B") != "4" || CheckMirrors(h, mirrors) != nil {
		t.Errorf("headers = %v", h)
	}
	if h.Set("Mcp-Param-C", "unasked"); CheckMirrors(h, mirrors) == nil {
		t.Error("a header without its argument passed")
	}
}
