package clients

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config/keychain"
)

const keychainPrefix = "${keychain:"

// usesOwnSecrets reports whether a server has a reference that only mcpack can fill in.
func usesOwnSecrets(server fields) bool {
	return slices.ContainsFunc(texts(server), func(s string) bool {
		return str.ContainsAny(strings.ReplaceAll(s, "$${", ""), keychainPrefix, "${cmd:")
	})
}

// liftKeychain takes the variables that come from the keychain out of a server, and returns them as wrap's flag has them.
func liftKeychain(server fields) string {
	env := maps.Clone(object(server, "env"))
	var pairs []string
	for _, variable := range sortedKeys(env) {
		rest, opened := strings.CutPrefix(text(env, variable), keychainPrefix)
		if name, closed := strings.CutSuffix(rest, "}"); opened && closed && isVariableName(variable) && keychain.CheckName(name) == nil {
			pairs = append(pairs, variable+"="+name)
			delete(env, variable)
			server["env"] = env
		}
	}
	return strings.Join(pairs, ",")
}

// takeKeychain is the inverse of liftKeychain.
func (s *imported) takeKeychain(w wrapping) {
	for _, pair := range w.values(flagSecrets) {
		if variable, name, _ := strings.Cut(pair, "="); keychain.CheckName(name) == nil {
			s.setDefault("env", variable, keychain.Reference(name))
		}
	}
}

// minKeyLength keeps settings such as AUTH_MODE=basic out of the keychain.
const minKeyLength = 8

// secureKeys finds the keys that the servers behind mcpack have in the clear and, if wanted, plans their move into the keychain.
func (a *arrangement) secureKeys() error {
	if !a.host.passesKeychain(a.Client) {
		if a.opts.Keychain {
			a.notef("The keys stay as they are: %s would not tell mcpack the address of this session's keychain.", a.Client.Title())
		}
		return nil
	}
	for _, e := range slices.Clone(a.own.entries) {
		if secured := a.secured(e, "env", "headers"); secured != nil {
			if err := a.secureMoved(e, secured); err != nil {
				return err
			}
		}
	}
	for _, e := range a.wrapped() {
		if secured := a.secured(e, "env"); secured != nil {
			if err := a.secureWrapped(e, secured); err != nil {
				return err
			}
		}
	}
	if len(a.keys) > 0 {
		a.notef("The backups and the record for undo, in %s, still hold these keys. Only you can read them.", a.host.Short(a.host.Dirs.Data))
	}
	return nil
}

// passesKeychain reports whether a server that the client starts can find the
// keychain. Some clients strip the variable that names a session's bus, which leaves the usual address.
func (h Host) passesKeychain(c Client) bool {
	bus := h.Getenv("DBUS_SESSION_BUS_ADDRESS")
	return h.OS != "linux" || bus == "" || strings.HasPrefix(bus, "unix:path=/run/user/") || c == ClaudeCode || c == Gemini || c == VSCode
}

// secured returns an entry with references in place of its keys, or nil if none is to move.
func (a *arrangement) secured(e entry, sections ...string) fields {
	if slices.Contains(a.opts.Keep, e.name) {
		return nil
	}
	value := clone(e.value)
	var found []string
	for _, section := range sections {
		table := object(value, section)
		for _, name := range sortedKeys(table) {
			stored := string(a.Client) + "/" + strings.ReplaceAll(e.name, " ", "_") + "/" + name
			if !isClearKey(name, text(table, name)) || keychain.CheckName(stored) != nil || a.keys[stored] != "" || section == "env" && !isVariableName(name) {
				continue
			}
			found = append(found, name)
			if a.opts.Keychain {
				a.keys[stored], table[name] = text(table, name), keychain.Reference(stored)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	if !a.opts.Keychain {
		a.ClearKeys = append(a.ClearKeys, found...)
		return nil
	}
	a.step(Secure, e.name, strings.Join(found, " and ")+" into the keychain")
	return value
}

// isClearKey leaves out what may be a variable of some client's, and the path of a file that holds the key.
func isClearKey(name, value string) bool {
	_, tilde := cutTilde(value)
	variable := strings.Contains(value, "$") || strings.HasPrefix(value, "%")
	return soundsSecret(name) && len(value) >= minKeyLength && !variable && !tilde && !filepath.IsAbs(value)
}

// secureMoved changes a server of mcpack's config. The record keeps it as undo is to give it back.
func (a *arrangement) secureMoved(e entry, secured fields) error {
	origin := named(a.record.Moved, e.name)
	back, w, reason := a.entryFor(e, origin)
	if origin.Imported != nil && same(origin.Imported, e.value) {
		a.record.Moved = replaced(a.record.Moved, moved{e.name, origin.Source, origin.Value, secured})
	} else if reason == "" && w.get(flagSecrets) == "" {
		a.record.Moved = replaced(a.record.Moved, moved{e.name, back.source, back.value, secured})
	}
	return a.own.set(e.name, secured, e.comments)
}

func (a *arrangement) secureWrapped(e entry, secured fields) error {
	if bare, whole := a.bareOf(e); whole {
		a.record.Wrapped = replaced(a.record.Wrapped, moved{Name: e.name, Source: bare.source, Value: bare.value})
	}
	w, bare := unwrap(secured)
	w = w.with(flagSecrets, strings.Join(append(w.values(flagSecrets), liftKeychain(bare)), ","))
	if isEmpty(bare["env"]) {
		delete(bare, "env")
	}
	return a.client.patch(e.name, a.wrapEntry(a.s, e.name, bare, w))
}

// storeKeys comes before any file changes, so that a keychain which fails loses no key.
func (p *Plan) storeKeys() error {
	for _, name := range sortedKeys(p.keys) {
		if err := p.host.StoreKey(name, p.keys[name]); err != nil {
			return err
		}
	}
	return nil
}
