package clients

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/discovery"
)

// overridable ends a reason that the user can set aside.
const overridable = "; --move overrides this"

// mustStay returns why a server cannot move even if the user insists, if so.
func (s *surroundings) mustStay(e entry, d *document) string {
	if reason := cmp.Or(s.off[strings.ToLower(e.name)], s.barred(e.name, e.value)); reason != "" {
		return reason
	}
	for _, other := range s.scoped {
		if other.name == e.name {
			return "is overridden by " + other.scope
		}
	}
	switch {
	case turnedOff(e.value):
		return "is turned off"
	case s.host.runsMCPack(e.value):
		return s.gatewayReason(e, d)
	case has(e.value, "oauth", "auth", "oauth_resource", "scopes", "authProviderType"):
		return "signs in through " + s.client.Title() + " (OAuth)"
	case hasApprovalRules(e.value):
		return "has approval rules for its tools, which would no longer apply"
	case has(e.value, "sandboxEnabled", "sandbox"):
		return "runs in " + s.client.Title() + "'s sandbox"
	}
	return ""
}

func hasApprovalRules(entry fields) bool {
	return has(entry, "tools", "autoApprove", "alwaysAllow") || !slices.Contains([]string{"", "auto", "approve"}, text(entry, "default_tools_approval_mode"))
}

// runsUnasked reports whether the client lets call_tool run for good. gateway is mcpack's entry, if it has one yet.
func (s *surroundings) runsUnasked(gateway entry) bool {
	name := cmp.Or(gateway.name, gatewayName)
	return trusted(gateway.value) || slices.ContainsFunc(s.rules, func(r rule) bool {
		return r.grants && r.covers(s.client, name, discovery.CallTool)
	})
}

func trusted(entry fields) bool {
	return entry["trust"] == true || entry["default_tools_approval_mode"] == "approve"
}

// gatewayReason says what an entry of d is that runs mcpack, and is not init's own.
func (s *surroundings) gatewayReason(e entry, d *document) string {
	if _, gateway := s.host.gatewayConfig(s.client, e.value); !gateway {
		return "runs behind mcpack already"
	}
	if o, lost := s.host.orphan(s.client, e.value, "the entry"); lost {
		return o.Message + "; " + o.Remedy
	}
	for _, other := range s.registrations(d) {
		if other.name != e.name {
			return fmt.Sprintf("runs mcpack, as %q does, so mcpack is registered twice; remove one of them", other.name)
		}
	}
	return "runs mcpack with settings of its own"
}

// shouldStay returns why a server is better left alone, unless the user knows otherwise.
func (s *surroundings) shouldStay(name string, server fields) string {
	if reason := s.ruleFor(name); reason != "" {
		return reason
	}
	switch address := text(server, "url"); {
	case address == "":
	case slices.Contains(s.logins, name):
		return "signs in through " + s.client.Title() + " (OAuth)"
	case !isLoopback(address) && !carriesKey(address, object(server, "headers")):
		return "is remote and has no key of its own, so " + s.client.Title() + " may hold its login (OAuth)"
	case !strings.HasPrefix(address, "http://") && s.ownTrust() != "":
		return "may depend on " + s.ownTrust() + ", which " + s.client.Title() + " reads and mcpack does not"
	}
	return ""
}

// ruleFor says which of the client's rules would, or might, no longer bind a server that moves.
func (s *surroundings) ruleFor(name string) string {
	for _, r := range s.rules {
		if r.names(s.client, name) {
			return fmt.Sprintf("has approval rules in %s, which would no longer apply", s.host.Short(r.file))
		}
	}
	for _, r := range s.rules {
		if r.general {
			return fmt.Sprintf("may be bound by a hook or rule in %s, which would no longer see its tools' names", s.host.Short(r.file))
		}
	}
	return s.doubt
}

// ownTrust names a variable by which the client checks or shows certificates, and which mcpack does not read.
func (s *surroundings) ownTrust() string {
	names := []string{"NODE_EXTRA_CA_CERTS", "NODE_TLS_REJECT_UNAUTHORIZED"}
	switch s.client {
	case Codex:
		names = []string{"CODEX_CA_CERTIFICATE"}
	case ClaudeCode:
		names = append(names, "CLAUDE_CODE_CLIENT_CERT")
	}
	for _, name := range names {
		if value := s.host.Getenv(name); value != "" && value != s.host.Getenv("SSL_CERT_FILE") || slices.Contains(s.variables, name) {
			return name
		}
	}
	return ""
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || ip.IsLoopback()
}

func carriesKey(address string, headers fields) bool {
	names := sortedKeys(headers)
	if u, err := url.Parse(address); err == nil {
		names = append(names, sortedKeys(u.Query())...)
	}
	return slices.ContainsFunc(names, soundsLikeKey)
}

// summary says what a server is. Arguments, values and most of a URL may be secret, so it has none of them.
func summary(server fields) string {
	what := "a remote server"
	if u, err := url.Parse(text(server, "url")); err == nil && u.Host != "" {
		what = u.Scheme + "://" + u.Host
	} else if command := text(server, "command"); command != "" {
		what = program(command)
		if strings.ContainsAny(what, " =$") {
			what = "a local program"
		}
	}
	if names := append(sortedKeys(object(server, "env")), sortedKeys(object(server, "headers"))...); len(names) > 0 {
		what += ", with " + strings.Join(names, ", ")
	}
	return what
}

// program returns the last part of a path of any system.
func program(command string) string { return command[strings.LastIndexAny(command, `/\`)+1:] }
