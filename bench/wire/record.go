//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// sessionQueries is the length of a conversation, within which a schema is sent once.
const sessionQueries = 10

// record runs the catalogue's queries through two mcpacks, and returns what
// passed between them as plain JSON.
func record(binary, catalogue string) ([]message, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	home, err := os.MkdirTemp("", "wire")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	serve := func(name string, servers map[string]any, args ...string) (*exec.Cmd, error) {
		config := filepath.Join(home, name+".json")
		cmd := exec.CommandContext(ctx, binary, append([]string{"serve", "--config", config}, args...)...)
		cmd.Env = append(os.Environ(), "MCPACK_HOME="+filepath.Join(home, name))
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
		return cmd, os.WriteFile(config, rawjson.Must(map[string]any{"mcpServers": servers, "search": map[string]string{"semantic": "off"}}), 0o600)
	}

	servers, serversErr := replayServers(catalogue)
	address, addressErr := freeAddress()
	remote, err := serve("remote", servers, "--http", address)
	if err := errors.Join(serversErr, addressErr, err); err != nil {
		return nil, err
	}
	if err := remote.Start(); err != nil {
		return nil, err
	}
	defer remote.Wait() //nolint:errcheck // It ends by interruption.
	defer cancel()
	if err := awaitListener(ctx, address); err != nil {
		return nil, err
	}

	tape := &recorder{}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Transport: tape, FlushInterval: -1,
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: address}) }})
	defer proxy.Close()
	local, err := serve("local", map[string]any{"remote": map[string]string{"url": proxy.URL + "/mcp"}})
	if err != nil {
		return nil, err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(ctx, &mcp.CommandTransport{Command: local}, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	err = converse(ctx, session, filepath.Join(catalogue, "queries.jsonl"))
	return tape.messages(), err
}

func replayServers(catalogue string) (map[string]any, error) {
	self, selfErr := os.Executable()
	catalogue, absErr := filepath.Abs(catalogue)
	files, err := filepath.Glob(filepath.Join(catalogue, "servers", "*.json"))
	if len(files) == 0 {
		return nil, fmt.Errorf("there is no servers/*.json in %s", catalogue)
	}
	servers := map[string]any{}
	for _, file := range files {
		servers[strings.TrimSuffix(filepath.Base(file), ".json")] = map[string]any{"command": self, "args": []string{"-replay", file}}
	}
	return servers, errors.Join(selfErr, absErr, err)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func awaitListener(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
	}
	return errors.New("the remote mcpack did not start")
}

// converse searches for each query, and calls the best hit.
func converse(ctx context.Context, session *mcp.ClientSession, queriesFile string) error {
	queries, err := os.ReadFile(queriesFile)
	if err != nil {
		return err
	}
	sessionID, schemas := "", map[string]rawjson.Object{}
	for i, line := range slices.Collect(bytes.Lines(queries)) {
		query := rawjson.ObjectOf(line).Text("query")
		args := map[string]any{"query": query}
		if i%sessionQueries > 0 {
			args["session_id"] = sessionID
		}
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "remote__search_tools", Arguments: args})
		if err != nil {
			return err
		}
		text := rawjson.ObjectOf(rawjson.Must(result.Content[0])).Text("text")
		if result.IsError {
			return fmt.Errorf("a search failed: %s", text)
		}
		reply := rawjson.ObjectOf([]byte(text))
		sessionID = reply.Text("session_id")
		hits := reply.Array("tools")
		for _, hit := range hits {
			if hit := rawjson.ObjectOf(hit); hit.Has("schema") {
				schemas[hit.Text("name")] = hit.Object("schema").Object("inputSchema")
			}
		}
		if len(hits) == 0 {
			continue
		}
		name := rawjson.ObjectOf(hits[0]).Text("name")
		call := map[string]any{"name": name, "arguments": argumentsFor(schemas[name], query)}
		if _, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "remote__call_tool", Arguments: call}); err != nil {
			return err
		}
	}
	return nil
}

// argumentsFor gives each required argument the query's words from some point on.
func argumentsFor(schema rawjson.Object, query string) json.RawMessage {
	var args rawjson.Object
	words := append(strings.Fields(query), "")
	for i, name := range schema.Array("required") {
		args = args.With(rawjson.String(name), rawjson.Quote(strings.TrimSpace(strings.Join(words[i%len(words):], " "))))
	}
	return args.JSON()
}

// A recorder is a transport that keeps every body, and withholds the offer of
// the coding so that the bodies are plain.
type recorder struct {
	mu       sync.Mutex
	recorded []*message
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	request.Header.Del("Mcpack-Accept")
	if request.Body != nil {
		// The body is read first, because the server closes it once the response starts.
		body, err := io.ReadAll(r.tee(request.Header, request.Body))
		if err != nil {
			return nil, err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Header.Del("Mcpack-Accept")
		response.Body = r.tee(response.Header, response.Body)
	}
	return response, err
}

func (r *recorder) tee(header http.Header, body io.ReadCloser) io.ReadCloser {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := &message{header: header.Clone()}
	r.recorded = append(r.recorded, m)
	return &recordedBody{body, r, m}
}

type recordedBody struct {
	io.ReadCloser
	tape *recorder
	into *message
}

func (b *recordedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.tape.mu.Lock()
	defer b.tape.mu.Unlock()
	b.into.body = append(b.into.body, p[:n]...)
	return n, err
}

func (r *recorder) messages() (messages []message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.recorded {
		if len(m.body) > 0 {
			messages = append(messages, *m)
		}
	}
	return messages
}
