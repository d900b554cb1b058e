package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

func TestUndoKeepsTheClientsEdits(t *testing.T) {
	for c, edits := range map[Client][][2]string{
		Gemini: {{"Dracula", "Light"}, {"// Reads my notes", "// Reads my notes, edited"}},
		Codex:  {{"gpt-5", "gpt-6"}, {`"dark"`, `"light"`}},
	} {
		for i := range edits { // the first is away from the servers, the second among them
			m := newMachine(t)
			m.write(m.File(c), m.sample(c))
			want := m.servers(c)
			m.setup(c)
			m.edit(m.File(c), edits[i][0], edits[i][1])
			m.undo(c)
			got := m.read(m.File(c))
			if diff := cmp.Diff(want, m.servers(c)); diff != "" {
				t.Errorf("%s:\n%s", c, diff)
			}
			wantText(t, got, edits[i][1], "Reads my notes", "inner: pinned later")
			if i == 0 && got != strings.Replace(m.sample(c), edits[i][0], edits[i][1], 1) {
				t.Errorf("%s: the bytes differ:\n%s", c, got)
			}
		}
	}
}

func TestUndoKeepsEditsToMCPacksConfig(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Codex), m.sample(Codex))
	m.setup(Codex)
	m.edit(m.own(Codex), "sk-hunter2", "sk-rotated")
	m.edit(m.own(Codex), `"crm"`, `"sales"`)
	m.edit(m.own(Codex), `"mcpServers": {`, `"expose": "all", "mcpServers": {"new": {"command": "n", "args": [80], "readOnly": ["*"]},`)
	p := m.undo(Codex)

	got := m.servers(Codex)
	if names := sortedKeys(got); !cmp.Equal(names, []string{"files", "guarded", "new", "sales"}) {
		t.Fatalf("got %v", names)
	}
	m.write(m.File(Codex), strings.NewReplacer("sk-hunter2", "sk-rotated", `."crm"`, ".sales").Replace(m.sample(Codex))+"[mcp_servers.new]\ncommand = 'n'\nargs = ['80']")
	if diff := cmp.Diff(m.servers(Codex), got); diff != "" {
		t.Error(diff)
	}
	wantText(t, stepOf(p, "new").Detail, "less readOnly")
	if loaded := m.load(Codex); loaded.Expose != "all" || len(loaded.MCPServers) != 0 {
		t.Errorf("mcpack's config is now %+v", loaded)
	}
}

func TestUndoRespellsVariables(t *testing.T) {
	for c, want := range map[Client]string{ClaudeCode: "${CRM_TOKEN}", Gemini: "${CRM_TOKEN}", Cursor: "${env:CRM_TOKEN}", VSCode: "${env:CRM_TOKEN}"} {
		m := newMachine(t)
		m.write(m.File(c), only(c, `{"command": "x"}`))
		m.setup(c)
		m.edit(m.own(c), `"x"`, `"x", "args": ["${env:CRM_TOKEN}"]`)
		if m.undo(c); !cmp.Equal(texts(m.servers(c)["s"]["args"]), []string{want}) {
			t.Errorf("%s: %v", c, m.servers(c))
		}
	}
}

func TestUndoWithANameTakenSince(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Cursor), only(Cursor, `{"command": "old"}`))
	m.setup(Cursor)
	m.edit(m.File(Cursor), `"mcpack": {`, `"s": {"command": "new"}, "mcpack": {`)
	m.undo(Cursor)
	if diff := cmp.Diff(map[string]fields{"s": {"command": "new"}, "s-2": {"command": "old"}}, m.servers(Cursor)); diff != "" {
		t.Error(diff)
	}
}

func TestUndoLeavesWhatTheClientCannotHold(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(ClaudeDesktop), only(ClaudeDesktop, `{"command": "x"}`))
	m.setup(ClaudeDesktop)
	m.edit(m.own(ClaudeDesktop), `"mcpServers": {`, `"mcpServers": {"far": {"url": "https://a.example/mcp"},`)
	wantText(t, stepOf(m.undo(ClaudeDesktop), "far").Detail, "remote server")
	if client, own := sortedKeys(m.servers(ClaudeDesktop)), sortedKeys(m.load(ClaudeDesktop).MCPServers); !cmp.Equal(client, []string{"mcpack", "s"}) || !cmp.Equal(own, []string{"far"}) {
		t.Errorf("the client has %v, and mcpack %v", client, own)
	}
	if m.undo(ClaudeDesktop).Changes() {
		t.Error("a second undo changes something")
	}
}

func TestUndoWithOneSourceLost(t *testing.T) {
	for _, lost := range []func(*machine, Client) string{(*machine).own, (*machine).record} {
		m := newMachine(t)
		m.write(m.File(Cursor), m.sample(Cursor))
		want := m.servers(Cursor)
		m.setup(Cursor)
		m.must(os.Remove(lost(m, Cursor)))
		m.undo(Cursor)
		if diff := cmp.Diff(want, m.servers(Cursor)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRecordOfANewerVersion(t *testing.T) {
	m := newMachine(t)
	m.write(m.record(Cursor), `{"version": 3, "moved": "another shape"}`)
	if _, err := Undo(m.Host, Place{Client: Cursor}); err == nil || !strings.Contains(err.Error(), "newer mcpack") {
		t.Errorf("got %v", err)
	}
}

// FuzzRoundTrip checks that whatever init accepts, undo gives back byte for byte.
func FuzzRoundTrip(f *testing.F) {
	for i, c := range All() {
		for _, path := range children("testdata", string(c)+".*") {
			data, _ := os.ReadFile(path)
			f.Add(uint8(i), string(data))
			f.Add(uint8(i+8), string(data))
		}
	}
	f.Fuzz(func(t *testing.T, client uint8, original string) {
		m, c := newMachine(t), All()[int(client%8)%len(All())]
		m.write(m.File(c), original)
		p, err := Setup(m.Host, Place{Client: c}, Options{Mode: []Mode{Search, Wrap, Auto}[client/8%3]})
		if err != nil {
			return
		}
		m.apply(p, nil)
		if m.undo(c); m.read(m.File(c)) != original {
			t.Errorf("got %q", m.read(m.File(c)))
		}
	})
}

func TestWhatTheFirstReleaseSetUp(t *testing.T) {
	for _, c := range []Client{ClaudeCode, Codex, Gemini} {
		for _, mode := range []Mode{"", Wrap} {
			m := newMachine(t)
			m.Dirs.Config, m.Dirs.Data = filepath.Join(m.Home, ".config", "mcpack"), filepath.Join(m.Home, ".local", "share", "mcpack")
			for _, f := range txtar.Parse([]byte(m.read("testdata/released.txtar"))).Files {
				m.write(filepath.Join(m.Root, f.Name), strings.ReplaceAll(string(f.Data), "@ROOT@", m.Root))
			}
			p := m.apply(Setup(m.Host, Place{Client: c}, Options{Mode: mode, Default: Auto}))
			if loaded := m.load(c); p.Changes() != (mode == Wrap) || loaded.StopIdle != 0 || len(loaded.Confirm) != 1 {
				t.Errorf("%s %s: %v", c, mode, p.Steps)
			}
			m.undo(c)
			if diff := cmp.Diff(m.sample(c), m.read(m.File(c))); diff != "" || exists(m.own(c)) || exists(m.record(c)) {
				t.Errorf("%s %s:\n%s", c, mode, diff)
			}
		}
	}
}
