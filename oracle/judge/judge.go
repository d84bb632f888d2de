// Package judge forwards to package oracle until its callers have moved there.
package judge

import (
	"io/fs"

	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/explore"
)

type (
	Judge   = oracle.Oracle
	Result  = oracle.Judgement
	Process = oracle.Process
	Options struct {
		explore.Options
		FS          fs.FS
		ImportPaths []string
	}
)

var Cases, Assumptions, JustifiesRefusal = oracle.Cases, oracle.Assumptions, oracle.JustifiesRefusal

func New(o Options) (*Judge, error) {
	return oracle.New(oracle.Options{Without: o.Without, ImportPaths: o.ImportPaths, FS: o.FS, MaxStates: o.MaxStates, MaxMemory: o.MaxMemory, NoReduction: o.NoReduction, Progress: o.Progress})
}
