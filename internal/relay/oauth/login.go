// Package oauth gets OAuth tokens for remote upstreams, keeps them in private
// files, and adds them to requests, refreshed as needed.
package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
)

const (
	// requestTimeout bounds one request to a server or its authorization server.
	requestTimeout = 20 * time.Second
	// userTimeout leaves time to find a password and a second factor.
	userTimeout = 10 * time.Minute
)

// Options say which server to log in to.
type Options struct {
	DataDir string
	// Server is a remote server, as the config resolves it, with its secrets.
	Server config.Server
	// URL is the one that [Transport] is given, if that is not the server's: it may refer to a secret.
	URL string
	// Name is what to call the server when the user must log in again. It holds no secret.
	Name string
	// Out is told the URL to visit.
	Out io.Writer
	// Open shows the user a URL. The default is [OpenBrowser]. An error does not end the login.
	Open func(url string) error
}

// Login takes the user through a server's authorization, and stores the tokens
// for [Transport]. An earlier login stays until this one has succeeded.
func Login(ctx context.Context, opts Options) error {
	f, err := fileOf(opts.DataDir, cmp.Or(opts.URL, opts.Server.URL))
	if err != nil {
		return err
	}
	// Find out now, and not after the user has done their part, that nothing can be saved.
	if err := f.locked(ctx, f.checkVersion); err != nil {
		return fmt.Errorf("cannot keep a login: %w", err)
	}
	last, _ := os.ReadFile(f.path) // without one, this is a first login
	login, err := authorize(ctx, opts, decode(last))
	if err != nil {
		return err
	}
	if err := f.locked(ctx, func() error { return f.save(login) }); err != nil {
		return fmt.Errorf("cannot keep the login: %w", err)
	}
	return nil
}

func authorize(ctx context.Context, opts Options, last record) (record, error) {
	server, err := probe(ctx, opts.Server)
	if err != nil {
		return record{}, err
	}
	callback, err := listen(opts.Server.OAuth)
	if err != nil {
		return record{}, err
	}
	defer callback.close()

	login, settings := record{Name: opts.Name, ExtraScopes: last.ExtraScopes}, opts.Server.OAuth
	provider := &provider{base: server.client.Transport, settings: settings}
	cfg := clientConfig(settings, callback.url, last)
	cfg.Client = &http.Client{Timeout: requestTimeout, Transport: provider}
	asked := false
	cfg.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		asked = true
		u, err := url.Parse(args.URL)
		if err != nil || u.Scheme != "https" && u.Scheme != "http" { // the system's opener would run anything
			return nil, errors.New("the authorization server's login page is not a web address")
		}
		query := u.Query()
		if settings.OmitResource {
			query.Del("resource")
			u.RawQuery = query.Encode()
		}
		login.Resource, login.Scopes = query.Get("resource"), union(strings.Fields(query.Get("scope")))
		return callback.await(ctx, query.Get("state"), func() { opts.show(u.String(), last.ExtraScopes) })
	}
	cfg.NewTokenSource = func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		login.TokenURL, login.AuthStyle, login.ClientID, login.ClientSecret = c.Endpoint.TokenURL, c.Endpoint.AuthStyle, c.ClientID, c.ClientSecret
		login = login.with(token)
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(cfg)
	if err != nil {
		return record{}, err
	}
	err = handler.Authorize(ctx, &http.Request{URL: server.resource}, &http.Response{StatusCode: http.StatusUnauthorized, Header: server.header, Body: http.NoBody})
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return login, nil
	case ctx.Err() != nil:
		return record{}, ctx.Err()
	case refused: // its own text may be the whole response, with whatever that repeats
		reason := shown(cmp.Or(refusal.ErrorCode, refusal.Response.Status) + " " + refusal.ErrorDescription)
		return record{}, fmt.Errorf("the authorization server gave no token (%s)%s", reason, cmp.Or(advice(reason), "; check the server's oauth settings"))
	case asked:
		return record{}, err
	case provider.silentOnPKCE:
		return record{}, errors.New("the authorization server does not say that it supports PKCE; if it does, as Entra ID and Cognito do, set the server's oauth.assumePKCE to true")
	case server.status != http.StatusUnauthorized:
		return record{}, fmt.Errorf("the server answered HTTP %d and did not ask for a login; if it works as it is, none is needed", server.status)
	}
	return record{}, fmt.Errorf("%s; if the server registers no clients by itself, set its oauth.clientId, and if it has no OAuth, put a token in its headers",
		shown(err.Error()))
}

func clientConfig(settings config.OAuth, redirectURL string, last record) *auth.AuthorizationCodeHandlerConfig {
	cfg := &auth.AuthorizationCodeHandlerConfig{RedirectURL: redirectURL, RequestRefreshToken: true, AcceptUnadvertisedIss: true}
	cfg.ScopeFilter = func(offered []string) []string { return scopesFor(settings.Scopes, offered, last) }
	if settings.ClientID == "" {
		cfg.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mcpack", RedirectURIs: []string{redirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		if len(settings.Scopes) > 0 {
			cfg.DynamicClientRegistrationConfig.Metadata.Scope = strings.Join(scopesFor(settings.Scopes, nil, last), " ")
		}
		return cfg
	}
	cfg.PreregisteredClient = &oauthex.ClientCredentials{ClientID: settings.ClientID}
	if settings.ClientSecret != "" {
		cfg.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: settings.ClientSecret}
	}
	return cfg
}

func (o Options) show(url string, extraScopes []string) {
	if o.Out == nil {
		o.Out = io.Discard
	}
	if o.Open == nil {
		o.Open = OpenBrowser
	}
	if len(extraScopes) > 0 {
		fmt.Fprintf(o.Out, "This login also asks for what the server has said that it needs: %s\n", strings.Join(extraScopes, " "))
	}
	fmt.Fprintf(o.Out, "To log in, open this in a browser on this machine:\n\n  %s\n\n", url)
	if err := o.Open(url); err != nil {
		fmt.Fprintf(o.Out, "No browser could be started: %v\n", err)
	}
}

// shown keeps a server's text to one short line that cannot steer the terminal.
func shown(text string) string {
	return str.Printable(strings.Join(strings.Fields(str.Clip(text, 500)), " "))
}
