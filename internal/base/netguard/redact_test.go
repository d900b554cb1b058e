package netguard

import "testing"

func TestRedact(t *testing.T) {
	for source, want := range map[string]string{
		"https://ada:hunter2@example.com/a@b?q=1":                 "https://example.com/a@b?q=1",
		"https://hunter2@example.com":                             "https://example.com",
		"https://ada:hun/ter#2@example.com/a":                     "https://example.com/a",
		"ada:hunter2@example.com/a":                               "example.com/a",
		"https://example.com/?api_key=s&page=2&X-Amz-Signature=s": "https://example.com/?api_key=REDACTED&page=2&X-Amz-Signature=REDACTED",
		"https://example.com/a;jsessionid=s#access_token=s":       "https://example.com/a;jsessionid=REDACTED#access_token=REDACTED",
		"https://example.com:8443/@ada?keyword=token":             "https://example.com:8443/@ada?keyword=token",
		"logo@2x.html":                 "logo@2x.html",
		`C:\mail\ada@example.com.html`: `C:\mail\ada@example.com.html`,
	} {
		if got := Redact(source); got != want {
			t.Errorf("Redact(%q) = %q, want %q", source, got, want)
		}
	}
}
