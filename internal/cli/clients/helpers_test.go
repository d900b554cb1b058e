package clients

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// A machine is a host with a scratch home. Only the variables given to set exist on it.
type machine struct {
	Host
	t   *testing.T
	env map[string]string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	root := t.TempDir()
	home, env := filepath.Join(root, "home"), map[string]string{}
	m := &machine{t: t, env: env, Host: Host{
		OS: runtime.GOOS, Home: home, Root: root, WorkDir: filepath.Join(root, "project"), Executable: filepath.Join(root, "bin", "mcpack"),
		Dirs:   config.Dirs{Config: filepath.Join(home, "config"), Data: filepath.Join(home, "data")},
		Getenv: func(name string) string { return env[name] },
	}}
	m.set("HOME", home)
	m.set("USERPROFILE", home)
	m.set("CRM_TOKEN", "crm-hunter2")
	m.set("NOTES_TOKEN", "notes-hunter2")
	m.set("REGION", "eu")
	return m
}

// set defines a variable for init, and for config.Load.
func (m *machine) set(name, value string) {
	m.env[name] = value
	m.t.Setenv(name, value)
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) write(path, text string) {
	m.t.Helper()
	m.must(os.MkdirAll(filepath.Dir(path), 0o755))
	m.must(os.WriteFile(path, []byte(text), 0o644))
}

func (m *machine) read(path string) string {
	m.t.Helper()
	data, err := os.ReadFile(path)
	m.must(err)
	return string(data)
}

// edit replaces the first old in a file.
func (m *machine) edit(path, old, replacement string) {
	m.t.Helper()
	text := m.read(path)
	if !strings.Contains(text, old) {
		m.t.Fatalf("no %q in:\n%s", old, text)
	}
	m.write(path, strings.Replace(text, old, replacement, 1))
}

func (m *machine) sample(c Client) string {
	return m.read(filepath.Join("testdata", string(c)+filepath.Ext(m.File(c))))
}

func (m *machine) own(c Client) string { return m.Dirs.ClientFile(string(c)) }

func (m *machine) apply(p *Plan, err error) *Plan {
	m.t.Helper()
	m.must(err)
	_, err = p.Apply()
	m.must(err)
	return p
}

func (m *machine) setup(c Client) *Plan {
	m.t.Helper()
	return m.apply(Setup(m.Host, Place{Client: c}, Options{}))
}

func (m *machine) undo(c Client) *Plan {
	m.t.Helper()
	return m.apply(Undo(m.Host, Place{Client: c}))
}

// load reads a client's mcpack config as serve does.
func (m *machine) load(c Client) *config.Config {
	m.t.Helper()
	loaded, err := config.Load(m.own(c))
	m.must(err)
	if len(loaded.Warnings) > 0 {
		m.t.Fatalf("warnings: %q", loaded.Warnings)
	}
	return loaded
}

// servers returns the entries in a client's own file.
func (m *machine) servers(c Client) map[string]fields {
	m.t.Helper()
	f, err := readFile(m.File(c), c.dialect().section)
	m.must(err)
	return f.servers()
}

// only returns a file in which entry is the only server, named s.
func only(c Client, entry string) string {
	if c == Codex {
		return "[mcp_servers.s]\n" + entry + "\n"
	}
	return `{"` + c.dialect().section + `": {"s": ` + entry + `}}`
}

func stepOf(p *Plan, server string) Step {
	for _, s := range p.Steps {
		if s.Server == server {
			return s
		}
	}
	return Step{}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

func (m *machine) record(c Client) string { return m.recordFile(Place{Client: c}) }
