package patterns

import (
	"strconv"

	"github.com/petrel/petrel/petri"
)

// A site is one occurrence of an element in the net.
type site struct {
	element *petri.Element
	parent  *site
	label   string
}

func (d *Draft) addSite(parent *site, element *petri.Element, label string) *site {
	s := d.siteSlab.New(site{element, parent, label})
	d.sites = append(d.sites, s)
	return s
}

// maxPath is the length beyond which a path drops its outer steps, so that
// names do not grow with the square of the nesting depth.
const maxPath = 200

// A namer is the source of a net's names: stable paths such as "shipping/invoke.stopped".
type namer struct {
	sites               []*site // all of the draft, a parent before its children
	places, transitions []named
}

type named struct {
	site *site
	role string
}

func (n *namer) Names() (places, transitions []string) {
	type sibling struct {
		parent *site
		label  string
	}
	siblings, paths := make(map[sibling]int, len(n.sites)), make(map[*site]string, len(n.sites))
	for _, s := range n.sites {
		path, key := s.label, sibling{s.parent, s.label}
		if siblings[key]++; siblings[key] > 1 {
			path += "_" + strconv.Itoa(siblings[key])
		}
		if s.parent != nil && s.parent.parent != nil && len(paths[s.parent]) < maxPath {
			path = paths[s.parent] + "/" + path
		}
		paths[s] = path
	}
	spell := func(nodes []named) []string {
		names := make([]string, len(nodes))
		for i, node := range nodes {
			names[i] = paths[node.site] + "." + node.role
		}
		return names
	}
	return spell(n.places), spell(n.transitions)
}
