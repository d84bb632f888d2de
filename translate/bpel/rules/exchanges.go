package rules

import (
	"slices"

	"github.com/petrel/petrel/translate/bpel"
)

const undeclaredExchange = "no enclosing scope declares the message exchange %q; declare it in a scope around both request and reply"

// An offer is an operation on a partner link.
type offer struct {
	link      *bpel.PartnerLink
	operation string
}

func (u *use) offer() offer { return offer{u.PartnerLink, u.OperationName} }

// exchange returns nil for an invoke.
func (u *use) exchange() *bpel.MessageExchange {
	switch {
	case u.inbound != nil:
		return u.inbound.Exchange
	case u.reply != nil:
		return u.reply.Exchange
	}
	return nil
}

// A pairing is what joins a request to its reply.
type pairing struct {
	offer
	exchange *bpel.MessageExchange
}

func (u *use) pairing() pairing { return pairing{u.offer(), u.exchange()} }

// lacksDeclaration spares the draft, whose early form pairs by name alone.
func (s *subject) lacksDeclaration(x *bpel.MessageExchange) bool {
	return x != nil && x.Undeclared && x.Name != bpel.OpaqueName && s.Dialect != bpel.Draft
}

func exchangesResolve(s *subject, r *reporter) {
	requests, opened := map[offer][]*use{}, map[pairing]bool{}
	for _, u := range s.uses {
		if u.inbound != nil {
			requests[u.offer()], opened[u.pairing()] = append(requests[u.offer()], u), true
		}
	}
	reported := map[*bpel.MessageExchange]bool{}
	for _, u := range s.uses {
		x := u.exchange()
		if s.lacksDeclaration(x) && u.event == nil && !reported[x] {
			r.Report(at(u.Node), undeclaredExchange, x.Name)
			reported[x] = true
		}
		if u.reply == nil || x.Undeclared || opened[u.pairing()] {
			continue
		}
		candidates := requests[u.offer()]
		i := slices.IndexFunc(candidates, func(in *use) bool { return in.exchange().Name != "" || x.Name != "" })
		if i >= 0 && !slices.ContainsFunc(candidates, func(in *use) bool { return in.event == nil && in.exchange().Undeclared }) {
			r.Report(at(u.Node), "%s is in another message exchange than the request at line %d; give both the same, declared around both", u.Element, line(candidates[i].Node))
		}
	}
}

func eventExchangeResolves(s *subject, r *reporter) {
	for u := range s.events {
		if s.lacksDeclaration(u.exchange()) {
			r.Report(at(u.Node), undeclaredExchange, u.exchange().Name)
		}
	}
}

// simultaneousRequests looks for two requests of one exchange, in a sequence or
// a flow, with no reply that comes after the one and before the other.
func simultaneousRequests(s *subject, r *reporter) {
	groups, replies := map[pairing][]*use{}, map[pairing][]*use{}
	for _, u := range s.uses {
		if u.reply != nil {
			replies[u.pairing()] = append(replies[u.pairing()], u)
		} else if u.inbound != nil && u.inbound.RequestResponse && u.OperationName != bpel.OpaqueName {
			groups[u.pairing()] = append(groups[u.pairing()], u)
		}
	}
	var g *precedence
	for key, requests := range groups {
		if len(requests) < 2 {
			continue
		}
		if g == nil {
			g = s.controlOrder()
		}
		reportOverlap(r, g, requests, replies[key])
	}
}

// reportOverlap compares neighbours in document order, and reports one pair.
func reportOverlap(r *reporter, g *precedence, requests, replies []*use) {
	for i, second := range requests[1:] {
		first := requests[i]
		if overlap(g, first.activity, second.activity, replies) {
			r.Report(at(second.Node), "%s can open a request for %q while the one from line %d is unanswered; give each pair its own messageExchange", second.Element, second.OperationName, line(first.Node))
			return
		}
	}
}

func overlap(g *precedence, first, second bpel.Activity, replies []*use) bool {
	var common bpel.Activity
	for common = range bpel.Lineage(first) {
		if bpel.Encloses(common, second) {
			break
		}
	}
	_, parallel := common.(*bpel.Flow)
	if _, sequential := common.(*bpel.Sequence); !parallel && !sequential {
		return false
	}
	if parallel && g.reached(g.end(second))[g.start(first)] {
		first, second = second, first
	}
	// Mostly the next reply in the document lies between the two in one sequence, which saves all searches.
	next, _ := slices.BinarySearchFunc(replies, g.start(first), func(u *use, node int) int { return g.start(u.activity) - node })
	if !parallel && next < len(replies) && g.start(replies[next].activity) < g.start(second) {
		return false
	}
	after := g.reached(g.start(first))
	var answered []int
	for _, reply := range replies {
		if after[g.start(reply.activity)] {
			answered = append(answered, g.end(reply.activity))
		}
	}
	return !g.reached(answered...)[g.start(second)]
}
