package clients

import (
	"bytes"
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
	Client Client
	// File is the client's, and Config is mcpack's for that client.
	File, Config string
	// Found is whether there is anything of this client to speak of.
	Found bool
	// Behind names the servers that are in mcpack's config already.
	Behind []string
	Steps  []Step
	// Entry is the client's new entry for mcpack, in the file's syntax. It is empty if that does not change.
	Entry string
	Notes []string
	// CanConfirm is whether servers move into a config that has no confirm setting yet.
	CanConfirm bool

	host        Host
	client, own *file
	record      *record // nil once all is undone
	undo        bool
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
	Stay    Action = "stay"
	Add     Action = "add"
	Update  Action = "update"
	Restore Action = "restore"
	Remove  Action = "remove"
)

// ErrChanged means that a file was saved after the plan was made, so the plan must be made again.
var ErrChanged = errors.New("changed while init was at work; close the client and run this again")

func newPlan(h Host, c Client) (*Plan, error) {
	r, err := h.readRecord(c)
	if err != nil {
		return nil, err
	}
	p := &Plan{Client: c, File: r.File, Config: h.Dirs.ClientFile(string(c)), host: h, record: r}
	if p.client, err = readFile(p.File, c.dialect().section); err != nil {
		return nil, err
	}
	if p.own, err = readFile(p.Config, "mcpServers"); err != nil {
		return nil, err
	}
	if p.own.root["servers"] != nil {
		return nil, fmt.Errorf(`%s: has "servers"; put them under "mcpServers", which is where init looks`, p.Config)
	}
	p.Behind = sortedKeys(p.own.servers())
	return p, nil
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
	return p.client.edited() || p.own.edited() || len(p.discard) > 0 || p.record == nil
}

// check finds out, before anyone is asked, what would make Apply fail or leave a config that does not load.
func (p *Plan) check() error {
	for _, f := range []*file{p.client, p.own} {
		if err := f.checkWritable(); err != nil && f.edited() {
			return err
		}
	}
	if p.undo || !p.Changes() {
		return nil
	}
	_, err := config.Parse(p.Config, []byte(p.own.text))
	return err
}

// Apply makes the change, and returns the backup of the client's file if there
// was one to make. A server is written to its new place before it leaves the
// old, so a crash loses none; after an error the files are as they were.
func (p *Plan) Apply() (backup string, err error) {
	if !p.Changes() {
		return "", nil
	}
	recordFile := p.host.recordFile(p.Client)
	if err := os.MkdirAll(filepath.Dir(recordFile), privateDir); err != nil {
		return "", fmt.Errorf("cannot keep a backup: %w", err)
	}
	err = safefile.Locked(context.Background(), filepath.Join(filepath.Dir(recordFile), "lock"), func() error {
		backup, err = p.apply(recordFile)
		return err
	})
	return backup, err
}

func (p *Plan) apply(recordFile string) (string, error) {
	backup, clientErr := p.backUp(p.client, filepath.Base(p.File))
	_, ownErr := p.backUp(p.own, "mcpack.json")
	if err := errors.Join(clientErr, ownErr); err != nil {
		return "", err
	}
	writes := []write{{recordFile, p.saveRecord}, p.writeOf(p.own), p.writeOf(p.client)}
	if p.undo {
		writes[0], writes[2] = writes[2], writes[0]
	}
	return backup, writeAll(writes)
}

func (p *Plan) saveRecord() error {
	if path := p.host.recordFile(p.Client); p.record != nil {
		return p.record.save(path)
	} else if exists(path) {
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
func (h Host) BackupDir(c Client) string { return filepath.Join(h.Dirs.Data, "backups", string(c)) }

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
