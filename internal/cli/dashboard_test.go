package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestDashboardCommand(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "MCPACK_HOME", "HF_HOME"} {
		t.Setenv(name, home)
	}
	if err := os.WriteFile(filepath.Join(home, "config.json"), []byte(`{"mcpServers": {"gone": {"command": "no-such-program"}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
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

	for _, test := range [][]string{
		{"", "<title>mcpack dashboard"},
		{"api/search?q=pack+a+web+page", `\"name\":\"pack\"`},
		{"api/overview", `"name":"gone"`, `"name":"pack_content"`, `"searches":0`},
	} {
		response, err := http.Get(address + test[0])
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		for _, want := range test[1:] {
			if !strings.Contains(string(body), want) {
				t.Errorf("/%s lacks %s: %s", test[0], want, body)
			}
		}
	}
}
