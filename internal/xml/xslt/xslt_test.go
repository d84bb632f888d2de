package xslt

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

const source = `<r xmlns:p="urn:p" p:z="1"> <i k="b" n="10">x<b>y</b></i> <i k="a" n="9"/><!--c--><i k="b" n="2"> </i><p:j xml:space="preserve"> <d xmlns="urn:d"><e xmlns=""/></d></p:j></r>`

func sheet(body string) string {
	return `<x:stylesheet version="1.0" xmlns:x="` + Namespace + `" xmlns:q="urn:p">` + "\n" + body + `</x:stylesheet>`
}

func atRoot(body string) string { return `<x:template match="/"><o>` + body + `</o></x:template>` }

const identity = `<x:template match="@*|node()"><x:copy><x:apply-templates select="@*|node()"/></x:copy></x:template>`

var stylesheets = []string{
	identity,
	identity + `<x:strip-space elements="*"/><x:preserve-space elements="i"/>`,
	identity + `<x:template match="i[2]"/><x:template match="r//b|@n">B</x:template><x:template match="@n" priority="1"/><x:template match="q:*"><J/></x:template>`,
	identity + `<x:template match="/r/i[@k='b']/text()">T</x:template><x:template match="i[last()]">L</x:template><x:template match="comment()"/>`,
	atRoot(`<x:apply-templates/>`),
	atRoot(`<x:for-each select="//i"><x:sort select="@k" order="descending"/><x:sort select="@n" data-type="number"/><v p="{position()}/{last()} {{{'}'}}}" n="{@n}"/></x:for-each>`),
	atRoot(`<x:for-each select="//i"><x:choose><x:when test="@n > 9">big</x:when><x:otherwise><x:value-of select="count(//i[@k = current()/@k])"/></x:otherwise></x:choose><x:text> </x:text></x:for-each>`),
	atRoot(`<x:element name="q:{name(*)}"><x:attribute name="a" namespace="urn:n">1</x:attribute><x:attribute name="q:b">2</x:attribute><x:element name="e" namespace="urn:e"><x:copy-of select="//q:j"/></x:element></x:element><x:comment>c</x:comment>`),
	`<x:param name="p" select="0"/><x:variable name="f"><t><x:value-of select="$p + 1"/></t></x:variable>` + atRoot(`<x:copy-of select="$f"/><x:if test="$f = 6">six</x:if>`),
	atRoot(`<x:call-template name="down"/>`) + `<x:template name="down"><x:param name="n" select="3"/><x:value-of select="$n"/><x:if test="$n"><x:call-template name="down"><x:with-param name="n" select="$n - 1"/></x:call-template></x:if></x:template>`,
	atRoot(`<x:apply-templates select="//i" mode="m"><x:with-param name="a">A</x:with-param></x:apply-templates>`) + `<x:template match="i" mode="m"><x:param name="a"/><x:value-of select="concat($a, @k)"/></x:template><x:template match="i">no</x:template>`,
	atRoot(`<x:for-each select="//i|//b"><x:number/>:<x:number value="position() * 1.5" format="(001) "/></x:for-each>`),
	atRoot(formatted("0", "#", "0.00", "#,##0.0#", "000,000", "$0.### each", "0.0%")),
	`<x:key name="k" match="i" use="@k"/>` + atRoot(`<x:for-each select="//i[generate-id() = generate-id(key('k', @k))]"><g s="{sum(key('k', @k)/@n)}"/></x:for-each>`),
}

func formatted(patterns ...string) (body string) {
	for _, pattern := range patterns {
		for _, n := range []string{"0", "1", "-7.126", "12.996", "1234567.891", "999.9999", "number('x')"} {
			body += `<v><x:value-of select="format-number(` + n + `, '` + pattern + `')"/></v>`
		}
	}
	return body
}

func transform(text string) (Result, error) {
	doc, err := xmltree.Parse("s.xsl", []byte(text))
	if err != nil {
		return Result{}, err
	}
	s, err := Compile(doc)
	if err != nil {
		return Result{}, err
	}
	input, _ := xmltree.Parse("in.xml", []byte(source))
	return s.Transform(input.Root, map[xml.Name]xpath.Value{{Local: "p"}: xpath.Number(5)})
}

// canonical disregards prefixes and the order of attributes.
func canonical(n xpath.Node) string {
	if n.Kind != xpath.ElementNode {
		return fmt.Sprintf("%d%v%q", n.Kind, n.Name(), n.String())
	}
	var parts []string
	for _, axis := range []xpath.Axis{xpath.Attribute, xpath.Child} {
		slices.Sort(parts)
		for part := range n.Along(axis) {
			parts = append(parts, canonical(part))
		}
	}
	return fmt.Sprint(n.Name(), parts)
}

func TestAgainstXsltproc(t *testing.T) {
	xsltproc, path := testenv.Program(t, "xsltproc"), filepath.Join(t.TempDir(), "s.xsl")
	for _, body := range stylesheets {
		if err := os.WriteFile(path, []byte(sheet(body)), 0o600); err != nil {
			t.Fatal(err)
		}
		command := exec.Command(xsltproc, "--nonet", "--param", "p", "5", path, "-")
		command.Stdin = strings.NewReader(source)
		output, runErr := command.Output()
		reference, parseErr := xmltree.Parse("out.xml", output)
		result, err := transform(sheet(body))
		if runErr != nil || parseErr != nil || err != nil {
			t.Fatal(body, runErr, parseErr, err)
		}
		// xsltproc strips white space in spite of xml:space, against section 3.4.
		if strings.Contains(body, "strip-space") {
			j := xmltree.Child(result.Element, "urn:p", "j")
			if j.Text() != " " {
				t.Error("xml:space is not honoured")
			}
			j.SetText(xmltree.Child(reference.Root, "urn:p", "j").Text())
		}
		if got, want := canonical(xpath.NodeOf(result.Element)), canonical(xpath.NodeOf(reference.Root)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", body, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	const doubling = `<x:template match="/" name="t"><x:param name="v" select="1"/><x:call-template name="t"><x:with-param name="v"><x:copy-of select="$v"/><x:copy-of select="$v"/></x:with-param></x:call-template></x:template>`
	// grown runs a body with a megabyte in $v, and nested repeats one some 10^12 times.
	grown := func(body string) string {
		return `<x:template match="/" name="t"><x:param name="v" select="'1'"/><x:choose><x:when test="string-length($v) > 1000000">` + body +
			`</x:when><x:otherwise><x:call-template name="t"><x:with-param name="v" select="concat($v, $v)"/></x:call-template></x:otherwise></x:choose></x:template>`
	}
	nested := func(body string) string {
		return `<x:variable name="all" select="//node()"/>` + strings.Repeat(`<x:for-each select="$all">`, 10) + body + strings.Repeat(`</x:for-each>`, 10)
	}
	for _, c := range []struct {
		is         func(error) bool
		body, want string
	}{
		{dataerr.IsSyntax, atRoot(`<x:call-template name="gone"/>`), "gone"},
		{dataerr.IsSyntax, atRoot(`<x:value-of select="$gone"/>`), "$gone"},
		{dataerr.IsSyntax, atRoot(`<a b="{"/>`), "braces"},
		{dataerr.IsSyntax, `<x:template match=".."/>`, "not a pattern"},
		{dataerr.IsDynamic, atRoot(`<x:message terminate="yes">stop</x:message>`), "stop"},
		{dataerr.IsDynamic, `<x:variable name="v" select="$v"/>` + atRoot(`<x:copy-of select="$v"/>`), "itself"},
		{dataerr.IsUnsupported, `<x:include href="a"/>` + atRoot(`<x:call-template name="gone"/>`), "xsl:include"},
		{dataerr.IsUnsupported, atRoot(`<x:copy-of select="document('a')"/>`), "document()"},
		{dataerr.IsUnsupported, atRoot(`<x:text disable-output-escaping="yes"/>`), "disable-output-escaping"},
		{dataerr.IsUnsupported, atRoot(`<x:variable name="v"><a/></x:variable><x:copy-of select="$v/a"/>`), "fragment"},
		{dataerr.IsUnsupported, atRoot(`<x:apply-templates select="/"/>`), "nested templates"},
		{dataerr.IsUnsupported, doubling, "MiB"},
		{dataerr.IsUnsupported, grown(`<a b="` + strings.Repeat("{$v}", 10_000) + `"/>`), "MiB"},
		{dataerr.IsUnsupported, grown(nested(`<x:if test="contains($v, 'a')"/>`)), "steps"},
		{dataerr.IsUnsupported, grown(nested(`<x:if test="$v = 'a'"/>`)), "steps"},
		{dataerr.IsUnsupported, grown(nested("")), "steps"},
		{dataerr.IsUnsupported, atRoot(`<x:value-of select="format-number(0.125, '0.00')"/>`), "processors differ"},
		{dataerr.IsUnsupported, atRoot(`<x:value-of select="format-number(1, '0;(0)')"/>`), "the pattern"},
		{dataerr.IsUnsupported, atRoot(`<x:number format="i"/>`), "the format"},
		{dataerr.IsUnsupported, atRoot(`<x:document href="out.txt"/>`), "xsl:document"},
		{dataerr.IsUnsupported, atRoot(`<x:value-of select="1"><a/></x:value-of>`), "<a> in xsl:value-of"},
		{dataerr.IsUnsupported, atRoot(`<x:text><x:value-of select="1"/></x:text>`), "<x:value-of> in xsl:text"},
		{dataerr.IsUnsupported, atRoot(`<x:choose>a<x:when test="1"/></x:choose>`), "text in xsl:choose"},
		{dataerr.IsUnsupported, atRoot(`<x:message terminate="{1}"/>`), "terminate"},
		{dataerr.IsUnsupported, `<x:import href="a"/>`, "xsl:import"},
	} {
		if _, err := transform(sheet(c.body)); !c.is(err) || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), "s.xsl:2:") {
			t.Errorf("%.300s: got %v, want %q", c.body, err, c.want)
		}
	}
}

func TestTextOutput(t *testing.T) {
	if result, err := transform(sheet(`<x:output method="text"/>` + atRoot(`a<x:value-of select="1"/>`))); err != nil || result != (Result{Text: "a1"}) {
		t.Errorf("got %v, %v", result, err)
	}
}

func FuzzStylesheet(f *testing.F) {
	for _, body := range stylesheets {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		first, err := transform(sheet(body))
		if again, _ := transform(sheet(body)); err == nil && first.Text != again.Text {
			t.Errorf("gives %q, then %q", first.Text, again.Text)
		}
	})
}
