package oauth

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
)

var errRevoked = errors.New("the login has ended")

// refresh spends the refresh token for new tokens.
func refresh(ctx context.Context, login record) (record, error) {
	server, err := url.Parse(login.Origin)
	if err != nil {
		return record{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: withResource{guardFor(ctx, server), login.Resource}, CheckRedirect: sameOrigin})
	client := oauth2.Config{
		ClientID: login.ClientID, ClientSecret: login.ClientSecret,
		Endpoint: oauth2.Endpoint{TokenURL: login.TokenURL, AuthStyle: login.AuthStyle},
	}
	token, err := client.TokenSource(ctx, &oauth2.Token{RefreshToken: login.RefreshToken}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && slices.Contains([]string{"invalid_grant", "invalid_client", "unauthorized_client"}, refusal.ErrorCode) {
		return record{}, errRevoked
	}
	if err != nil {
		return record{}, err
	}
	return login.with(token), nil
}

// sameOrigin follows only the redirects that keep a request's secrets where they were meant to go.
func sameOrigin(req *http.Request, via []*http.Request) error {
	if len(via) >= 10 || originOf(req.URL) != originOf(via[0].URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

// withResource sets the resource indicator (RFC 8707) that MCP asks for in every
// token request, and for which oauth2's refresh has no option. An empty one is left out.
type withResource struct {
	base     http.RoundTripper
	resource string
}

func (t withResource) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body == nil {
		return t.base.RoundTrip(req)
	}
	defer req.Body.Close()
	form, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	values, err := url.ParseQuery(string(form))
	if err != nil {
		return nil, err
	}
	values.Del("resource")
	if t.resource != "" {
		values.Set("resource", t.resource)
	}
	body := values.Encode()
	req = req.Clone(req.Context())
	req.Body, req.GetBody, req.ContentLength = io.NopCloser(strings.NewReader(body)), nil, int64(len(body))
	return t.base.RoundTrip(req)
}
