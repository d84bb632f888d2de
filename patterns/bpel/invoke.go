package bpel

import "github.com/petrel/petrel/patterns"

// Invoke is the pattern of a request-response invoke (WS-BPEL 2.0, section
// 10.3). The partner may always answer, and an answer to a stopped invoke is lost.
//
//	initial ─ request ─► awaiting ─ response ─► final
func Invoke(f patterns.Fragment, request, response patterns.Action) {
	awaiting := f.Place("awaiting")
	patterns.Basic(f.Between(f.Initial, awaiting), "request", request)
	patterns.Basic(f.Between(awaiting, f.Final), "response", response)
}
