package auth

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// MetadataPath is where [Authenticator.Metadata] belongs, with everything under it.
const MetadataPath = "/.well-known/oauth-protected-resource"

const endpointPath = "/mcp"

// endpoint returns where the client of r reaches MCP.
func (a *Authenticator) endpoint(r *http.Request) (origin, path string) {
	if u, err := url.Parse(a.publicURL); err == nil && u.Host != "" {
		if path = u.EscapedPath(); strings.Trim(path, "/") == "" {
			path = endpointPath
		}
		return u.Scheme + "://" + u.Host, path
	}
	// A client that lies in these headers misleads only itself.
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + r.Host, endpointPath
	}
	return "http://" + r.Host, endpointPath
}

func (a *Authenticator) metadataURL(r *http.Request) string {
	origin, path := a.endpoint(r)
	return origin + MetadataPath + path
}

// Metadata serves the protected-resource metadata of RFC 9728, which needs no token.
func (a *Authenticator) Metadata() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Clients check that the resource is the one whose URL they put the well-known part into.
		resource, path := a.endpoint(r)
		switch strings.TrimPrefix(r.URL.EscapedPath(), MetadataPath) {
		case "":
		case path, endpointPath:
			resource += path
		default:
			http.NotFound(w, r)
			return
		}
		h := w.Header()
		h.Set("Access-Control-Allow-Origin", "*")
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			h.Set("Allow", "GET, HEAD, OPTIONS")
			h.Set("Access-Control-Allow-Headers", "*")
			if r.Method == http.MethodOptions {
				w.WriteHeader(http.StatusNoContent)
			} else {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			return
		}
		doc := struct {
			Resource string   `json:"resource"`
			Name     string   `json:"resource_name"`
			Servers  []string `json:"authorization_servers,omitempty"`
			Scopes   []string `json:"scopes_supported,omitempty"`
			Methods  []string `json:"bearer_methods_supported"`
		}{Resource: resource, Name: "mcpack", Scopes: a.cfg.Scopes, Methods: []string{"header"}}
		if a.cfg.Issuer != "" {
			doc.Servers = []string{a.cfg.Issuer}
		}
		h.Set("Content-Type", "application/json")
		h.Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(doc)
	})
}
