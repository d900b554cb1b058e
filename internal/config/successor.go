package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// An outline is the keys that a file has, by their full names.
type outline map[string]mention

// A mention is how a file gives one key.
type mention struct {
	name                   string // the last part of the key
	value                  valueState
	guard, server, unknown bool
}

type valueState int

const (
	absent valueState = iota
	null
	empty
	filled
)

func valueOf(v hujson.Value) valueState {
	switch value := v.Value.(type) {
	case *hujson.Object:
		if len(value.Members) == 0 {
			return empty
		}
	case *hujson.Array:
		if len(value.Elements) == 0 {
			return empty
		}
	case hujson.Literal:
		if value.Kind() == 'n' {
			return null
		}
	}
	return filled
}

// most returns the state of whichever of keys says the most.
func (o outline) most(keys ...string) (state valueState) {
	for _, key := range keys {
		state = max(state, o[key].value)
	}
	return state
}

// checkSuccessor refuses a next that loses a guard or the servers of old without
// saying so. Tokens and issuers may just go: that revokes them, and must not wait.
func checkSuccessor(old, next *Config) error {
	for _, rule := range []struct {
		keys       []string
		loss, none string
	}{
		{[]string{"roles"}, "every caller could use every tool", "{}"},
		{[]string{"confirm"}, "tools would run without a yes", "[]"},
		{[]string{"privateEnv"}, "servers would inherit its variables", "[]"},
		{[]string{"mcpServers", "servers"}, "every server would stop", "{}"},
	} {
		if old.written.most(rule.keys...) == filled && next.written.most(rule.keys...) < empty {
			return fmt.Errorf(`%q is gone, so %s; restore it, or write "%[1]s": %[3]s if that is meant`, rule.keys[0], rule.loss, rule.none)
		}
	}
	if err := checkRoleSources(old, next); err != nil {
		return err
	}
	return checkSlips(old.written, next.written)
}

// checkRoleSources keeps callers from falling to the default role, which may permit more than their own.
func checkRoleSources(old, next *Config) error {
	if len(next.Roles) == 0 {
		return nil
	}
	const claim = "auth.oidc.roleClaim"
	if next.Auth.OIDC.Issuer != "" && next.written[claim].value < empty && old.Auth.OIDC.RoleClaim != next.Auth.OIDC.RoleClaim {
		return fmt.Errorf(`%s is gone, so callers would get the default role; restore it, or set it to "role" if that is meant`, claim)
	}
	const mapping = "auth.oidc.roleMap"
	if next.Auth.OIDC.Issuer != "" && next.written[mapping].value < empty && len(old.Auth.OIDC.RoleMap) > 0 {
		return fmt.Errorf(`%s is gone, so a group with a role's name would get that role; restore it, or set it to {} if that is meant`, mapping)
	}
	hadRole := map[string]bool{}
	for _, t := range old.Auth.Tokens {
		hadRole[t.SHA256] = t.Role != ""
	}
	for i, t := range next.Auth.Tokens {
		if hadRole[t.SHA256] && next.DefaultRole != "" && next.written[fmt.Sprintf("auth.tokens[%d].role", i)].value < empty {
			return fmt.Errorf(`the token %q has lost its role, and would get the default one; give it a "role"`, t.Name)
		}
	}
	return nil
}

// checkSlips lets any other guard, or one server, be deleted. It has not been if it
// turned null, or went just as an unknown key came: it is misspelt or misplaced.
func checkSlips(old, next outline) error {
	stray := ""
	for _, key := range slices.Sorted(maps.Keys(next)) {
		if next[key].unknown && !old[key].unknown {
			stray = key
			break
		}
	}
	for _, key := range slices.Sorted(maps.Keys(old)) {
		was := old[key]
		parent := strings.TrimSuffix(strings.TrimSuffix(key, was.name), ".")
		switch {
		case !was.guard && !was.server || was.value != filled || key == "auth" || strings.HasPrefix(key, "auth."):
		case next[key].value == null:
			return fmt.Errorf("%s has become null; restore it, or remove the key if that is meant", key)
		case next[key].value == absent && stray != "" && (was.server || parent == "" || next[parent].value != absent):
			return fmt.Errorf("%s is gone, and %s is new and unknown; correct or remove that", key, stray)
		}
	}
	return nil
}
