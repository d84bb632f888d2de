package ask

import "github.com/petrel/petrel/petri"

// A Diagram is the decision diagram of the reachable markings of a net. An answer
// passes it on, so that further questions about that net need not compute it again.
type Diagram struct {
	// Units has the places that share a level, from the lowest up.
	Units [][]petri.Place
	// Levels has the branches of each, from the lowest up.
	Levels [][]Branch
}

// A Branch leads from a node to one of the level below. Each level numbers its nodes from 0.
type Branch struct{ Node, Tokens, Child int32 }
