package clients

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// plan begins an edit of the set-up's files. Where init has no part, that is the config alone.
func (u SetUp) plan(h Host) (*Plan, error) {
	if h.Recorded(u.Place) && u.Client != "" || u.Mode != "" {
		return newPlan(h, u.Place)
	}
	own, err := readFile(u.ConfigFile, "mcpServers")
	if err == nil && own.root["servers"] != nil && own.root["mcpServers"] == nil {
		own, err = readFile(u.ConfigFile, "servers")
	}
	return &Plan{Place: u.Place, Config: u.ConfigFile, host: h, own: own}, err
}

// Add plans to give a set-up new servers, in the way of its mode.
func (u SetUp) Add(h Host, servers []NewServer) (*Plan, error) {
	p, err := u.plan(h)
	if err != nil {
		return nil, err
	}
	for _, server := range servers {
		if p.taken(server.Name) {
			return nil, fmt.Errorf("has a server named %q already; choose another name, or run mcpack remove %[1]s first", server.Name)
		}
		e := entry{name: server.Name, value: server.Value}
		if p.client == nil {
			err = p.addToConfig(e)
		} else {
			err = p.addToClient(e)
		}
		if err != nil {
			return nil, err
		}
	}
	return p.finish()
}

func (p *Plan) taken(name string) bool {
	_, taken := p.own.find(name)
	if p.client != nil && !taken {
		_, taken = p.client.find(name)
		taken = taken || named(p.record.Parked, name).Name != ""
	}
	return taken
}

func (p *Plan) addToConfig(e entry) error {
	p.step(Add, e.name, "in "+p.host.Short(p.Config))
	return p.own.set(e.name, e.value, nil)
}

// addToClient is as careful as init: a server that the client would bar, or has rules for, does not get past that.
func (p *Plan) addToClient(e entry) error {
	s, err := p.survey()
	if err := cmp.Or(err, s.refusal, p.checkPaths()); err != nil {
		return err
	}
	if reason := s.barred(e.name, e.value); reason != "" {
		return fmt.Errorf("%s %s", e.name, reason)
	}
	if !p.own.existed {
		return fmt.Errorf("%s is missing; run mcpack doctor", p.Config)
	}
	ruled := cmp.Or(s.ruleFor(e.name), s.off[strings.ToLower(e.name)])
	back, w, reason := p.entryFor(e, moved{})
	if w.get(flagSecrets) != "" && !p.host.passesKeychain(p.Client) {
		reason = "needs the address of this session's keychain"
	}
	unwrappable := cmp.Or(reason, p.cannotWrap(s, back, false))
	if reason == "" && unwrappable != "" && (p.guarded() || w.get(flagSecrets) != "") {
		reason = "cannot be wrapped, and needs mcpack's roles, confirm or keys"
	}
	switch {
	case ruled == "" && (p.Mode != Wrap || reason != ""):
		if p.Mode == Wrap {
			p.notef("%s is behind the search of mcpack's own entry, since it %s.", e.name, reason)
		}
		return p.addBehindGateway(e)
	case reason != "":
		return fmt.Errorf("%s cannot go behind the search, since it %s; nor can it have an entry of its own, since it %s", e.name, ruled, reason)
	case p.Mode != Wrap:
		p.notef("%s gets an entry of its own. Behind the search it %s.", e.name, strings.Replace(ruled, "has approval", "would escape the approval", 1))
	}
	if unwrappable != "" {
		p.notef("%s %s.", e.name, strings.TrimSuffix(unwrappable, overridable))
		p.step(Add, e.name, "in "+p.host.Short(p.File))
		return p.client.put(back)
	}
	p.step(Add, e.name, "wrapped, in "+p.host.Short(p.File))
	return cmp.Or(p.client.put(back), p.wrap(s, back, w))
}

func (p *Plan) addBehindGateway(e entry) error {
	gateway, foreign := p.findGateway()
	if gateway.name == "" {
		return errors.New(cmp.Or(foreign, "has no entry that runs mcpack's search; run mcpack init"))
	}
	arrival := &imported{translator: &translator{}, value: e.value}
	for _, match := range regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*)(?::-[^}]*)?\}`).FindAllStringSubmatch(strings.Join(texts(e.value), "\n"), -1) {
		if !isEditorVariable(match[1]) && p.Client != ClaudeDesktop {
			arrival.needs = append(arrival.needs, match[1])
		}
	}
	if err := p.addToConfig(e); err != nil {
		return err
	}
	return cmp.Or(p.register(gateway, []*imported{arrival}), p.configure([]*imported{arrival}, Options{}))
}

// Remove plans to take a server out of a set-up.
func (u SetUp) Remove(h Host, name string) (*Plan, error) {
	p, err := u.plan(h)
	if err != nil {
		return nil, err
	}
	for _, f := range p.holders(name) {
		p.step(Remove, name, "from "+h.Short(f.path))
		if err := f.remove(name); err != nil {
			return nil, err
		}
	}
	if p.client != nil {
		p.recordOnly = named(p.record.Parked, name).Name != ""
		p.record.Parked, p.record.Wrapped = without(p.record.Parked, name), without(p.record.Wrapped, name)
	}
	if p.recordOnly {
		p.step(Remove, name, "which was turned off")
	}
	return p.finish()
}

// holders returns the files that have a server of that name.
func (p *Plan) holders(name string) []*file {
	return slices.DeleteFunc(p.files(), func(f *file) bool {
		e, found := f.find(name)
		_, gateway := p.host.gatewayConfig(p.Client, e.value)
		return !found || f == p.client && gateway || f == p.own && p.Scope != User
	})
}

// Disable plans to turn a server off. It keeps all its settings.
func (u SetUp) Disable(h Host, name string) (*Plan, error) {
	p, err := u.plan(h)
	if err != nil {
		return nil, err
	}
	for _, f := range p.holders(name) {
		e, _ := f.find(name)
		// Of the clients only Codex is known to obey a switch in the entry.
		parks := f == p.client && p.Client != Codex
		if turnedOff(e.value) && !parks {
			continue
		}
		p.step(Disable, name, "in "+h.Short(f.path))
		value := fields{}
		maps.Copy(value, e.value)
		switch {
		case parks:
			p.record.Parked = replaced(p.record.Parked, moved{Name: name, Source: e.source, Value: e.value})
			err = f.remove(name)
		case f == p.own:
			value["disabled"] = true
			err = f.patch(name, value)
		default:
			value["enabled"] = false
			err = f.patch(name, value)
		}
		if err != nil {
			return nil, err
		}
	}
	return p.finish()
}

// Enable plans to turn a server on again.
func (u SetUp) Enable(h Host, name string) (*Plan, error) {
	p, err := u.plan(h)
	if err != nil {
		return nil, err
	}
	if p.client != nil {
		if err := p.unpark(name); err != nil {
			return nil, err
		}
	}
	for _, f := range p.holders(name) {
		if e, _ := f.find(name); turnedOff(e.value) {
			value := maps.Clone(e.value)
			delete(value, "disabled")
			delete(value, "enabled")
			p.step(Enable, name, "in "+h.Short(f.path))
			if err := f.patch(name, value); err != nil {
				return nil, err
			}
		}
	}
	return p.finish()
}

func (p *Plan) unpark(name string) error {
	if s, err := p.survey(); err == nil && s.off[strings.ToLower(name)] != "" {
		p.notef("%s %s, by a switch of %s's own; turn it on there.", name, s.off[strings.ToLower(name)], p.Client.Title())
	}
	parked := named(p.record.Parked, name)
	if parked.Name == "" {
		return nil
	}
	if _, taken := p.client.find(name); taken {
		return fmt.Errorf("has been given another server named %q since this one was turned off; rename that one in %s", name, p.File)
	}
	p.step(Enable, name, "in "+p.host.Short(p.File))
	p.record.Parked, p.clientFirst = without(p.record.Parked, name), true
	// Taking the edit back also gives the entry its old place.
	if last := len(p.record.Edits) - 1; last >= 0 {
		want := p.client.servers()
		want[name] = parked.Value
		if p.client.change((&record{Edits: p.record.Edits[last:]}).reverse(p.client.text), want) == nil {
			return nil
		}
	}
	return p.client.put(parked.entry())
}
