package values

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
)

const noDataRaces = "no-data-races"

// A user is a site in one frame, with the markings in which it can act.
type user struct {
	*site
	frame   *compile.Frame
	enabled petri.Or
}

// races declares where two activities can use one instance of a variable in either
// order, one of them writing. Different parts of a message do not count.
func (p *process) races(program *compile.Program) error {
	type use struct {
		*user
		access
	}
	type race struct{ first, second *petri.Element }
	process, uses := program.Model.Process, map[address][]use{}
	hazards, pairs := map[race]int{}, 0
	for _, u := range p.users(program) {
		for _, a := range u.accesses {
			if a.mode == mayWrite && u.op != compile.Assign { // a guess makes no violation
				continue
			}
			home, _ := p.home(u.frame, &a.variable.Declaration, a.variable.Catch)
			at := address{home, a.variable}
			for _, other := range uses[at] {
				if pairs++; pairs%pollInterval == 0 {
					if err := p.options.Afford(0); err != nil {
						return err
					}
				}
				if a.mode < writes && other.mode < writes || a.part != other.part && a.part != "" && other.part != "" || !u.rivals(other.user) {
					continue
				}
				r := race{other.element(), u.element()}
				if _, known := hazards[r]; !known {
					hazards[r] = len(process.Hazards)
					text := fmt.Sprintf("%v and %v may use %q at once, and one of them writes it", r.first, r.second, a.variable.Name)
					if r.first == r.second {
						text = fmt.Sprintf("two instances of %v may write %q at once", r.first, a.variable.Name)
					}
					process.Hazards = append(process.Hazards, petri.Hazard{Property: noDataRaces, Condition: petri.Condition{Remark: petri.Remark{Element: r.second, Text: text}}})
				}
				when, both := &process.Hazards[hazards[r]].When, petri.And{other.enabled, u.enabled}
				if earlier, several := (*when).(petri.Or); several {
					*when = append(earlier, both)
				} else if *when != nil {
					*when = petri.Or{*when, both}
				} else {
					*when = both
				}
			}
			if next := (use{u, access{mode: a.mode, part: a.part}}); !slices.Contains(uses[at][max(len(uses[at])-len(u.accesses), 0):], next) {
				uses[at] = append(uses[at], next)
			}
		}
	}
	return nil
}

func (p *process) users(program *compile.Program) (all []*user) {
	net, known := program.Model.Net, map[address]*user{}
	for t := range petri.Transition(net.NumTransitions()) {
		ins := program.Inscriptions[net.Inscription(t)]
		s := p.sites[actionOf(ins)]
		if s == nil || ins.Raise != nil && ins.Op != compile.Throw {
			continue
		}
		key := address{ins.Frame, s}
		if known[key] == nil {
			known[key] = &user{site: s, frame: ins.Frame}
			all = append(all, known[key])
		}
		known[key].enabled = append(known[key].enabled, petri.Fireable(t))
	}
	return all
}

// rivals reports whether u and v may be enabled together other than as alternatives, and are not both isolated.
func (u *user) rivals(v *user) bool {
	isolated := func(f *compile.Frame) bool {
		for f != nil && !f.Scope.Isolated {
			f = f.Parent
		}
		return f != nil
	}
	_, scope := u.activity.(*bpel.Scope)
	switch {
	case u == v, u.activity == v.activity && u.frame == v.frame && !scope, isolated(u.frame) && isolated(v.frame):
		return false
	case u.op == compile.Catch && v.op == compile.Catch && u.frame.Parent == v.frame.Parent:
		return false
	}
	return bpel.Concurrent(u.activity, v.activity)
}
