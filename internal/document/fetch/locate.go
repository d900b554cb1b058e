package fetch

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Locate tells a file from a URL that [URL] can fetch, and returns the file's
// path. It reads ~ and file: URLs as a shell and a browser would.
func Locate(source string) (path string, isFile bool, err error) {
	scheme, rest, _ := strings.Cut(source, ":")
	scheme = strings.ToLower(scheme)
	switch {
	case source == "":
		return "", false, failf(BadInput, "the source is empty; give an http or https URL, or a file's path")
	case scheme == "file" && strings.HasPrefix(rest, "/"):
		u, err := url.Parse(source)
		if err != nil || u.Host != "" && u.Host != "localhost" {
			return "", false, failf(BadInput, "a file: URL must name a file on this machine; give the file's path")
		}
		if filepath.VolumeName(strings.TrimPrefix(u.Path, "/")) != "" {
			u.Path = u.Path[1:] // /C:/page.html
		}
		return filepath.FromSlash(u.Path), true, nil
	case isScheme(scheme) && strings.HasPrefix(rest, "//"),
		rest != "" && slices.Contains([]string{"http", "https", "data", "javascript", "mailto", "about", "blob"}, scheme):
		_, err := ParseURL(source)
		return "", false, err
	case strings.HasPrefix(source, "~/"), strings.HasPrefix(source, "~"+string(filepath.Separator)):
		if home, err := os.UserHomeDir(); err == nil {
			return home + source[1:], true, nil
		}
	}
	return source, true, nil
}

// isScheme leaves one letter to mean a drive.
func isScheme(s string) bool {
	return len(s) > 1 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789+-.") == ""
}
