package xslt

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// picture matches the patterns of format-number() that have plain text around the
// digits: the text before, the optional and required whole digits, those of the
// fraction, and the text after.
var picture = regexp.MustCompile(`^([^#0-9.,;'%‰¤E-]*)([#,]*)([0,]*)(?:\.(0*)(#*))?(%?[^#0-9.,;'%‰¤E-]*)$`)

// formatNumber is format-number() with the default decimal format (section 12.3).
// It refuses what the versions of Java's DecimalFormat, which defines it, disagree on.
func formatNumber(args []xpath.Value) (xpath.Value, error) {
	n, pattern := args[0].Number(), args[1].String()
	m := picture.FindStringSubmatch(pattern)
	if m == nil || len(pattern) > 100 || m[2]+m[3] == "" || strings.HasSuffix(m[2]+m[3], ",") || strings.Contains(pattern, ".") && m[4]+m[5] == "" {
		return nil, dataerr.Unsupportedf("the pattern %.60q of format-number()", pattern)
	}
	if math.IsNaN(n) {
		return xpath.String("NaN"), nil
	}
	if strings.HasPrefix(m[6], "%") {
		n *= 100
	}
	places, required := len(m[4]+m[5]), strings.Count(m[3], "0")
	digits := strconv.FormatFloat(math.Abs(n), 'f', places, 64)
	whole, fraction, _ := strings.Cut(digits, ".")
	fraction = fraction[:max(len(m[4]), len(strings.TrimRight(fraction, "0")))]
	if math.Abs(n) >= 1e15 || places > 15-len(whole) || isTie(n, places) || whole == "0" && (required == 0 && fraction != "" || math.Signbit(n) && strings.Trim(fraction, "0") == "") {
		return nil, dataerr.Unsupportedf("format-number(%v, %q), on which processors differ", xpath.Number(n), pattern)
	}
	whole = strings.Repeat("0", max(required-len(whole), 0)) + whole
	if comma := strings.LastIndexByte(m[2]+m[3], ','); comma >= 0 {
		size := len(m[2]+m[3]) - comma - 1
		for at := len(whole) - size; at > 0; at -= size {
			whole = whole[:at] + "," + whole[at:]
		}
	}
	text := m[1] + strings.TrimSuffix(whole+"."+fraction, ".") + m[6]
	if n < 0 {
		text = "-" + text
	}
	return xpath.String(text), nil
}

// isTie reports whether n, as XPath prints it, lies halfway between two roundings.
func isTie(n float64, places int) bool {
	exact, _ := new(big.Rat).SetString(xpath.Number(n).String())
	digits, _ := exact.FloatPrec()
	return digits == places+1 && strings.HasSuffix(exact.FloatString(digits), "5")
}

// numeral matches the formats of xsl:number that are decimal, with punctuation around them.
var numeral = regexp.MustCompile(`^([^\pL\pN{}]*)(0*1)([^\pL\pN{}]*)$`)

// number compiles xsl:number for a value, or for the position of the current
// element among the siblings of its name (section 7.7).
func (c *compiler) number(e *etree.Element) instruction {
	format := numeral.FindStringSubmatch(attribute(e, "format", "1"))
	if format == nil {
		c.unsupported(e, "the format %q of xsl:number", xmltree.Attr(e, "format"))
		return nil
	}
	value := c.expression(e, cmp.Or(xmltree.Attr(e, "value"),
		"1 + count(preceding-sibling::*[local-name() = local-name(current()) and namespace-uri() = namespace-uri(current())])"))
	return func(f frame) error {
		v, err := value.eval(f)
		if err != nil {
			return err
		}
		n := math.Floor(v.Number() + 0.5)
		if !(n >= 1 && n < 1e15) || !has(e, "value") && f.node.Kind != xpath.ElementNode {
			return dataerr.Unsupportedf("xsl:number for what is neither an element nor a positive number")
		}
		return f.text(fmt.Sprintf("%s%0*d%s", format[1], len(format[2]), int64(n), format[3]))
	}
}
