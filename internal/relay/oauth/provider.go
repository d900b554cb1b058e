package oauth

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// maxDocument is the SDK's own limit on an authorization server's metadata.
const maxDocument = 1 << 20

// A provider stands between the SDK and an authorization server during a login,
// and makes up for the ways in which Entra ID and Cognito depart from MCP's rules.
type provider struct {
	base     http.RoundTripper
	settings config.OAuth
	// silentOnPKCE says that the metadata named no method, and none was assumed.
	silentOnPKCE bool
}

func (p *provider) RoundTrip(req *http.Request) (*http.Response, error) {
	if p.settings.OmitResource && strings.HasPrefix(req.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return withResource{p.base, ""}.RoundTrip(req)
	}
	resp, err := p.base.RoundTrip(req)
	if err != nil || req.Method != http.MethodGet || resp.StatusCode != http.StatusOK {
		return resp, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxDocument))
	if err != nil {
		return nil, err
	}
	if rawjson.Valid(body) && rawjson.ObjectOf(body).Has("authorization_endpoint") {
		body = p.mend(rawjson.ObjectOf(body), req.URL).JSON()
	}
	replaced := *resp
	replaced.Body, replaced.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return &replaced, nil
}

func (p *provider) mend(metadata rawjson.Object, from *url.URL) rawjson.Object {
	// At its addresses for several tenants, such as /organizations, Entra ID gives a template as the issuer.
	const template = "{tenantid}"
	if issuer := metadata.Text("issuer"); strings.Contains(issuer, template) {
		tenant, _, _ := strings.Cut(strings.TrimPrefix(from.Path, "/"), "/")
		metadata = metadata.With("issuer", rawjson.Quote(strings.Replace(issuer, template, tenant, 1)))
	}
	const methods = "code_challenge_methods_supported"
	if len(metadata.Array(methods)) > 0 {
		return metadata
	}
	if !p.settings.AssumePKCE {
		p.silentOnPKCE = true
		return metadata
	}
	return metadata.With(methods, rawjson.Must([]string{"S256"}))
}

// advice returns the next step after an authorization server's refusal, if its text points to one.
func advice(refusal string) string {
	switch {
	case str.ContainsAny(refusal, "invalid_target", "AADSTS9010010", "AADSTS901002"):
		return "; if the provider takes no resource parameter, as Entra ID often does not, set the server's oauth.omitResource to true"
	case strings.Contains(refusal, "invalid_scope"):
		return "; check the server's oauth.scopes, or start afresh with --logout"
	}
	return ""
}
