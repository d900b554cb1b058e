package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// anyValue is the key in roleMap for a claim whose values match no other key.
const anyValue = "*"

// A verifier checks access tokens that are signed JWTs.
type verifier struct {
	cfg   config.OIDC
	roles []string
	keys  *keySource
}

// signatureCheck keeps the cause of a failure, which go-oidc flattens into text.
type signatureCheck struct {
	keys *keySource
	ran  bool
	err  error
}

func (c *signatureCheck) VerifySignature(ctx context.Context, token string) (payload []byte, _ error) {
	c.ran = true
	payload, c.err = c.keys.verify(ctx, token)
	return payload, c.err
}

func (v *verifier) verify(ctx context.Context, raw string) (Identity, time.Time, error) {
	check := &signatureCheck{keys: v.keys}
	token, err := oidc.NewVerifier(v.cfg.Issuer, check, &oidc.Config{ClientID: v.cfg.Audience, SupportedSigningAlgs: algorithms[string]()}).Verify(ctx, raw)
	_, expired := errors.AsType[*oidc.TokenExpiredError](err)
	switch {
	case check.err != nil:
		return Identity{}, time.Time{}, check.err
	case !check.ran: // the parser's error may quote the token
		return Identity{}, time.Time{}, fmt.Errorf("%w: it is neither a known token nor a JWT signed with a public key", errInvalid)
	case expired:
		return Identity{}, time.Time{}, errExpired
	case err != nil:
		return Identity{}, time.Time{}, fmt.Errorf("%w: %w", errInvalid, err)
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil || token.Subject == "" {
		return Identity{}, time.Time{}, fmt.Errorf("%w: it names no subject", errInvalid)
	}
	username, _ := claims["preferred_username"].(string)
	email, _ := claims["email"].(string)
	// A subject is unique only within its issuer, whose URL can hold no "#".
	id := Identity{Owner: "oidc:" + v.cfg.Issuer + "#" + token.Subject, Name: cmp.Or(username, email, token.Subject)}
	if v.overage(claims) {
		return Identity{}, time.Time{}, fmt.Errorf("%w (%s: the claim %q)", errOverage, id.Name, v.roleClaim())
	}
	id.Role, err = v.role(claims)
	if err != nil {
		return Identity{}, time.Time{}, fmt.Errorf("%w (%s: %w)", errNoRole, id.Name, err)
	}
	return id, token.Expiry, nil
}

func (v *verifier) roleClaim() string { return cmp.Or(v.cfg.RoleClaim, "role") }

// overage reports whether the issuer says that it left the role claim's values
// out of the token. Such a caller must not pass for one who has none. OpenID
// Connect lists those claims in _claim_names, and Entra ID may only set hasgroups.
func (v *verifier) overage(claims map[string]any) bool {
	name := v.roleClaim()
	if len(v.roles) == 0 {
		return false
	}
	elsewhere, _ := claims["_claim_names"].(map[string]any)
	outer, _, _ := strings.Cut(name, ".")
	if elsewhere[name] != nil || elsewhere[outer] != nil {
		return true
	}
	groupsLeftOut := elsewhere["groups"] != nil || slices.Contains(claimValues(claims["hasgroups"]), "true")
	// Entra ID can be told to give groups as roles.
	return groupsLeftOut && (name == "groups" || name == "roles" && len(claimValues(claims[name])) == 0)
}

// role is empty for a token that says nothing of roles. One that names only
// unknown ones is refused, or else "guest" or "suspended" would get the default.
func (v *verifier) role(claims map[string]any) (string, error) {
	name := v.roleClaim()
	values := claimValues(lookup(claims, name))
	if name == "scope" || name == "scp" {
		values = strings.Fields(strings.Join(values, " "))
	}
	if len(values) == 0 || len(v.roles) == 0 {
		return "", nil
	}
	given := values
	if len(v.cfg.RoleMap) > 0 {
		given = nil
		for _, value := range values {
			if role, ok := v.cfg.RoleMap[value]; ok {
				given = append(given, role)
			}
		}
		if role, ok := v.cfg.RoleMap[anyValue]; ok && len(given) == 0 {
			given = []string{role}
		}
	}
	// The order of the roles decides, since issuers promise no order of values.
	if i := slices.IndexFunc(v.roles, func(role string) bool { return slices.Contains(given, role) }); i >= 0 {
		return v.roles[i], nil
	}
	if slices.Contains(given, "") { // mapped to the default on purpose
		return "", nil
	}
	return "", fmt.Errorf("the claim %q holds %q; map one in auth.oidc.roleMap", name, values)
}

// lookup follows a dotted path. A claim's own name may hold dots, as a URL does.
func lookup(object map[string]any, path string) any {
	if value, ok := object[path]; ok {
		return value
	}
	for i, c := range path {
		if inner, ok := object[path[:i]].(map[string]any); ok && c == '.' {
			if value := lookup(inner, path[i+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}

func claimValues(claim any) (values []string) {
	switch claim := claim.(type) {
	case string:
		if claim != "" {
			return []string{claim}
		}
	case bool:
		return []string{strconv.FormatBool(claim)}
	case float64:
		return []string{strconv.FormatFloat(claim, 'f', -1, 64)}
	case []any:
		for _, item := range claim {
			values = append(values, claimValues(item)...)
		}
	case map[string]any: // no role, and yet not empty: roleClaim stops short of one
		return []string{"(an object)"}
	}
	return values
}
