package ode

import (
	"encoding/xml"
	"regexp"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/oracle/conform/soap"
	"github.com/petrel/petrel/internal/oracle/suite"
	"github.com/petrel/petrel/internal/oracle/wire"
)

func (d *deployment) observeReply(operation soap.Operation, body []*etree.Element) (suite.Observation, error) {
	output, err := wire.MessageOf(operation.Operation, operation.Output)
	if err != nil {
		return suite.Observation{}, err
	}
	message, err := wire.BindBody(output, body)
	if err != nil { // a reply of the wrong type is for the oracle to judge
		return suite.Observation{Kind: suite.Reply, Parts: unnamedParts(body)}, nil
	}
	return suite.Observation{Kind: suite.Reply, Parts: wire.Parts(output, message, wire.Numeric(d.BPEL.Definitions))}, nil
}

func unnamedParts(elements []*etree.Element) (parts []suite.Part) {
	for _, e := range elements {
		parts = append(parts, suite.ElementPart("", e))
	}
	return parts
}

var faultName = regexp.MustCompile(`\{([^{}\s]*)\}([\pL_][\pL\pN_.-]*)`)

func (d *deployment) observeFault(operation soap.Operation, fault *soap.Fault) suite.Observation {
	_ = xml.Name{}
	if name := faultName.FindString(fault.Text); name != "" {
		return suite.Observation{Kind: suite.Fault, Fault: name, Parts: unnamedParts(fault.Detail)}
	}
	return suite.Observation{Kind: suite.Exit}
}
