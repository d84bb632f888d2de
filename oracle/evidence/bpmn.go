package evidence

import "github.com/petrel/petrel/oracle/suite"

func bpmnCase(Violation) (*suite.Test, []Input, error) { return nil, nil, errNoCase }
