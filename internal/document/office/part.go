package office

import (
	"path"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// part is one XML file of the archive, with the parts and addresses that it refers to.
type part struct {
	*file
	name   string
	byID   map[string]relation
	byKind map[string]string // the first target of each kind
}

type relation struct {
	kind, target string
	external     bool
}

// part reads the relations of a part, or those of the archive if name is empty.
func (f *file) part(name string) *part {
	p := &part{file: f, name: name, byID: map[string]relation{}, byKind: map[string]string{}}
	dir, base := path.Split(name)
	for n := range f.XML(dir + "_rels/" + base + ".rels").Each("Relationship") {
		r := relation{kind: path.Base(n.Attr("Type")), target: n.Attr("Target"), external: n.Attr("TargetMode") == "External"}
		if !r.external {
			r.target = bundle.Resolve(name, r.target)
		}
		p.byID[n.Attr("Id")] = r
		if p.byKind[r.kind] == "" {
			p.byKind[r.kind] = r.target
		}
	}
	return p
}

// first returns the name of the related part of that kind, or "".
func (p *part) first(kind string) string { return p.byKind[kind] }

// target returns the name of the part that n refers to.
func (p *part) target(n *bundle.Node) string { return p.byID[n.Ref("id")].target }

// link returns the address outside the file that n refers to, with a fragment if one is given.
func (p *part) link(n *bundle.Node, fragment string) string {
	r := p.byID[n.Ref("id")]
	if !r.external {
		return ""
	}
	return withFragment(r.target, fragment)
}

func withFragment(address, fragment string) string {
	if address == "" || fragment == "" {
		return address
	}
	return address + "#" + fragment
}
