package values

import (
	"encoding/xml"

	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/classes"
)

// A key is one property of a correlation set.
type key struct {
	set      *bpel.CorrelationSet
	property xml.Name
}

// shareKeys lets the variables of the messages that use one correlation set matter together.
func (d *doubts) shareKeys() {
	d.keyed, d.keepers = map[*bpel.CorrelationSet]*bpel.Variable{}, map[*bpel.CorrelationSet]*bpel.Variable{}
	for _, s := range d.visits {
		for _, c := range s.correlations {
			v, other := s.message(), d.keyed[c.Set]
			switch {
			case v == nil:
				continue
			case other == nil:
				d.keyed[c.Set] = v
			default:
				d.sources[v], d.sources[other] = append(d.sources[v], other), append(d.sources[other], v)
			}
			if c.Initiate == bpel.InitiateYes && d.initiators[c.Set] == 1 && len(d.writers[v]) == 1 && d.writers[v][0] == s.site &&
				v.Scope == c.Set.Scope && v.Catch == nil && !repeats(s.activity, c.Set.Scope) && s.event() == nil && !d.external[v] {
				d.keepers[c.Set] = v
			}
		}
	}
}

// keys returns how a site gives correlation sets their values, and those to the message that it has taken.
func (n *net) keys(s *site, f *compile.Frame) (all []classes.Write) {
	for _, c := range s.correlations {
		for i := 0; n.relevant[n.keyed[c.Set]] && i < len(c.Set.Properties); i++ {
			k := key{c.Set, c.Set.Properties[i]}
			held := classes.Location{Variable: n.declared(f, &c.Set.Declaration, nil, k, classes.Variable{Name: c.Set.Name + "." + k.property.Local})}
			if v := n.keepers[c.Set]; v != nil && n.property(v, k.property).single() {
				held = classes.Location{Variable: n.value(f, v), Path: n.property(v, k.property).path}
			}
			var carried classes.Location
			if v := s.message(); v != nil && !n.external[v] {
				if at := n.property(v, k.property); at.single() {
					carried = classes.Location{Variable: n.value(f, v), Path: at.path}
				}
			}
			switch {
			case held == carried:
			case c.Initiate != bpel.InitiateNo && carried.Variable == nil:
				all = append(all, classes.Write{To: held, From: classes.Computed{Text: "the value of " + held.String()}})
			case c.Initiate != bpel.InitiateNo:
				all = append(all, classes.Write{To: held, From: classes.Copy{From: carried}})
			case carried.Variable != nil && !s.unsure && (s.op == compile.Receive || s.op == compile.Response):
				all = append(all, classes.Write{To: carried, From: classes.Copy{From: held}})
			}
		}
	}
	return all
}
