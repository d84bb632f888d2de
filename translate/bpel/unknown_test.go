package bpel_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/translate/bpel"
)

func TestNothingIsSkippedSilently(t *testing.T) {
	const copied = `<to variable="n"/></copy></assign>`
	for content, want := range map[string]string{ // the owners of what is unknown, or "refused"
		`<variables><variable name="n" v:id="stock"/></variables><empty/>`:                                "variable",
		`<scope><faultHandlers><catchAll v:retry="1"><empty/></catchAll></faultHandlers><empty/></scope>`: "scope",
		`<v:policy/><empty/>`:                                                                     "process",
		`<empty atomic="yes"/>`:                                                                   "empty",
		`<empty><novel/></empty>`:                                                                 "empty",
		`<assign><copy><from header="h" variable="n"/>` + copied:                                  "assign",
		`<assign><copy><from variable="n">1</from>` + copied:                                      "assign",
		`<assign><copy><from variable="n"><v:filter/></from>` + copied:                            "assign",
		`<assign><copy><from><literal><v:a v:b="c"/></literal></from>` + copied:                   "",
		`<switch><case condition="1"><empty v:a="b"/></case></switch>`:                            "empty",
		`<empty xml:lang="en" x:invokeAsDetail="no"><x:annotation/><documentation/></empty>`:      "",
		`<empty><r:failureHandling xmlns:r="http://ode.apache.org/activityRecovery"/></empty>`:    "",
		`<flow suppressJoinFailure="true"><links/><links><link name="l"/></links><empty/></flow>`: "",
		`<partners><partner name="a"/></partners><empty/><import importType="urn:a"/>`:            "",
		`<scope><catchAll><empty/></catchAll><empty/></scope>`:                                    "",

		`<flow supressJoinFailure="yes"><empty/></flow>`:                                       "refused",
		`<flow suppressJoinFailure="ja"><empty/></flow>`:                                       "refused",
		`<sequense><empty/></sequense>`:                                                        "refused",
		`<sequence><empty/><catchAll><exit/></catchAll></sequence>`:                            "refused",
		`<empty><exit/></empty>`:                                                               "refused",
		`<while><condition>1</condition><condition>0</condition><empty/></while>`:              "refused",
		`<if><condition>1</condition><empty/><else><empty/></else><else><exit/></else></if>`:   "refused",
		`<receive><correlations><correlation set="s" initiate="in"/></correlations></receive>`: "refused",
	} {
		p := parse(t, bpel.Namespace20, content)
		var got []string
		for _, u := range p.Unknowns {
			got = append(got, u.Owner.Tag)
		}
		if slices.ContainsFunc(p.Slips, func(s bpel.Slip) bool { return s.Fatal }) {
			got = []string{"refused"}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %q", content, got, want)
		}
	}
}
