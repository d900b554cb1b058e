package clients

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpack-dev/mcpack/internal/config"
)

func TestKeysMoveIntoTheKeychain(t *testing.T) {
	const key = "sk-hunter2"
	entries := map[Client]string{
		Codex:  "command = 'x'\n[mcp_servers.s.env]\nAPI_KEY = '" + key + "'\nAUTH_MODE = 'basic'",
		Gemini: `{"command": "x", "env": {"API_KEY": "` + key + `", "TOKEN": "$NOTES_TOKEN", "KEY_FILE": "~/a/key.pem"}}`,
		Cursor: `{"command": "x", "env": {"API_KEY": "` + key + `"}}`,
	}
	for c, entry := range entries {
		for _, modes := range [][]Mode{{Search}, {Wrap}, {Search, Wrap}, {Wrap, Search}} {
			m, stored := newMachine(t), map[string]string{}
			m.write(m.File(c), only(c, entry))
			if got := m.setMode(c, modes[0]).ClearKeys; !cmp.Equal(got, []string{"API_KEY"}) {
				t.Errorf("%s %v: offered %v", c, modes, got)
			}
			before := m.read(m.File(c)) + m.read(m.own(c))
			m.StoreKey = func(string, string) error { return errors.New("locked") }
			p, err := Setup(m.Host, Place{Client: c}, Options{Keychain: true})
			m.must(err)
			if _, err := p.Apply(); err == nil || m.read(m.File(c))+m.read(m.own(c)) != before {
				t.Errorf("%s %v: a locked keychain gave %v", c, modes, err)
			}

			m.StoreKey = func(name, value string) error { stored[name] = value; return nil }
			m.apply(Setup(m.Host, Place{Client: c}, Options{Keychain: true}))
			m.setMode(c, modes[len(modes)-1])
			def, err := m.setUpOf(c).Config.MCPServers["s"].WithSecrets(func(ref config.Reference) (string, error) { return stored[ref.Keychain], nil })
			if files := m.read(m.File(c)) + m.read(m.own(c)); err != nil || def.Env["API_KEY"] != key || len(stored) != 1 || strings.Contains(files, key) {
				t.Errorf("%s %v: %v, %v in:\n%s", c, modes, err, def.Env, files)
			}
			if m.apply(Setup(m.Host, Place{Client: c}, Options{Keychain: true})).Changes() {
				t.Errorf("%s %v: a second run changes something", c, modes)
			}
			if m.undo(c); m.read(m.File(c)) != only(c, entry) || exists(m.own(c)) {
				t.Errorf("%s %v: undo left %s", c, modes, m.read(m.File(c)))
			}
		}
	}
}

// A client takes ${cmd:…} as text, so it must stay text in mcpack's config, where it would run.
func TestAClientsTextNeverBecomesAReference(t *testing.T) {
	m := newMachine(t)
	m.set("MCPACK_HOME", m.Dirs.Config)
	m.set("SET", "${cmd:a}")
	m.write(m.Dirs.File(), "{}")
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"$", "${", "{", "}", "}", "${cmd:a", "${keychain:a", "cmd:a", "${SET}", "${UNSET:-", "${env:SET}", "$SET", "~/", "${cmd:-a}", "$keychain"}
	accepted := 0
	for i := range 3000 {
		c, text := All()[i%len(All())], ""
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		server, err := importServer(m.Host, c, fields{"command": "x", "args": []any{text}, "env": fields{"A": text, "PATH": text, "cmd:a": "1"}})
		if err != nil {
			continue
		}
		if def, err := parseServer(m.Dirs.File(), server.value); err != nil || def.HasSecrets() {
			t.Fatalf("%s: %q became %v: %v", c, text, server.value, err)
		}
		accepted++
	}
	if accepted < 1000 {
		t.Errorf("only %d entries were imported", accepted)
	}
}
