package content

import (
	"strings"
	"testing"
)

func TestAlarm(t *testing.T) {
	for line, want := range map[string]Severity{
		"m.c:2:38: error: 'n' undeclared":         Failure,
		"--- FAIL: TestParse (0.00s)":             Failure,
		"not ok 7 - parses":                       Failure,
		"java.io.IOException: broken pipe":        Failure,
		"npm ERR! code E404":                      Failure,
		"3 failed, 90 passed":                     Failure,
		"panic: index out of range":               Fatal,
		"[WARN] slow query":                       Warning,
		`"GET /a HTTP/1.1" 502 17`:                Failure,
		"INFO req 9 status=503":                   Failure,
		`{"statusCode":500}`:                      Failure,
		"got 504 Gateway Timeout":                 Failure,
		"finished with exit code 137":             Failure,
		"worker exited with status -9":            Failure,
		"Exited (1) 2 hours ago":                  Failure,
		"returncode=2":                            Failure,
		`"GET /500 HTTP/1.1" 200 512`:             Calm,
		"status=200 bytes=503":                    Calm,
		"exit code 0 after 137 steps":             Calm,
		"status: 500.25 ms":                       Calm,
		"test -f x || exit 1":                     Calm,
		"✓ answers with status 500":               Calm,
		"0 failed, 90 passed":                     Calm,
		"done, error=nil":                         Calm,
		"compiling src/error.go and fail-fast.js": Calm,
		"=== RUN TestParse/error":                 Calm,
		"ok 7 - reports an error":                 Calm,
		"    # Subtest: fails if empty":           Calm,
		"  ✔ throws a TypeError (2ms)":            Calm,
		"test io::returns error ... ok":           Calm,
		"t.py::test_a[error] PASSED [ 4%]":        Calm,
		"[       OK ] Io.Read/error (0 ms)":       Calm,
		"# fail 0":                                Calm,
		"  ✕ rounds to cents (3 ms)":              Failure,
		"=== 3 failed, 5 passed in 2s ===":        Failure,
		"2 FAILED, 5 PASSED":                      Failure,
		"--- PASS: TestFatal (0.00s)":             Calm,
	} {
		if got := Alarm(line); got != want {
			t.Errorf("Alarm(%q) = %d, want %d", line, got, want)
		}
	}
}

func TestPlain(t *testing.T) {
	for line, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m é": "red é",
		"10%\r50%\r100%\r":       "100%",
		"cut \x1b[3":             "cut ",
	} {
		if got := Plain(line); got != want {
			t.Errorf("Plain(%q) = %q", line, got)
		}
	}
}

func TestHTMLIsToldFromTextThatMentionsIt(t *testing.T) {
	body := strings.Repeat("<p>Some words.</p>", 50)
	for text, want := range map[string]bool{
		"\ufeff<!DOCTYPE html>" + body:                    true,
		"Contents of https://example.com:\n<html>" + body: true,
		body: true,
		"<?xml version=\"1.0\"?><feed>" + strings.Repeat("<entry>x</entry>", 50): false,
		"const page = `" + body + "`":                                            false,
	} {
		if got := Detect(text).Kind == HTML; got != want {
			t.Errorf("%.50q: HTML = %v", text, got)
		}
	}
}
