package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
)

type request struct {
	Query  string
	Expect []string
}

func (r request) wants(name string) bool { return slices.Contains(r.Expect, name) }

type set struct {
	name     string
	weight   float64
	all      *discovery.Catalog
	requests []request
	index    *dense.Index // nil by keyword
}

func load(arg string) (*set, error) {
	parts := append(strings.Split(arg, ","), "", "")
	folder, queries := parts[0], cmp.Or(parts[1], filepath.Join(parts[0], "queries.jsonl"))
	s := &set{name: filepath.Base(folder) + "/" + strings.TrimSuffix(filepath.Base(queries), ".jsonl"), all: &discovery.Catalog{}}
	var err error
	if s.weight, err = strconv.ParseFloat(cmp.Or(parts[2], "1"), 64); err != nil {
		return nil, err
	}
	files, _ := filepath.Glob(filepath.Join(folder, "servers", "*.json"))
	var tools []*catalog.Tool
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		name, list := strings.TrimSuffix(filepath.Base(file), ".json"), rawjson.ObjectOf(rawjson.Compact(data))
		s.all.Servers = append(s.all.Servers, discovery.Server{Name: name, Prefix: name + "__", Instructions: list.Text("instructions"), Known: true})
		for _, def := range list.Array("tools") {
			t, err := catalog.Parse(def)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			t.Server, t.Name = name, name+"__"+t.Name
			tools = append(tools, t)
		}
	}
	s.all.Tools = catalog.New(tools)
	data, err := os.ReadFile(queries)
	for lines := json.NewDecoder(bytes.NewReader(data)); err == nil && lines.More(); {
		s.requests = append(s.requests, request{})
		err = lines.Decode(&s.requests[len(s.requests)-1])
	}
	return s, err
}

// A trial is a request, put to a catalogue that may or may not serve it.
type trial struct {
	request
	catalog *discovery.Catalog
	served  bool
}

// trials asks each request of the whole catalogue, and of it without the servers that could answer. A
// catalogue of one server loses a tenth of its tools instead. With small, each is also asked of
// a few servers: its own, and some that are not.
func (s *set) trials(small bool) (trials []trial) {
	made := map[string]*discovery.Catalog{}
	add := func(r request, key string, keep func(*catalog.Tool) bool) {
		if made[key] == nil {
			made[key] = &discovery.Catalog{Tools: s.all.Tools.Filter(keep), Servers: s.all.Servers}
		}
		served := slices.ContainsFunc(r.Expect, func(name string) bool { return made[key].Tools.Lookup(name) != nil })
		trials = append(trials, trial{r, made[key], served})
	}
	hash := func(text string, n int) int { return int(crc32.ChecksumIEEE([]byte(text))) % n }
	group := func(name string) string {
		if server, _, _ := strings.Cut(name, "__"); len(s.all.Servers) > 1 {
			return server
		}
		return strconv.Itoa(hash(name, 10))
	}
	for _, r := range s.requests {
		trials = append(trials, trial{r, s.all, len(r.Expect) > 0})
		if len(s.all.Servers) == 1 && (len(s.all.Tools.Tools) > 1000 || hash(r.Query, 3) > 0) {
			continue // so many tools on one server have too many twins to leave any out, and a third of its requests will do
		}
		var groups []string
		for _, name := range r.Expect {
			groups = append(groups, group(name))
		}
		if groups = slices.Compact(groups); len(groups) > 0 {
			add(r, fmt.Sprint("without ", groups), func(t *catalog.Tool) bool { return !slices.Contains(groups, group(t.Name)) })
		}
		if !small || len(groups) == 0 {
			continue
		}
		other := group(s.all.Tools.Tools[hash(r.Query, len(s.all.Tools.Tools))].Name)
		for _, g := range []string{groups[0], other} {
			if hash(r.Query, 2) == 0 {
				add(r, "only "+g, func(t *catalog.Tool) bool { return group(t.Name) == g })
			} else {
				add(r, fmt.Sprint("fifth ", hash(g, 5)), func(t *catalog.Tool) bool { return hash(group(t.Name), 5) == hash(g, 5) })
			}
		}
	}
	return trials
}
