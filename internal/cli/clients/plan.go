package clients

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// A Plan is a change to one client's file and to its mcpack config, not made
// yet. Nothing that it exports holds a secret.
type Plan struct {
	Place
	// Mode is the place's, once the change is made.
	Mode Mode
	// File is the client's, and Config is mcpack's for that client.
	File, Config string
	// Found is whether there is anything of this client to speak of.
	Found bool
	// Behind names the servers that run behind mcpack already.
	Behind []string
	Steps  []Step
	// Entry is the client's new entry for mcpack, in the file's syntax. It is empty if that does not change.
	Entry string
	Notes []string
	// CanConfirm is whether servers move into a config that has no confirm setting yet.
	CanConfirm bool
	// CanHook is whether Claude Code's hook could be installed, and is not.
	CanHook bool
	// ClearKeys names the keys that are written in the clear, and could be in the keychain.
	ClearKeys []string

	host        Host
	client, own *file
	settings    *file   // Claude Code's, if its hook is concerned
	record      *record // nil once all is undone
	// keys are the secrets for the keychain, by their names there.
	keys map[string]string
	// recordOnly is whether the record changes even if no other file does.
	recordOnly bool
	// clientFirst is whether servers go from mcpack's files to the client's.
	clientFirst bool
	// discard lists the files that are deleted and not saved.
	discard []*file
}

// A Step is what happens to one entry.
type Step struct {
	Action Action
	Server string
	Detail string
}

// An Action is the kind of a step.
type Action string

// The kinds of step.
const (
	Move    Action = "move"
	Prefix  Action = "wrap"
	Stay    Action = "stay"
	Add     Action = "add"
	Update  Action = "update"
	Secure  Action = "secure"
	Restore Action = "restore"
	Remove  Action = "remove"
	Enable  Action = "enable"
	Disable Action = "disable"
)

// ErrChanged means that a file was saved after the plan was made, so the plan must be made again.
var ErrChanged = errors.New("changed while init was at work; close the client and run this again")

func newPlan(h Host, at Place) (*Plan, error) {
	r, err := h.readRecord(at)
	if err != nil {
		return nil, err
	}
	p := &Plan{Place: at, File: r.File, Config: h.Dirs.ClientFile(string(at.Client)), host: h, record: r, keys: map[string]string{}}
	if p.client, err = h.readPlace(at, p.File); err != nil {
		return nil, err
	}
	if p.own, err = readFile(p.Config, "mcpServers"); err != nil {
		return nil, err
	}
	if p.own.root["servers"] != nil {
		return nil, fmt.Errorf(`%s: has "servers"; put them under "mcpServers", which is where init looks`, p.Config)
	}
	p.Mode = p.presentMode()
	return p, nil
}

// presentMode returns the mode that the place is set up in, or none. Without a record, its file tells.
func (p *Plan) presentMode() Mode {
	wraps := len(p.wrapped()) > 0
	switch {
	case p.record.Mode != "":
		return p.record.Mode
	case wraps && p.Scope == User && len(p.own.entries) > 0:
		return Auto.in(p.Client)
	case wraps:
		return Wrap
	case len(p.gateways()) > 0:
		return Search
	}
	return ""
}

// wrapped returns the client's entries that init wrapped.
func (p *Plan) wrapped() []entry {
	return slices.DeleteFunc(slices.Clone(p.client.entries), func(e entry) bool {
		w, _ := unwrap(e.value)
		return w == nil
	})
}

// gateways returns the client's entries that serve its mcpack config.
func (p *Plan) gateways() []entry {
	return slices.DeleteFunc(slices.Clone(p.client.entries), func(e entry) bool {
		path, gateway := p.host.gatewayConfig(p.Client, e.value)
		return !gateway || path != p.Config || p.Scope != User
	})
}

// survey reads the client's other settings.
func (p *Plan) survey() (*surroundings, error) {
	if p.Scope == User {
		return survey(p.host, p.Client, p.client.document), nil
	}
	main, err := readFile(p.host.File(p.Client), p.Client.dialect().section)
	if err != nil {
		return nil, err
	}
	return survey(p.host, p.Client, main.document), nil
}

// files returns those that the plan may change, in the order in which they are written.
func (p *Plan) files() []*file {
	return slices.DeleteFunc([]*file{p.own, p.settings, p.client}, func(f *file) bool { return f == nil })
}

// finish notes the edits for undo, and checks the plan.
func (p *Plan) finish() (*Plan, error) {
	if p.client != nil && p.client.edited() {
		p.record.Created = p.record.Created || !p.client.existed
		p.record.Edits = append(p.record.Edits, p.client.edits...)
	}
	if err := p.checkWritable(); err != nil || !p.own.edited() {
		return p, err
	}
	return p, checkConfig(p.Config, p.own.text)
}

func checkConfig(path, text string) error {
	_, err := config.Parse(path, []byte(text))
	return err
}

func (p *Plan) step(action Action, server, detail string) {
	p.Steps = append(p.Steps, Step{action, server, detail})
}

func (p *Plan) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// Knows reports whether the client has a server of that name, behind mcpack or not.
func (p *Plan) Knows(server string) bool {
	return slices.Contains(p.Behind, server) || slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Server == server })
}

// Changes reports whether applying the plan would change a file.
func (p *Plan) Changes() bool {
	return slices.ContainsFunc(p.files(), (*file).edited) || len(p.discard) > 0 || p.recordOnly
}

// MovesLike reports whether two plans do the same with the servers. The extras that the user is offered later do not count.
func (p *Plan) MovesLike(other *Plan) bool {
	isExtra := func(s Step) bool { return s.Server == hookName || s.Action == Secure }
	return slices.Equal(slices.DeleteFunc(slices.Clone(p.Steps), isExtra), slices.DeleteFunc(slices.Clone(other.Steps), isExtra))
}

// NeedsRestart reports whether the plan changes a file that the client reads only when it starts.
func (p *Plan) NeedsRestart() bool { return p.client != nil && p.client.edited() }

// checkWritable finds out, before anyone is asked, what would make Apply fail.
func (p *Plan) checkWritable() error {
	for _, f := range p.files() {
		if err := f.checkWritable(); err != nil && f.edited() {
			return err
		}
	}
	return nil
}

// Apply makes the change, and returns the backup of the client's file if there
// was one to make. A server is written to its new place before it leaves the
// old, so a crash loses none; after an error the files are as they were.
func (p *Plan) Apply() (backup string, err error) {
	if !p.Changes() {
		return "", nil
	}
	if err := p.storeKeys(); err != nil {
		return "", err
	}
	dir := filepath.Join(p.host.Dirs.Data, "init")
	if err := os.MkdirAll(dir, privateDir); err != nil {
		return "", fmt.Errorf("cannot keep a backup: %w", err)
	}
	err = safefile.Locked(context.Background(), filepath.Join(dir, "lock"), func() error {
		backup, err = p.apply()
		return err
	})
	return backup, err
}

func (p *Plan) apply() (backup string, err error) {
	var writes []write
	if p.client != nil {
		writes = append(writes, write{p.host.recordFile(p.Place), p.saveRecord})
	}
	for _, f := range p.files() {
		name := filepath.Base(f.path)
		if f == p.own {
			name = "mcpack.json"
		}
		if backup, err = p.backUp(f, name); err != nil {
			return "", err
		}
		writes = append(writes, p.writeOf(f))
	}
	if p.clientFirst {
		slices.Reverse(writes)
	}
	return backup, writeAll(writes)
}

func (p *Plan) saveRecord() error {
	path := p.host.recordFile(p.Place)
	if p.record != nil {
		p.record.Mode = p.Mode
		return p.record.save(path)
	}
	if exists(path) {
		return os.Remove(path)
	}
	return nil
}

func (p *Plan) discards(f *file) bool { return slices.Contains(p.discard, f) }

func (p *Plan) backUp(f *file, name string) (string, error) {
	if !f.existed || !f.edited() && !p.discards(f) {
		return "", nil
	}
	stamp := time.Now().UTC().Format("20060102T150405.000")
	path := filepath.Join(p.host.BackupDir(p.Client), stamp+"-"+name)
	for exists(path) {
		path += "~"
	}
	return path, writeFile(path, f.raw)
}

// BackupDir is the folder that holds the files of a client as they were before each change.
func (h Host) BackupDir(c Client) string {
	return filepath.Join(h.Dirs.Data, "backups", cmp.Or(string(c), "config"))
}

// A write changes the file at path.
type write struct {
	path string
	do   func() error
}

func (p *Plan) writeOf(f *file) write {
	return write{f.path, func() error {
		// Claude Code saves its file every few seconds, so this is checked at the last moment.
		switch now, _ := os.ReadFile(f.path); {
		case !bytes.Equal(now, f.raw):
			return fmt.Errorf("%s: %w", f.path, ErrChanged)
		case p.discards(f):
			return os.Remove(f.path)
		case f.edited():
			return f.save()
		}
		return nil
	}}
}

// writeAll makes all of the writes, or takes back those that it made.
func writeAll(writes []write) error {
	if len(writes) == 0 {
		return nil
	}
	w := writes[0]
	old, readErr := os.ReadFile(w.path)
	if err := w.do(); err != nil {
		return err
	}
	err := writeAll(writes[1:])
	switch now, _ := os.ReadFile(w.path); {
	case err == nil || bytes.Equal(now, old):
		return err
	case readErr != nil:
		return errors.Join(err, os.Remove(w.path))
	}
	return errors.Join(err, writeFile(w.path, old))
}
