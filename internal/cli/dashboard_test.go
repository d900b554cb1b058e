package cli

import (
	"bufio"
	"context"
	"database/sql"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
)

func TestDashboardCommand(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "MCPACK_HOME", "HF_HOME"} {
		t.Setenv(name, home)
	}
	write := func(name, text string) {
		if err := safefile.Write(filepath.Join(home, name), []byte(text), safefile.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	write("config.json", `{"mcpServers": {"gone": {"command": "no-such-program"}}}`)
	var stderr strings.Builder
	refused := &app{stdout: io.Discard, stderr: &stderr}
	if status := refused.run(t.Context(), []string{"dashboard", "--http", "0.0.0.0:0"}); status != exitUsage || !strings.Contains(stderr.String(), "only on loopback") {
		t.Errorf("on every interface: status %d, %s", status, &stderr)
	}

	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		defer close(status)
		defer stdout.Close()
		status <- (&app{stdout: stdout, stderr: io.Discard}).run(ctx, []string{"dashboard", "--http", "0"})
	}()
	defer func() {
		if stop(); <-status != 0 {
			t.Error("Ctrl-C is not a clean exit")
		}
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(line)

	if status := refused.run(t.Context(), []string{"dashboard", "--http", strings.Split(address, "/")[2]}); status != exitUsage || !strings.Contains(stderr.String(), "choose another port") {
		t.Errorf("on a port in use: status %d, %s", status, &stderr)
	}

	// await waits until a route has all of parts, and none of those that begin with "!".
	await := func(route string, parts ...string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			response, err := http.Get(address + route)
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if !slices.ContainsFunc(parts, func(part string) bool {
				part, absent := strings.CutPrefix(part, "!")
				return strings.Contains(string(body), part) == absent
			}) {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("/%s does not fit %q: %s", route, parts, body)
			}
		}
	}
	await("", "<title>mcpack dashboard")
	await("api/search?q=pack+a+web+page", `\"name\":\"pack\"`)
	await("api/overview", `"name":"gone","state":"down","problem":"the command`, `"name":"pack_content"`, `"searches":0`)
	await("api/status", `"state":"failing"`, `"remedy":"install it`, "!problems")

	write("config.json", `{"mcpServers": `)
	await("api/status", "A config is broken", "not valid JSON", `"name":"gone"`)
	write("config.json", `{"mcpServers": {"shop": {"command": "testserver"}}}`)
	write("clients/cursor.json", `{"mcpServers": {"lost": {"command": "no-such-program"}}}`)
	await("api/status", "!problems", `!"gone"`, `{"name":"shop","client":"","mode":"search","state":"idle"`, `"servers":[{"name":"lost","client":"cursor"`)

	db, err := sql.Open("sqlite", filepath.Join(home, "mcpack.db"))
	if err == nil {
		defer db.Close()
		_, err = db.Exec(`PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE`)
	}
	if err != nil {
		t.Fatal(err)
	}
	await("api/status", "is locked by another process", `"shop"`)
	await("api/calls", `"calls":[]`, "!problem")
}
