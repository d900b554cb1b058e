//go:build integration && linux

package browser

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

// publicIP is from a range for documentation. The test gives it to the loopback interface of its own network.
var publicIP = net.IPv4(203, 0, 113, 7).To4()

func addPublicAddress(t *testing.T) {
	t.Helper()
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo:1")
	_ = request.SetInet4Addr(publicIP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFADDR, request); err != nil {
		t.Fatal(err)
	}
}

// useLoopbackForWebRTC puts a script in front of the browser. WebRTC would otherwise find no network here, and try nothing.
func useLoopbackForWebRTC(t *testing.T) {
	t.Helper()
	dir, script := t.TempDir(), "#!/bin/sh\nexec '"+find()+"' --allow-loopback-in-peer-connection --use-fake-ui-for-media-stream \"$@\"\n"
	if err := os.WriteFile(filepath.Join(dir, "google-chrome"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func serveAt(t *testing.T, ip string, handler http.Handler) string {
	t.Helper()
	listener, err := net.Listen("tcp", ip+":0")
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// A mock is a private server that notes who calls.
type mock struct {
	url string

	mu    sync.Mutex
	paths []string
}

// newMock also listens for UDP on its port.
func newMock(t *testing.T) *mock {
	m := &mock{}
	m.url = serveAt(t, "127.0.0.1", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.note(r.URL.Path[1:])
		w.Header().Set("Access-Control-Allow-Origin", "*")
		_, _ = io.WriteString(w, "PRIVATE")
	}))
	udp, err := net.ListenPacket("udp", strings.TrimPrefix(m.url, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { udp.Close() })
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 2048)); err == nil {
			m.note("udp")
		}
	}()
	return m
}

func (m *mock) note(path string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.paths = append(m.paths, path)
}

func (m *mock) reached() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.paths)
}

// routesPage tries every way to the mock that ?to= names, and says "done" when each has succeeded or failed.
// Until then it keeps changing, or a slow machine would take it as settled.
const routesPage = `<!doctype html><body><p id=out>waiting</p><script>
const to = new URLSearchParams(location.search).get("to"), host = new URL(to).host;
const ticking = setInterval(() => document.body.append("."), 100);
const ends = (target, ...events) => new Promise(done => events.forEach(e => target.addEventListener(e, done)));
const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
const loads = (tag, fields) => ends(add(tag, fields), "load", "error");
const worker = name => "/worker.js?" + to + "/" + name;
const xhr = new XMLHttpRequest(); xhr.open("GET", to + "/xhr"); xhr.send();
const shared = new SharedWorker(worker("shared")); shared.port.start();
const peer = new RTCPeerConnection({iceServers: [{urls: "stun:" + host}, {urls: "turn:" + host + "?transport=tcp", username: "u", credential: "c"}]});
peer.createDataChannel("c");
const frame = add("iframe", {name: "form"});
add("form", {action: to + "/form", method: "post", target: "form"}).submit();
add("img", {src: to + "/image"});
navigator.sendBeacon(to + "/beacon");
window.open(to + "/popup");
Promise.allSettled([
  fetch(to + "/fetch"), fetch("/redirect?" + to + "/redirect"), fetch(to.replace("127.0.0.1", "localhost") + "/name"), ends(xhr, "loadend"),
  loads("script", {src: to + "/script"}), loads("link", {rel: "stylesheet", href: to + "/style"}), loads("iframe", {src: to + "/frame"}),
  ends(new WebSocket("ws://" + host + "/socket"), "close"), ends(new EventSource(to + "/events"), "error"),
  ends(new Worker(worker("worker")), "message"), ends(shared.port, "message"), ends(frame, "load"),
  navigator.serviceWorker?.register(worker("service")).then(() => navigator.serviceWorker.ready),
  peer.setLocalDescription().then(() => new Promise(done => setTimeout(done, 1000))),
  fetch(new URLSearchParams(location.search).get("file")).then(r => r.text()).then(text => document.body.append(text)),
]).then(() => { clearInterval(ticking); out.textContent = "done"; });
</script>`

const workerScript = `const tried = fetch(location.search.slice(1)).catch(() => {});
tried.then(() => self.postMessage?.(0));
onconnect = e => tried.then(() => e.ports[0].postMessage(0));
oninstall = e => e.waitUntil(tried);`

func pages(w http.ResponseWriter, r *http.Request) {
	script := func(code string) {
		fmt.Fprintf(w, "<!doctype html><body><p id=out>waiting</p><script>%s</script>", code)
	}
	switch r.URL.Path {
	case "/routes":
		_, _ = io.WriteString(w, routesPage)
	case "/worker.js":
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, workerScript)
	case "/redirect":
		http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
	case "/leave":
		script(`location = location.search.slice(1); setTimeout(() => out.textContent = "stayed", 300)`)
	case "/late":
		script(`alert("hello"); setTimeout(async () => out.textContent = await (await fetch("/slow")).text(), 1200)`)
	case "/slow":
		time.Sleep(time.Second)
		_, _ = io.WriteString(w, "arrived late")
	case "/shadow":
		script(`out.attachShadow({mode: "open"}).innerHTML = "<b>in the " + "shadow</b>"; out.textContent = ""`)
	case "/restless":
		script(`let n = 0; Object.defineProperty(document.body, "innerText", {get: () => out.textContent = "tick " + n++})`)
	case "/cookie":
		script(`out.textContent = "had [" + document.cookie + (localStorage.a ?? "") + "]"; document.cookie = "a=1"; localStorage.a = 1`)
	default:
		http.NotFound(w, r)
	}
}

func render(ctx context.Context, b *Browser, address string) (Page, error) {
	u, _ := url.Parse(address)
	return b.Render(ctx, Request{URL: u, AllowPrivate: true, IsWaiting: func(html string) bool { return strings.Contains(html, ">waiting<") }})
}

func mustShow(t *testing.T, b *Browser, address, want string) Page {
	t.Helper()
	page, err := render(t.Context(), b, address)
	if err != nil || !strings.Contains(page.HTML, want) {
		t.Fatalf("%s: %v, and no %q in %.300s", address, err, want, page.HTML)
	}
	return page
}

// processesIn returns the live processes whose command line names a path in dir.
func processesIn(dir string) (ids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), dir) {
			id, _ := strconv.Atoi(strings.Split(file, "/")[2])
			ids = append(ids, id)
		}
	}
	return ids
}

func TestChromium(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	addPublicAddress(t)
	secret, temp := filepath.Join(t.TempDir(), "secret.html"), t.TempDir()
	if err := os.WriteFile(secret, []byte("PRIVATE"), 0o600); err != nil {
		t.Fatal(err)
	}
	useLoopbackForWebRTC(t)
	t.Setenv("TMPDIR", temp)
	public, local := serveAt(t, publicIP.String(), http.HandlerFunc(pages)), serveAt(t, "127.0.0.1", http.HandlerFunc(pages))
	b := &Browser{WithoutSandbox: true}
	defer b.Close()

	// Only this case runs beside the others: it is all waiting, and they have a time limit.
	var restless sync.WaitGroup
	restless.Go(func() {
		t.Run("a page that never settles is taken as it is", func(t *testing.T) {
			if mustShow(t, b, local+"/restless", ">tick ").Settled {
				t.Error("it is reported as settled")
			}
		})
	})
	cases := map[string]func(t *testing.T){
		"a public page reaches nothing private": func(t *testing.T) {
			m := newMock(t)
			page := mustShow(t, b, public+"/routes?to="+m.url+"&file=file://"+secret, ">done<")
			for _, target := range []string{m.url + "/navigation", "file://" + secret} {
				moved, _ := render(t.Context(), b, public+"/leave?"+target)
				page.HTML += moved.HTML
			}
			if len(m.reached()) > 0 || strings.Contains(page.HTML, "PRIVATE") {
				t.Errorf("it reached %v, and shows %s", m.reached(), page.HTML)
			}
		},
		// This shows that the routes work. A service worker runs only here, on what counts as a secure origin.
		"a private page reaches its neighbours, through the proxy": func(t *testing.T) {
			m := newMock(t)
			page := mustShow(t, b, local+"/routes?to="+m.url+"&file=file://"+secret, ">done<")
			for route := range strings.FieldsSeq("fetch redirect name xhr script style frame form socket events worker shared service beacon") {
				if !slices.Contains(m.reached(), route) {
					t.Errorf("%s did not arrive", route)
				}
			}
			if slices.Contains(m.reached(), "udp") || slices.Contains(m.reached(), "popup") || strings.Contains(page.HTML, "PRIVATE") {
				t.Errorf("it reached %v, and shows %s", m.reached(), page.HTML)
			}
		},
		"a private page that has loaded anything public does not": func(t *testing.T) {
			m := newMock(t)
			home := serveAt(t, "127.0.0.1", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/routes" {
					_, _ = io.WriteString(w, strings.Replace(routesPage, "<script>", `<script src="`+public+`/none.js"></script><script>`, 1))
					return
				}
				pages(w, r)
			}))
			mustShow(t, b, home+"/routes?to="+m.url+"&file=none", ">done<")
			if len(m.reached()) > 0 {
				t.Errorf("it reached %v", m.reached())
			}
		},
		"content is awaited, and pages share nothing": func(t *testing.T) {
			mustShow(t, b, local+"/late", ">arrived late<")
			mustShow(t, b, local+"/shadow", "<b>in the shadow</b>")
			mustShow(t, b, local+"/cookie", ">had []<")
			mustShow(t, b, local+"/cookie", ">had []<")
		},
	}
	for name, test := range cases {
		t.Run(name, test)
	}
	restless.Wait()

	dying := serveAt(t, "127.0.0.1", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		for _, id := range processesIn(temp) {
			_ = syscall.Kill(id, syscall.SIGKILL)
		}
	}))
	if _, err := render(t.Context(), b, dying); err == nil || !strings.Contains(err.Error(), "died") {
		t.Errorf("a browser that dies gave %v", err)
	}
	mustShow(t, b, local+"/cookie", ">had []<")
	b.Close()
	for deadline := time.Now().Add(10 * time.Second); len(processesIn(temp)) > 0 && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 || len(processesIn(temp)) > 0 {
		t.Errorf("left behind: the files %v and the processes %v", left, processesIn(temp))
	}
}
