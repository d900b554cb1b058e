package oauth

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// OpenBrowser starts $BROWSER, or else the system's opener, on a URL. It does
// not wait, and no shell reads the URL.
func OpenBrowser(url string) error {
	var first error
	for _, argv := range browserCommands(os.Getenv("BROWSER"), url) {
		cmd := exec.Command(argv[0], argv[1:]...)
		err := cmd.Start()
		if err == nil {
			go func() { _ = cmd.Wait() }()
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// browserCommands reads browser as is customary: a list like PATH of commands,
// in which %s stands for the URL.
func browserCommands(browser, url string) (commands [][]string) {
	for _, command := range filepath.SplitList(browser) {
		argv := strings.Fields(command)
		if _, err := exec.LookPath(command); err == nil { // a path with spaces
			argv = []string{command}
		}
		if len(argv) == 0 {
			continue
		}
		if i := slices.IndexFunc(argv[1:], func(arg string) bool { return strings.Contains(arg, "%s") }); i >= 0 {
			argv[i+1] = strings.ReplaceAll(argv[i+1], "%s", url)
		} else {
			argv = append(argv, url)
		}
		commands = append(commands, argv)
	}
	switch runtime.GOOS {
	case "darwin":
		return append(commands, []string{"open", url})
	case "windows":
		return append(commands, []string{"rundll32", "url.dll,FileProtocolHandler", url})
	}
	return append(commands, []string{"xdg-open", url})
}
