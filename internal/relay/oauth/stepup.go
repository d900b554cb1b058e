package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// A server cannot make a login's file, or the address of its page, grow without end.
const (
	maxExtraScopes = 64
	maxScopeLength = 256
)

// lackedScopes returns the scopes that a refusal for insufficient_scope names, which may be none.
func lackedScopes(resp *http.Response) (scopes []string, lacking bool) {
	if resp.StatusCode != http.StatusForbidden {
		return nil, false
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate"))
	for _, c := range challenges {
		if strings.EqualFold(c.Scheme, "Bearer") && c.Params["error"] == "insufficient_scope" {
			return slices.DeleteFunc(strings.Fields(c.Params["scope"]), func(scope string) bool {
				return len(scope) > maxScopeLength || shown(scope) != scope
			}), true
		}
	}
	return nil, false
}

// stepUp gives a refusal for want of a scope a body that says what to do, and notes
// the scopes for the next login. Only the user can grant them, so nothing is sent again.
func (t *transport) stepUp(req *http.Request, resp *http.Response) {
	scopes, lacking := lackedScopes(resp)
	if !lacking {
		return
	}
	what := "a scope that the server does not name"
	if len(scopes) > 0 {
		what = "the scope " + strings.Join(scopes, " ")
	}
	text := fmt.Sprintf("%s (insufficient_scope: it needs %s)", t.remedy(req, scopes), what)
	resp.Body.Close()
	resp.Header.Del("Content-Length")
	resp.Header.Set("Content-Type", "text/plain; charset=utf-8")
	resp.Body, resp.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
}

func (t *transport) remedy(req *http.Request, scopes []string) string {
	login := t.load()
	command := "mcpack login " + cmp.Or(login.Name, "SERVER")
	switch {
	case req.Header.Get("Authorization") != "":
		return "give the token in its headers more access"
	case len(scopes) > 0 && len(union(login.Scopes, scopes)) == len(login.Scopes):
		return "the login asked for this access and did not get it; ask an administrator for it, then run: " + command
	case len(scopes) == 0 || t.noteScopes(req.Context(), scopes) != nil:
		return "add to the server's oauth.scopes, then run: " + command
	}
	return "the user must grant more access; run: " + command
}

func (t *transport) noteScopes(ctx context.Context, scopes []string) error {
	return t.file.locked(ctx, func() error {
		login := t.load()
		extra := union(login.ExtraScopes, scopes)
		switch {
		case login.AccessToken == "" || len(extra) > maxExtraScopes:
			return errors.New("there is no login with room for them")
		case len(extra) == len(login.ExtraScopes):
			return nil
		}
		login.ExtraScopes = extra
		return t.file.save(login)
	})
}

// scopesFor returns what a login asks for. To gain a scope must not be to lose
// another, so a step up also asks for all that the last login did.
func scopesFor(configured, offered []string, last record) []string {
	switch {
	case len(configured) > 0:
		return union(configured, last.ExtraScopes)
	case len(last.ExtraScopes) > 0:
		return union(offered, last.Scopes, last.ExtraScopes)
	}
	return offered
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
