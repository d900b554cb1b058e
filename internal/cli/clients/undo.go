package clients

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// Undo plans to put the servers of a place back, as they now stand, and to take
// mcpack out. Other changes to the files are kept.
func Undo(h Host, at Place) (*Plan, error) {
	p, err := newPlan(h, at)
	if err != nil {
		return nil, err
	}
	p.clientFirst, p.Found = true, p.Mode != ""
	if !p.Found {
		return p, nil
	}
	if err := p.unwrapAll(); err != nil {
		return nil, err
	}
	gateways, present := p.gateways(), p.client.servers()
	if err := p.putBack(gateways); err != nil {
		return nil, err
	}
	if at.Scope != User {
		p.record, p.recordOnly = nil, true
		return p, p.checkWritable()
	}
	if err := cmp.Or(p.removeHook(), p.carryEdits(present)); err != nil {
		return nil, err
	}
	if err := p.retire(gateways); err != nil {
		return nil, err
	}
	return p, p.checkWritable()
}

// unwrapAll takes the prefix off each entry, after putting back those that were taken out to turn them off.
func (p *Plan) unwrapAll() error {
	for _, m := range p.record.Parked {
		if _, taken := p.client.find(m.Name); taken {
			p.notef("%s was turned off, and another server has its name now, so it is only in the backups.", m.Name)
			continue
		}
		p.notef("%s is on again, since %s's file cannot say that it is off.", m.Name, p.Client.Title())
		if err := p.client.put(m.entry()); err != nil {
			return err
		}
	}
	p.record.Parked = nil
	for _, e := range p.wrapped() {
		stripped, err := p.strip(e)
		switch {
		case err != nil:
			return err
		case stripped:
			p.step(Restore, e.name, "without mcpack before its command")
		default:
			p.step(Stay, e.name, "wrapped: it has a key that is only in the keychain")
		}
	}
	return nil
}

// putBack takes mcpack out of the client's file and puts in the entries that init moved, as they were.
func (p *Plan) putBack(gateways []entry) error {
	for _, e := range gateways {
		if err := p.client.remove(e.name); err != nil {
			return err
		}
	}
	for _, m := range p.record.Moved {
		if _, taken := p.client.find(m.Name); !taken {
			if err := p.client.put(m.entry()); err != nil {
				return err
			}
		}
	}
	// Reversing init's own edits also gives back the order and spacing, so it is preferred where it means the same.
	_ = p.client.change(p.record.reverse(p.client.original), p.client.servers())
	return nil
}

// carryEdits brings over what has happened in mcpack's config since. present holds the servers that the client had before putBack.
func (p *Plan) carryEdits(present map[string]fields) error {
	origins := map[string]moved{}
	for _, m := range p.record.Moved {
		_, kept := p.own.find(m.Name)
		_, readded := present[m.Name]
		switch origins[m.Name] = m; {
		case kept || m.Imported == nil || readded:
		case p.own.root[p.own.section] == nil: // the config is lost, which is not a choice about this server
			p.step(Restore, m.Name, "as it was before init")
		default:
			p.notef("%s was removed from mcpack's config, so it does not come back.", m.Name)
			if err := p.client.remove(m.Name); err != nil {
				return err
			}
		}
	}
	for _, e := range slices.Clone(p.own.entries) {
		if err := p.restore(e, origins[e.name], present); err != nil {
			return err
		}
	}
	return nil
}

// restore moves one server of mcpack's config into the client, where putBack may have put its origin already.
func (p *Plan) restore(e entry, origin moved, present map[string]fields) error {
	name, value, detail := e.name, origin.Value, "as it was before init"
	rival, readded := present[name]
	if _, gateway := p.host.gatewayConfig(p.Client, rival); gateway {
		readded = false
	}
	if origin.Imported == nil || !same(origin.Imported, e.value) {
		exported, dropped, err := exportServer(p.Client, e.value, origin.Value)
		if err != nil {
			p.step(Stay, name, "behind mcpack: it "+err.Error())
			if readded {
				return nil
			}
			return p.client.remove(name)
		}
		if value, detail = exported, "as it is in mcpack's config now"; len(dropped) > 0 {
			detail += ", less " + strings.Join(dropped, " and ") + ", which " + p.Client.Title() + " has no setting for"
		}
	}
	if usesOwnSecrets(e.value) {
		p.noteKeysBack(name)
	}
	if readded && !same(rival, value) {
		name = p.client.freeName(name)
		detail = "as " + name + ", since " + p.Client.Title() + " has another server of its name now"
	}
	p.step(Restore, e.name, detail)
	return cmp.Or(p.client.set(name, value, e.comments), p.own.remove(e.name))
}

// retire deals with mcpack's entry and its config, once the servers that can go back have.
func (p *Plan) retire(gateways []entry) error {
	if len(p.own.entries) > 0 {
		p.record.Edits = nil
		p.record.Moved = slices.DeleteFunc(p.record.Moved, func(m moved) bool {
			_, stays := p.own.find(m.Name)
			return !stays && m.Imported != nil
		})
		for _, e := range gateways {
			p.step(Stay, e.name, "for the servers that cannot go back")
			if err := p.client.put(e); err != nil {
				return err
			}
		}
		_ = p.client.change(p.client.original, p.client.servers()) // if it all comes to nothing, so does the edit
		return nil
	}
	for _, e := range gateways {
		action, detail := Remove, "which ran mcpack"
		if slices.ContainsFunc(p.record.Moved, func(m moved) bool { return m.Name == e.name && m.Imported == nil }) {
			action, detail = Restore, "as it was before init"
		}
		if p.record.Gateway != nil && !same(e.value, p.record.Gateway) {
			detail += "; your changes to this entry are in the backup"
		}
		p.step(action, e.name, detail)
	}
	if p.own.existed && skeleton(p.own.document) == p.record.Skeleton && !isLink(p.Config) && len(p.wrapped()) == 0 {
		p.discard = append(p.discard, p.own)
	} else if p.own.existed {
		p.notef("%s is kept, without its servers, for the settings that you gave it.", p.host.Short(p.Config))
	}
	if p.record.Created && p.client.existed && p.client.text == "" && !isLink(p.File) {
		p.discard = append(p.discard, p.client)
	}
	p.record, p.recordOnly = nil, true
	return nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
