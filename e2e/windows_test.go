//go:build integration && linux

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
	"github.com/mcpack-dev/mcpack/internal/testkit/wine"
)

// windowsBinaryVariable names an mcpack.exe that has been built already.
const windowsBinaryVariable = "MCPACK_TEST_WINDOWS_BINARY"

// A windows is mcpack.exe in a Windows of its own.
type windows struct {
	*wine.Prefix
}

const (
	windowsBinary = `C:\Program Files\mcpack\mcpack.exe`
	windowsUser   = `C:\users\user`
	windowsConfig = windowsUser + `\AppData\Roaming\mcpack\config.json`
)

func (w windows) write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(w.Path(path)), 0o700), os.WriteFile(w.Path(path), content, 0o700)); err != nil {
		t.Fatal(err)
	}
}

func (w windows) build(t *testing.T, pkg, path string) {
	t.Helper()
	cmd := exec.Command("go", "build", "-o", w.Path(path), pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=windows", "GOARCH=amd64")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// command runs mcpack.exe with the folders that Windows gives a user.
func (w windows) command(t *testing.T, args ...string) *process {
	p := (&home{t: t, dir: w.Path(windowsUser)}).command(wine.Loader, append([]string{windowsBinary}, args...)...)
	p.Env = w.Env
	return p
}

// run returns all that mcpack.exe prints, which must succeed.
func (w windows) run(t *testing.T, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	p := w.command(t, args...)
	p.Stdin, p.Stdout = strings.NewReader(""), &out
	p.start(t)
	if !p.exitsWithin(patience) || !p.ProcessState.Success() {
		t.Fatalf("mcpack %v failed:\n%s", args, &out)
	}
	return out.String()
}

func TestWindows(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	w := windows{Prefix: wine.New(t)}
	if built := os.Getenv(windowsBinaryVariable); built != "" {
		content, err := os.ReadFile(built)
		if err != nil {
			t.Fatal(err)
		}
		w.write(t, windowsBinary, content)
	} else {
		w.build(t, "../cmd/mcpack", windowsBinary)
	}
	const tools = windowsUser + `\my tools`
	w.build(t, "./testdata/argv", tools+`\argv.exe`)
	w.write(t, tools+`\server.cmd`, []byte("@echo off\r\n\"%~dp0argv.exe\" %*\r\n"))

	t.Run("demo", func(t *testing.T) {
		contains(t, w.run(t, "demo"), "search_tools", `"status":"succeeded"`, "# Rate limits")
	})

	t.Run("init and undo", func(t *testing.T) {
		const path = windowsUser + `\AppData\Roaming\Claude\claude_desktop_config.json`
		command, _ := json.Marshal(tools + `\argv.exe`)
		before := "\uFEFF{\r\n  \"mcpServers\": {\r\n    \"argv\": {\"command\": " + string(command) + ", \"args\": [\"é\"]}\r\n  }\r\n}\r\n"
		w.write(t, path, []byte(before))
		w.run(t, "init", "--client", "claude-desktop", "--yes")
		during, _ := os.ReadFile(w.Path(path))
		contains(t, string(during), strings.ReplaceAll(windowsBinary, `\`, `\\`))
		lacks(t, string(during), "argv.exe")
		contains(t, w.run(t, "call", "--client", "claude-desktop", "argv__args"), `["é"]`)
		w.run(t, "init", "--undo", "--yes")
		after, _ := os.ReadFile(w.Path(path))
		equal(t, string(after), before)
	})

	t.Run("a batch file's arguments", func(t *testing.T) {
		want := []string{"two words", "", `say "hi"`, "a&b", "& echo>obeyed", `"& echo>obeyed &"`, "100%", "%OS%", "%USERNAME%", "%1 %* %%",
			"https://x.example/?a=1&b=%20", `{"k": "v w|x"}`, "(a^b) <c>", "!USERNAME!", `C:\a b\`, `\"`, "é日"}
		config, _ := json.Marshal(obj{"mcpServers": obj{"s": obj{"command": "server", "args": want, "env": obj{"PATH": tools}}}})
		w.write(t, windowsConfig, config)
		client := (&home{t: t}).attach(mode{}, w.command(t, "serve"))
		var got []string
		_ = json.Unmarshal([]byte(client.call("s__args", obj{})), &got)
		if !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if _, err := os.Stat(w.Path(windowsUser + `\obeyed`)); err == nil {
			t.Error("cmd.exe ran a part of an argument")
		}
	})
}
