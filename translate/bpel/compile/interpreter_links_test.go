package compile_test

import (
	"regexp"
	"slices"
	"strings"

	"github.com/petrel/petrel/translate/bpel"
)

type linkState struct {
	determined, value bool
	// after lists the undetermined links for which a link on a dead path waits.
	after []*bpel.Link
}

func (r *run) flowOf(l *bpel.Link) *run {
	for r.activity != l.Flow {
		r = r.parent
	}
	return r
}

func (r *run) link(l *bpel.Link) *linkState {
	return &r.flowOf(l).links[slices.Index(l.Flow.Links, l)]
}

func (r *run) determine(l *bpel.Link, value bool) {
	if r.link(l).determined {
		return
	}
	*r.link(l) = linkState{determined: true, value: value}
	// The links that wait for l belong to flows around or within its own.
	flow := r.flowOf(l)
	flows := flow.all(nil)
	for outer := flow.parent; outer != nil; outer = outer.parent {
		flows = append(flows, outer)
	}
	for _, f := range flows {
		for i := range f.links {
			state := &f.links[i]
			if !slices.Contains(state.after, l) {
				continue
			}
			state.after = slices.DeleteFunc(slices.Clone(state.after), func(m *bpel.Link) bool { return m == l })
			if len(state.after) == 0 {
				f.determine(f.activity.(*bpel.Flow).Links[i], false)
			}
		}
	}
}

func (r *run) all(runs []*run) []*run {
	for _, child := range r.children {
		runs = child.all(runs)
	}
	return append(runs, r)
}

func (r *run) join(add func(string, func())) {
	base, values, holds := r.activity.Base(), map[string]bool{}, false
	for _, end := range base.Targets {
		state := r.link(end.Link)
		if !state.determined {
			return
		}
		values[end.Link.Name], holds = state.value, holds || state.value
	}
	if base.JoinCondition != nil {
		// The generator writes $a OPERATOR($b).
		words := regexp.MustCompile(`^\$(\w+) (.+)\(\$(\w+)\)$`).FindStringSubmatch(base.JoinCondition.Text)
		a, b := values[words[1]], values[words[3]]
		holds = map[string]bool{"and": a && b, "or": a || b, "=": a == b, "and not": a && !b}[words[2]]
	}
	switch {
	case holds:
		add("", func() { r.phase = starting })
	case base.SuppressJoinFailure:
		add("", func() {
			r.parent.skip(r.activity)
			r.vanish()
		})
	default:
		add("joinFailure", func() { r.raise("joinFailure") })
	}
}

func (r *run) signal(add func(string, func())) {
	sources := r.activity.Base().Sources
	isData := func(end *bpel.LinkEnd) bool { return end.Condition != nil && strings.Contains(end.Condition.Text, "$") }
	set := func(value bool) {
		r.determine(sources[r.count].Link, value)
		if r.count++; r.count == len(sources) {
			r.vanish()
		}
	}
	if end := sources[r.count]; isData(end) {
		add(end.Link.Name+"=1", func() { set(true) })
		add(end.Link.Name+"=0", func() { set(false) })
		return
	}
	add("", func() {
		for r.phase != over && !isData(sources[r.count]) {
			set(sources[r.count].Condition == nil)
		}
	})
}

func within(outer, a bpel.Activity) bool {
	return a != nil && (a == outer || within(outer, a.Base().Parent))
}

// linksOf returns the links from outside that have their source, or their target, in a.
func linksOf(a bpel.Activity) (sources, targets []*bpel.Link) {
	var walk func(bpel.Activity)
	walk = func(b bpel.Activity) {
		for _, end := range b.Base().Sources {
			if !within(a, end.Link.Flow) {
				sources = append(sources, end.Link)
			}
		}
		for _, end := range b.Base().Targets {
			if !within(a, end.Link.Flow) {
				targets = append(targets, end.Link)
			}
		}
		for _, child := range b.Base().Children {
			walk(child)
		}
	}
	walk(a)
	return sources, targets
}

// skip eliminates the dead path a.
func (r *run) skip(a bpel.Activity) {
	sources, targets := linksOf(a)
	for _, l := range sources {
		var after []*bpel.Link
		for _, m := range targets {
			itself := func(a bpel.Activity) bpel.Activity { return a }
			if !r.link(m).determined && precedes(a, event{m.Target(), false}, event{l.Source(), false}, itself) {
				after = append(after, m)
			}
		}
		if r.link(l).after = after; after == nil {
			r.determine(l, false)
		}
	}
}

// falsifyAllBut makes false what links are still to come from the other children of a scope.
func (r *run) falsifyAllBut(running bpel.Activity) {
	for _, child := range r.activity.Base().Children {
		if sources, _ := linksOf(child); child != running {
			for _, l := range sources {
				r.determine(l, false)
			}
		}
	}
}

// An event is the beginning or the end of an activity.
type event struct {
	activity bpel.Activity
	end      bool
}

// precedes reports whether structure and links within root lead from one event
// to another. The ends of links are first mapped by standIn.
func precedes(root bpel.Activity, from, to event, standIn func(bpel.Activity) bpel.Activity) bool {
	next := map[event][]event{}
	edge := func(from, to event) { next[from] = append(next[from], to) }
	var walk func(bpel.Activity)
	walk = func(a bpel.Activity) {
		begin := event{a, false}
		edge(begin, event{a, true})
		for _, child := range a.Base().Children {
			edge(begin, event{child, false})
			edge(event{child, true}, event{a, true})
			if _, ordered := a.(*bpel.Sequence); ordered {
				begin = event{child, true}
			}
			walk(child)
		}
		for _, end := range a.Base().Sources {
			if target := end.Link.Target(); within(root, target) && standIn(a) != standIn(target) {
				edge(event{standIn(a), true}, event{standIn(target), false})
			}
		}
	}
	walk(root)
	reached := []event{from}
	for i := 0; i < len(reached); i++ {
		for _, e := range next[reached[i]] {
			if !slices.Contains(reached, e) {
				reached = append(reached, e)
			}
		}
	}
	return slices.Contains(reached, to)
}
