package clients

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// gatewayName is the name of mcpack's entry in a client, and of its Claude Code plugin.
const gatewayName = "mcpack"

func (h Host) runsMCPack(entry fields) bool {
	command := text(entry, "command")
	return strings.TrimSuffix(strings.ToLower(program(command)), ".exe") == "mcpack" || command != "" && sameFile(command, h.Executable)
}

// gatewayConfig reports whether an entry runs mcpack serve, and on which config. That is empty if it names none.
func (h Host) gatewayConfig(c Client, entry fields) (path string, ok bool) {
	args := texts(entry["args"])
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch flag {
		case "--config":
			path = value
		case "--client":
			path = cmp.Or(path, h.Dirs.ClientFile(value))
		}
	}
	// The program may have been renamed since init registered it.
	if own := h.Dirs.ClientFile(string(c)); path != "" && sameFile(path, own) && args[0] == "serve" {
		return own, true
	}
	return path, h.runsMCPack(entry) && (len(args) == 0 || args[0] == "serve" || strings.HasPrefix(args[0], "-"))
}

// gatewayEntry returns the client's entry for mcpack: base, with what the servers in moved need of it.
func (h Host) gatewayEntry(c Client, base fields, moved []*imported) fields {
	d, own := c.dialect(), h.Dirs.ClientFile(string(c))
	entry, env := fields{}, fields{}
	maps.Copy(entry, base)
	maps.Copy(env, object(base, "env"))
	entry["command"] = h.Executable
	if path, _ := h.gatewayConfig(c, base); path != own {
		entry["args"] = list([]string{"serve", "--config", own})
	}
	if d.typed {
		entry["type"] = config.Stdio
	}
	// The gateway must keep its history, and find its model, where the commands in this terminal do.
	for _, name := range []string{"MCPACK_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"} {
		if value := h.Getenv(name); value != "" && env[name] == nil {
			if env[name] = value; name == "MCPACK_HOME" {
				env[name] = h.Dirs.Config
			}
		}
	}
	for _, s := range moved {
		for _, name := range s.needs {
			passVariable(c, entry, env, name)
		}
		// mcpack makes the connections that the client made, so it needs the same way out.
		for _, name := range strings.Fields("HTTPS_PROXY HTTP_PROXY NO_PROXY https_proxy http_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR") {
			if s.value["url"] != nil && h.Getenv(name) != "" {
				passVariable(c, entry, env, name)
			}
		}
		// These say where the keychain is, and which folder's configs may run commands.
		for _, name := range []string{"DBUS_SESSION_BUS_ADDRESS", "XDG_CONFIG_HOME"} {
			if usesOwnSecrets(s.value) && h.Getenv(name) != "" && c != ClaudeDesktop {
				passVariable(c, entry, env, name)
			}
		}
		raiseTimeout(c, entry, s.timeout)
	}
	if len(env) > 0 {
		entry["env"] = env
	}
	return entry
}

// passVariable has the client hand a variable to mcpack. Claude Code hands on all of them unasked.
func passVariable(c Client, entry, env fields, name string) {
	switch {
	case c == ClaudeCode || env[name] != nil || name == "PATH" || name == "HOME":
	case c != Codex:
		env[name] = fmt.Sprintf(c.dialect().reference, name)
	case !slices.Contains(texts(entry["env_vars"]), name):
		passed, _ := entry["env_vars"].([]any)
		entry["env_vars"] = append(slices.Clip(passed), name)
	}
}

// raiseTimeout keeps the client waiting for mcpack as long as it waited for a server.
func raiseTimeout(c Client, entry fields, d time.Duration) {
	// All servers share this limit now, so it never goes below the client's default. Claude Code's is over a day.
	switch {
	case c == Gemini && d > max(10*time.Minute, duration("timeout", entry["timeout"])):
		entry["timeout"] = timeoutValue("timeout", d)
	case c == Codex && d > max(time.Minute, duration("tool_timeout_sec", entry["tool_timeout_sec"])):
		entry["tool_timeout_sec"] = timeoutValue("tool_timeout_sec", max(d, 5*time.Minute)) // the default varies by version
	}
}

// checkPaths makes sure that the client can start mcpack by the paths in its entry.
func (p *Plan) checkPaths() error {
	h, c := p.host, p.Client
	if p.Scope == Project {
		return nil
	}
	if strings.Contains(filepath.ToSlash(h.Executable), "/go-build") && strings.Contains(filepath.ToSlash(h.Executable), "/exe/") {
		return fmt.Errorf("%s is a temporary build; install mcpack (go install ./cmd/mcpack) and run init from there", h.Executable)
	}
	for _, path := range []string{h.Executable, h.Dirs.ClientFile(string(c))} {
		t := translator{host: h, client: c}
		if t.translate("command", path); len(t.needs) > 0 || t.err != nil {
			return fmt.Errorf("%s would read the $ in %s as a variable; move it to a folder without one", c.Title(), path)
		}
	}
	return nil
}
