package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config/keychain"
)

// A Reference stands for a secret that is kept outside the config. It has one of its fields.
type Reference struct {
	// Keychain is the NAME of ${keychain:NAME}.
	Keychain string
	// Command is the LINE of ${cmd:LINE}.
	Command string
}

// A Fetch returns the secret that a reference stands for.
type Fetch func(Reference) (string, error)

// referenceIn reads what stands between ${ and }.
func referenceIn(inner string) (ref Reference, found bool, err error) {
	if name, ok := strings.CutPrefix(inner, "keychain:"); ok {
		return Reference{Keychain: name}, true, keychain.CheckName(name)
	}
	line, ok := strings.CutPrefix(inner, "cmd:")
	if ok && strings.TrimSpace(line) == "" {
		return Reference{}, true, errors.New("${cmd:} needs a command after the colon")
	}
	return Reference{Command: line}, ok, nil
}

// isOwn reports whether path is the user's own config or one that init made. Any
// other file may have come with a project.
func isOwn(path string) bool {
	dirs, err := UserDirs()
	if err != nil {
		return false
	}
	dir := filepath.Dir(path)
	return sameFile(dir, dirs.Config) || sameFile(dir, filepath.Dir(dirs.ClientFile(""))) || sameFile(path, dirs.File())
}

// deferred is the values of a server that hold references, as they were written.
type deferred struct {
	dir     string
	written map[string]string // by the keys that mapValues gives
}

// mapValues replaces each value that may hold a secret by what change returns for it.
func (s *Server) mapValues(change func(key, value string) string) {
	s.URL = change("url", s.URL)
	s.OAuth.ClientID = change("oauth.clientId", s.OAuth.ClientID)
	s.OAuth.ClientSecret = change("oauth.clientSecret", s.OAuth.ClientSecret)
	for i, arg := range s.Args {
		s.Args[i] = change(fmt.Sprintf("args[%d]", i), arg)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		s.Env[name] = change("env."+name, s.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		s.Headers[name] = change("headers."+name, s.Headers[name])
	}
}

// expandValues fills in variables. References stay as they are until
// [Server.WithSecrets], so that loading a config runs nothing and unlocks nothing.
func (s *Server) expandValues(x expander, path string) error {
	s.mapValues(func(key, value string) string {
		x.fetch = func(ref Reference) (string, error) {
			if ref.Command != "" && !isOwn(path) {
				return "", errors.New("${cmd:…} is run only from a config in mcpack's own folder, never from a project's file; move the server there")
			}
			if s.deferred.written == nil {
				s.deferred = deferred{dir: x.dir, written: map[string]string{}}
			}
			s.deferred.written[key] = value
			return "", errLater
		}
		return x.expand(value)
	})
	return x.err
}

// errLater makes an expander leave a reference as it is.
var errLater = errors.New("not fetched yet")

// HasSecrets reports whether the server cannot be used without [Server.WithSecrets].
func (s Server) HasSecrets() bool { return len(s.deferred.written) > 0 }

// WithSecrets returns a copy of s with its references filled in, and the secrets
// among its Substituted. A value that the caller has emptied stays so.
func (s Server) WithSecrets(fetch Fetch) (Server, error) {
	s.Args, s.Env, s.Headers = slices.Clone(s.Args), maps.Clone(s.Env), maps.Clone(s.Headers)
	x := expander{dir: s.deferred.dir, used: map[string]string{}}
	maps.Copy(x.used, s.Substituted)
	fetched := map[Reference]string{}
	x.fetch = func(ref Reference) (string, error) {
		if value, ok := fetched[ref]; ok {
			return value, nil
		}
		value, err := fetch(ref)
		fetched[ref], x.used[fmt.Sprint("secret ", len(x.used))] = value, value
		return value, err
	}
	s.mapValues(func(key, value string) string {
		if written, ok := s.deferred.written[key]; ok && value != "" {
			return x.expand(written)
		}
		return value
	})
	if x.err != nil {
		return Server{}, x.err
	}
	s.Substituted, s.deferred = x.used, deferred{}
	err := s.Normalize()
	return s, err
}
