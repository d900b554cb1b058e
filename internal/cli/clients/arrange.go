package clients

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An arrangement is one pass over the servers of a place, which puts each where the plan's mode wants it.
type arrangement struct {
	*Plan
	s    *surroundings
	opts Options
	// changing is whether the place was set up in another mode.
	changing bool
	// obstacle is why no server can move, if so.
	obstacle string
	arrivals []*imported
}

func (a *arrangement) arrange(gateway entry) error {
	entries := slices.Clone(a.client.entries)
	if a.changing && a.Mode == Wrap {
		if err := a.leaveSearch(gateway); err != nil {
			return err
		}
	}
	for _, e := range entries {
		if e.name == gateway.name && e.name != "" {
			continue
		}
		if err := a.place(e); err != nil {
			return err
		}
	}
	return nil
}

func (a *arrangement) place(e entry) error {
	w, _ := unwrap(e.value)
	forced, reason := slices.Contains(a.opts.Move, e.name), ""
	if slices.Contains(a.opts.Keep, e.name) {
		a.step(Stay, e.name, "was named with --keep")
		return nil
	}
	if a.Mode != Wrap && (w == nil || a.changing || forced) {
		var server *imported
		if server, reason = a.consider(e, forced); reason == "" {
			return a.move(e, server)
		}
	}
	switch {
	case w != nil:
		return a.revisit(e, reason)
	case a.Mode == Search:
		a.step(Stay, e.name, reason)
	case a.cannotWrap(a.s, e, forced) != "":
		a.step(Stay, e.name, cmp.Or(reason, a.cannotWrap(a.s, e, forced)))
	case reason != "":
		a.step(Prefix, e.name, "in place of a move: it "+strings.TrimSuffix(reason, overridable))
		return a.wrap(a.s, e, nil)
	default:
		a.step(Prefix, e.name, summary(e.value))
		return a.wrap(a.s, e, nil)
	}
	return nil
}

// revisit deals with a wrapped entry that does not move, for the reason given.
func (a *arrangement) revisit(e entry, reason string) error {
	w, bare := unwrap(e.value)
	release := a.changing && a.Mode == Search && !a.guarded() && w.get("--role") == "" && w.get(flagSecrets) == ""
	if barred := a.s.barred(e.name, bare); barred != "" && a.s.barred(e.name, e.value) == "" {
		release, reason = true, barred // the client cannot see that through the prefix
	}
	if release {
		stripped, err := a.strip(e)
		if stripped {
			a.step(Restore, e.name, "without mcpack: it "+reason)
			return err
		}
	}
	value := a.wrapEntry(a.s, e.name, bare, w)
	if !same(value, e.value) {
		a.step(Update, e.name, "is wrapped already; its prefix is brought up to date")
		return a.client.patch(e.name, value)
	}
	if reason != "" {
		a.step(Stay, e.name, "wrapped: it "+reason)
	} else {
		a.Behind = append(a.Behind, e.name)
	}
	return nil
}

// guarded reports whether mcpack's config has rules, which a server must not be taken out from under.
func (p *Plan) guarded() bool { return has(p.own.root, "roles", "confirm") }

// consider returns a server as mcpack's config would hold it, or the reason why it cannot move.
func (a *arrangement) consider(e entry, forced bool) (*imported, string) {
	w, bare := unwrap(e.value)
	if w != nil && (w.get("--role") != "" || !sameFile(cmp.Or(w.get(flagConfig), a.Config), a.Config)) {
		return nil, "has a role or config of its own in its prefix"
	}
	if reason := a.s.mustStay(entry{name: e.name, value: bare}, a.client.document); reason != "" {
		return nil, reason
	}
	server, err := importServer(a.host, a.Client, bare)
	if err != nil {
		return nil, err.Error()
	}
	server.takeKeychain(w)
	if other, taken := a.own.find(e.name); taken && !same(other.value, server.value) || isBlank(e.name) {
		return nil, "needs a name that no server in " + a.host.Short(a.Config) + " has; rename it"
	}
	if reason := a.s.shouldStay(e.name, server.value); reason != "" && !forced {
		return nil, reason + overridable
	}
	return server, a.obstacle
}

func (a *arrangement) move(e entry, server *imported) error {
	origin, whole := e, true
	if w, _ := unwrap(e.value); w != nil {
		origin, whole = a.bareOf(e)
		a.record.Wrapped = without(a.record.Wrapped, e.name)
	}
	if whole {
		a.record.Moved = replaced(a.record.Moved, moved{e.name, origin.source, origin.value, server.value})
	}
	a.step(Move, e.name, summary(server.value))
	a.explainMove(a.s, origin, server)
	a.arrivals = append(a.arrivals, server)
	return cmp.Or(a.own.set(e.name, server.value, e.comments), a.client.remove(e.name))
}

// leaveSearch takes the servers of mcpack's config back into the client, wrapped.
// Those that would lose anything by it stay, and are served by mcpack's own entry.
func (a *arrangement) leaveSearch(gateway entry) error {
	if guard := a.gatewayGuard(gateway); guard != "" && len(a.own.entries) > 0 {
		return fmt.Errorf("%s, which would not bind servers that have entries of their own; write that rule for those servers, remove it, and run this again", guard)
	}
	a.clientFirst = true
	for _, e := range slices.Clone(a.own.entries) {
		reason := "was named with --keep"
		if !slices.Contains(a.opts.Keep, e.name) {
			var err error
			if reason, err = a.takeBack(e); err != nil {
				return err
			}
		}
		if reason != "" {
			a.step(Stay, e.name, "behind the search: it "+reason)
		}
	}
	return nil
}

// gatewayGuard names a restriction that the client puts on mcpack's own entry, and so on all that is behind it.
func (a *arrangement) gatewayGuard(gateway entry) string {
	if gateway.name == "" {
		return ""
	}
	if hasApprovalRules(gateway.value) || has(gateway.value, "enabled_tools", "disabled_tools", "includeTools", "excludeTools") || wrapping(texts(gateway.value["args"])).get("--role") != "" {
		return fmt.Sprintf("the entry %q has a role or rules for its tools", gateway.name)
	}
	if reason := cmp.Or(a.s.off[strings.ToLower(gateway.name)], a.s.barred(gateway.name, gateway.value)); reason != "" {
		return fmt.Sprintf("the entry %q %s", gateway.name, reason)
	}
	for _, r := range a.s.rules {
		if !r.grants && r.names(a.Client, gateway.name) && strings.Contains(r.pattern, gateway.name) {
			return fmt.Sprintf("%s has the rule %s", a.host.Short(r.file), r.pattern)
		}
	}
	return ""
}

// takeBack gives one server of mcpack's config an entry in the client, or returns why not.
func (a *arrangement) takeBack(e entry) (reason string, err error) {
	origin := named(a.record.Moved, e.name)
	back, w, reason := a.entryFor(e, origin)
	if _, taken := a.client.find(e.name); taken {
		reason = "has a name that another server has in " + a.Client.Title()
	}
	if reason != "" {
		return reason, nil
	}
	unwrappable := a.cannotWrap(a.s, back, slices.Contains(a.opts.Move, e.name))
	loggedIn := addressOf(back.value) != "" && a.s.shouldStay(e.name, e.value) != ""
	if unwrappable != "" && (a.guarded() || loggedIn || w.get(flagSecrets) != "") {
		return "cannot be wrapped, and would lose mcpack's roles, confirm, keys or login", nil
	}
	if err := cmp.Or(a.client.put(back), a.own.remove(e.name)); err != nil {
		return "", err
	}
	a.record.Moved = without(a.record.Moved, e.name)
	if unwrappable != "" {
		a.step(Restore, e.name, "without mcpack: it "+unwrappable)
		return "", nil
	}
	a.step(Prefix, e.name, summary(back.value))
	err = a.wrap(a.s, back, w)
	if origin.Imported != nil && same(origin.Imported, e.value) {
		a.record.Wrapped = replaced(a.record.Wrapped, moved{Name: e.name, Source: origin.Source, Value: origin.Value})
	}
	return "", err
}

// entryFor writes a server of mcpack's config as an entry of the client, with the wrapping that
// it needs. It gives a reason if that cannot say the same. origin is the entry that it came from, if any.
func (p *Plan) entryFor(e entry, origin moved) (back entry, w wrapping, reason string) {
	server := maps.Clone(e.value)
	keys := liftKeychain(server)
	if origin.Imported != nil && same(origin.Imported, e.value) && !usesOwnSecrets(server) {
		value := clone(origin.Value)
		for _, pair := range strings.Split(keys, ",") {
			variable, _, _ := strings.Cut(pair, "=")
			delete(object(value, "env"), variable)
		}
		back = entry{e.name, value, p.client.patched(origin.entry(), value), e.comments}
	} else {
		value, dropped, err := exportServer(p.Client, server, origin.Value)
		if err != nil {
			return entry{}, nil, err.Error()
		}
		if len(dropped) > 0 {
			return entry{}, nil, fmt.Sprintf("has %s, which %s has no setting for", strings.Join(dropped, " and "), p.Client.Title())
		}
		back = entry{e.name, value, p.client.syntax.render(p.client.document, e.name, value, e.comments), e.comments}
	}
	return back, p.newWrapping(e.name, back.value).with(flagSecrets, keys), ""
}
