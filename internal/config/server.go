package config

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// The transports of a server, as [Server.Type] holds them once it is resolved.
const (
	Stdio = "stdio"
	// Streamable is Streamable HTTP, falling back to SSE for a server that refuses it.
	Streamable = "http"
	SSE        = "sse"
)

// A Server is one upstream.
type Server struct {
	Type     string            `json:"type" enum:"stdio,http,streamable-http,streamableHttp,sse" doc:"The transport. By default command means stdio, and url tries http and then sse."`
	Protocol string            `json:"protocol" enum:"auto,legacy,modern" doc:"The protocol generation to use. auto gives each client its own, where the server has both."`
	Command  string            `json:"command" doc:"The program to run."`
	Args     []string          `json:"args" bare:"true" doc:"Its arguments. No shell reads them."`
	Env      map[string]string `json:"env" bare:"true" doc:"Variables added to mcpack's own."`
	EnvFile  string            `json:"envFile" doc:"A file of NAME=value lines, read before env."`
	Cwd      string            `json:"cwd" doc:"The folder to run it in."`

	URL       string            `json:"url" doc:"A remote server's endpoint."`
	HTTPURL   string            `json:"httpUrl" doc:"Gemini CLI's name for url."`
	ServerURL string            `json:"serverUrl" doc:"Windsurf's name for url."`
	Headers   map[string]string `json:"headers" bare:"true" doc:"Headers sent with every request."`
	OAuth     OAuth             `json:"oauth" doc:"Settings for mcpack login."`
	Encoding  string            `json:"encoding" enum:"auto,json" doc:"json never offers the binary encoding."`

	Timeout      time.Duration `json:"timeout" loose:"true" doc:"How long a call may go without a result or progress. The default is 5m."`
	StartTimeout time.Duration `json:"startTimeout" doc:"How long the server may take to start and list its tools. The default is 60s."`
	IdleTimeout  time.Duration `json:"idleTimeout" doc:"Stops the server after this long unused. Off by default."`
	Isolate      bool          `json:"isolate" guard:"true" doc:"Gives each caller a process of its own."`
	Folders      []string      `json:"folders" guard:"true" doc:"The server is offered only when the client works inside one of these."`
	ReadOnly     []string      `json:"readOnly" guard:"true" doc:"Tools to mark read-only; !pattern takes the mark away."`
	Results      ServerResults `json:"results" doc:"Big results from this server."`

	Disabled      bool     `json:"disabled" guard:"true" doc:"Leaves the server out."`
	Enabled       *bool    `json:"enabled" guard:"true" doc:"false leaves the server out."`
	IncludeTools  []string `json:"includeTools" guard:"true" doc:"The only tools to offer, by their own names."`
	ExcludeTools  []string `json:"excludeTools" guard:"true" doc:"Tools to leave out, by their own names."`
	DisabledTools []string `json:"disabledTools" guard:"true" doc:"Another name for excludeTools."`

	Description Ignored `json:"description" doc:"A note for people."`
	Trust       Ignored `json:"trust" doc:"A client's own setting; ignored."`
	AutoApprove Ignored `json:"autoApprove" doc:"A client's own setting; ignored."`
	AlwaysAllow Ignored `json:"alwaysAllow" doc:"A client's own setting; ignored."`

	// Problem says why the server cannot start, such as an unset variable. It
	// keeps the other servers working.
	Problem string `json:"-"`
	// Withheld is the config's privateEnv.
	Withheld []string `json:"-"`
	// Substituted holds the variables that were put into the fields above.
	Substituted map[string]string `json:"-"`

	deferred deferred
}

// OAuth holds what an authorization server may need beyond dynamic registration.
type OAuth struct {
	ClientID     string   `json:"clientId" doc:"A client registered beforehand."`
	ClientSecret string   `json:"clientSecret" doc:"Its secret, best given as ${VAR}."`
	Scopes       []string `json:"scopes" doc:"The scopes to ask for."`
	CallbackPort int      `json:"callbackPort" doc:"The loopback port of the redirect URL. The default is any free one."`
	RedirectURI  string   `json:"redirectUri" doc:"The redirect URL as it was registered, such as http://localhost:8765/callback."`
	AssumePKCE   bool     `json:"assumePKCE" doc:"Logs in although the provider does not advertise S256, as Entra ID and Cognito do not."`
	OmitResource bool     `json:"omitResource" doc:"Sends no resource parameter, which Entra ID refuses unless it is the application's ID URI."`
}

// ServerResults overrides [Results] for one server.
type ServerResults struct {
	MaxTokens *int `json:"maxTokens" doc:"This server's budget. 0 turns previews off."`
}

// Normalize checks a server, settles its aliases and fills in the defaults.
func (s *Server) Normalize() error {
	s.URL, s.HTTPURL, s.ServerURL = strings.TrimSpace(cmp.Or(s.URL, s.HTTPURL, s.ServerURL)), "", ""
	s.ExcludeTools, s.DisabledTools = slices.Concat(s.ExcludeTools, s.DisabledTools), nil
	s.Timeout, s.StartTimeout = cmp.Or(s.Timeout, 5*time.Minute), cmp.Or(s.StartTimeout, time.Minute)
	switch {
	case s.Problem != "":
		return nil
	case s.Command == "" && s.URL == "":
		return errors.New(`needs a "command" to run or a "url" to connect to`)
	case s.Command != "" && s.URL != "":
		return errors.New(`has both a "command" and a "url"; keep one`)
	case s.Type != "" && (s.Type == Stdio) != (s.Command != ""):
		return fmt.Errorf(`has "type": %q, which does not go with its command or url; remove the type`, s.Type)
	case s.Command != "":
		s.Type = Stdio
		return nil
	case s.Type != SSE:
		s.Type = Streamable
	}
	return s.checkRemote()
}

// checkRemote quotes no value in its errors, since a URL or header may hold a key.
func (s *Server) checkRemote() error {
	if s.deferred.written["url"] != "" { // it is checked once it is filled in
		return nil
	}
	if u, err := url.Parse(s.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("its url must start with http:// or https:// and name a host")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(s.Headers[name]) {
			return fmt.Errorf("its header %q holds a character that HTTP does not allow, such as a line break", name)
		}
	}
	return nil
}

// expand fills in variables and reads the envFile. path is the config's.
func (s *Server) expand(path string) {
	dir := filepath.Dir(path)
	x := expander{used: map[string]string{}, dir: dir}
	s.URL, s.HTTPURL, s.ServerURL = cmp.Or(s.URL, s.HTTPURL, s.ServerURL), "", ""
	target := func() string { return cmp.Or(s.Command, s.URL) }
	written, writtenArgs := target(), slices.Clone(s.Args)
	for _, field := range []*string{&s.Command, &s.Cwd, &s.EnvFile, &s.OAuth.RedirectURI} {
		*field = x.expand(*field)
	}
	x.fail(s.expandValues(x, path))
	for i, arg := range writtenArgs {
		if !passesOn(s.Command, s.Args[:i]) {
			s.Args[i] = expandHomeInArg(arg, s.Args[i])
		}
	}
	for i, folder := range s.Folders {
		folder = x.expand(folder)
		if folder == "" {
			x.fail(errors.New("one of its folders is empty; give it a path"))
		}
		s.Folders[i] = filepath.Clean(resolvePath(dir, folder))
	}
	if written != "" && target() == "" {
		x.fail(fmt.Errorf("its command or url, %s, is empty; give the variable a value", written))
	}
	s.Command, s.Cwd = expandHome(strings.TrimSpace(s.Command)), expandHome(s.Cwd)
	if s.EnvFile != "" && x.err == nil {
		x.err = s.readEnvFile(resolvePath(dir, s.EnvFile))
	}
	if s.Substituted = x.used; x.err != nil {
		s.Problem = x.err.Error()
	}
}

func (s *Server) readEnvFile(path string) error {
	data, err := ReadText(path)
	if err != nil {
		return fmt.Errorf("its envFile cannot be read: %w", err)
	}
	env := map[string]string{}
	for lines := bufio.NewScanner(bytes.NewReader(data)); lines.Scan(); {
		line := strings.TrimPrefix(strings.TrimSpace(lines.Text()), "export ")
		name, value, ok := strings.Cut(line, "=")
		if !ok || strings.HasPrefix(line, "#") {
			continue
		}
		if value = strings.TrimSpace(value); len(value) >= 2 && strings.ContainsAny(value[:1], `"'`) && value[len(value)-1] == value[0] {
			value = value[1 : len(value)-1]
		}
		env[strings.TrimSpace(name)] = value
	}
	maps.Copy(env, s.Env)
	s.Env = env
	return nil
}

// startsGateway reports whether the entry runs mcpack on the config at path.
func (s *Server) startsGateway(path string) bool {
	if !isMCPack(s.Command) || len(s.Args) > 0 && s.Args[0] != "serve" && !strings.HasPrefix(s.Args[0], "-") {
		return false
	}
	for i, arg := range s.Args {
		if file, ok := strings.CutPrefix(arg, "--config="); ok {
			return sameFile(resolvePath(s.Cwd, file), path)
		}
		if arg == "--config" && i+1 < len(s.Args) {
			return sameFile(resolvePath(s.Cwd, s.Args[i+1]), path)
		}
	}
	// With no config of its own, the entry is this gateway as a client's file names it.
	home := s.Env[homeVariable]
	return home == "" || sameFile(filepath.Join(home, fileName), path)
}

func isMCPack(command string) bool {
	return strings.TrimSuffix(filepath.Base(command), ".exe") == "mcpack" || command == os.Args[0]
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
