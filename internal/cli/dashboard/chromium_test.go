//go:build integration && linux

package dashboard

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds each wait for the browser. It is long for the sake of busy machines.
const patience = time.Minute

type params = map[string]any

// A browser is one tab of a headless Chromium, driven over its DevTools pipe.
type browser struct {
	t       *testing.T
	in, out *os.File
	replies *bufio.Reader
	lastID  int
	session string
	// complaints are the exceptions, failed loads and policy violations so far.
	complaints []string
}

func newBrowser(t *testing.T) *browser {
	home := t.TempDir()
	args := strings.Fields(`--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run --hide-scrollbars
		--disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	cmd := exec.Command(cmp.Or(os.Getenv("CHROMIUM"), "chromium"), append(args, "--user-data-dir="+home)...)
	theirIn, out, _ := os.Pipe()
	in, theirOut, _ := os.Pipe()
	cmd.Env, cmd.ExtraFiles = []string{"HOME=" + home, "PATH=/usr/bin:/bin"}, []*os.File{theirIn, theirOut}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatalf("this test needs Chromium, on PATH or named by CHROMIUM: %v", err)
	}
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})

	b := &browser{t: t, in: in, out: out, replies: bufio.NewReader(in)}
	var target struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &target)
	b.call("Target.attachToTarget", params{"targetId": target.TargetID, "flatten": true}, &target)
	b.session = target.SessionID
	b.call("Runtime.enable", nil, nil)
	b.call("Log.enable", nil, nil)
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	return b
}

func (b *browser) call(method string, arguments params, result any) {
	b.t.Helper()
	b.lastID++
	request := params{"id": b.lastID, "method": method}
	if arguments != nil {
		request["params"] = arguments
	}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, _ := json.Marshal(request)
	_, err := b.out.Write(append(data, 0))
	for err == nil {
		_ = b.in.SetReadDeadline(time.Now().Add(patience))
		if data, err = b.replies.ReadBytes(0); err != nil {
			break
		}
		var message struct {
			ID                    int
			Method                string
			Result, Error, Params json.RawMessage
		}
		switch err = json.Unmarshal(data[:len(data)-1], &message); {
		case message.Method == "Runtime.exceptionThrown" || message.Method == "Log.entryAdded":
			b.complaints = append(b.complaints, string(message.Params))
		case message.ID != b.lastID:
		case message.Error != nil:
			b.t.Fatalf("%s: %s", method, message.Error)
		case result == nil || json.Unmarshal(message.Result, result) == nil:
			return
		}
	}
	b.t.Fatalf("%s: %v", method, err)
}

// eval returns the value of a JavaScript expression, as text.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", params{"expression": "(async () => String(await (" + expression + ")))()", "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value
}

// await waits until the element has text in it.
func (b *browser) await(selector, text string) {
	b.t.Helper()
	var got string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		got = b.eval(`new Promise(requestAnimationFrame).then(() => document.querySelector("` + selector + `")?.textContent)`)
		if strings.Contains(got, text) {
			return
		}
	}
	b.t.Fatalf("%s has %q, without %q; complaints: %q", selector, got, text, b.complaints)
}

func (b *browser) open(url string, width int, scheme string) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
	b.call("Page.navigate", params{"url": url}, nil)
	b.await("#total", "tokens")
}

func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "Home": 36, "ArrowLeft": 37, "ArrowDown": 40}[key]}
		if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event, nil)
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key}, nil)
	}
}

// screenshot saves the whole page for people to look at, if MCPACK_SCREENSHOTS names a folder.
func (b *browser) screenshot(name string) {
	b.t.Helper()
	dir := os.Getenv("MCPACK_SCREENSHOTS")
	if dir == "" {
		return
	}
	var metrics struct{ CSSContentSize params }
	b.call("Page.getLayoutMetrics", nil, &metrics)
	metrics.CSSContentSize["scale"] = 1
	var shot struct{ Data []byte }
	b.call("Page.captureScreenshot", params{"captureBeyondViewport": true, "clip": metrics.CSSContentSize}, &shot)
	if err := os.WriteFile(filepath.Join(dir, name+".png"), shot.Data, 0o644); err != nil {
		b.t.Fatal(err)
	}
}
