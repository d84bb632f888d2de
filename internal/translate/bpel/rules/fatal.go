// Package rules is the static analysis of BPEL: the 94 rules of WS-BPEL 2.0,
// and checks of a process's structure, names and imports.
//
// A rule keeps quiet where another explains the same mistake, and where it
// would need a definition that was not read.
package rules

import (
	"fmt"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/internal/translate/bpel"
)

// Fatal returns the first error that leaves p without a meaningful net, or nil.
// After nil, every link has one source and one target and crosses only what it
// may, and every rethrow and compensate has its handler.
func Fatal(p *bpel.Process) error {
	var table lint.Table[*subject]
	for number, check := range map[int]func(*subject, *reporter){
		6: rethrowInCatch, 7: compensateScopeInHandler, 8: compensateInHandler,
		64: uniqueLinkNames, 65: declaredLinks, 66: oneSourceAndTarget, 68: distinctSources, 69: distinctTargets,
		70: linksStayInLoops, 71: linksOnlyLeaveHandlers, 72: noLinkCycle,
	} {
		table = append(table, lint.Rule[*subject]{Info: lint.Info{ID: ID(number)}, Check: check})
	}
	if findings := table.Run(&subject{Process: p}); len(findings) > 0 {
		return diag.Errorf(findings[0].Position, "%s [%s]", findings[0].Message, findings[0].Rule)
	}
	for pick := range bpel.All[*bpel.Pick](p) {
		if len(pick.Children) == 0 {
			return diag.Errorf(at(pick.Node), "%s has no branch; add an onMessage [structure]", pick.Element)
		}
	}
	return nil
}

// ID returns the standard's name of a rule, such as SA00072.
func ID(number int) string { return fmt.Sprintf("SA%05d", number) }
