package rules

import (
	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/translate/bpel"
)

// Fatal returns the first error that leaves p without a meaningful net, or nil.
// After nil, every link has one source and one target and crosses only what it
// may, and every rethrow and compensate has its handler.
func Fatal(p *bpel.Process) error {
	for _, slip := range p.Slips {
		if slip.Fatal {
			return diag.Errorf(slip.Position, "%s [structure]", slip.Text)
		}
	}
	table := tableFor(p.Dialect, filter(all(), func(r rule) bool { return r.flags&fatal != 0 }))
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
