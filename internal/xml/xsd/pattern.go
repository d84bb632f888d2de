package xsd

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/petrel/petrel/internal/dataerr"
)

// classEscapes gives the content of a Go character class for each multi-character escape.
var classEscapes = map[byte]string{
	'd': `\p{Nd}`, 'D': `\P{Nd}`, 's': ` \t\n\r`, 'S': `\x00-\x08\x0b\x0c\x0e-\x1f!-\x{10ffff}`,
	'w': `\p{L}\p{M}\p{N}\p{S}`, 'W': `\p{P}\p{Z}\p{C}`, 'i': `:` + nameStart, 'c': `:` + nameRest,
}

// patternFacet compiles the patterns of one restriction, of which one must
// match, and returns a text that is likely to.
func patternFacet(patterns []string) (matches check, sample string, err error) {
	var translated []string
	for _, pattern := range patterns {
		text, err := translatePattern(pattern)
		if err != nil {
			return nil, "", err
		}
		tree, err := syntax.Parse(text, syntax.Perl)
		if err != nil {
			return nil, "", dataerr.Unsupportedf("the pattern %.80q (%v)", pattern, err)
		}
		translated, sample = append(translated, text), shortMatch(tree)
	}
	compiled, err := regexp.Compile(`^(?:` + strings.Join(translated, "|") + `)$`)
	if err != nil {
		return nil, "", dataerr.Unsupportedf("the pattern %.80q (%v)", patterns[0], err)
	}
	description := "the pattern " + strings.Join(patterns, "|")
	return func(v value) error { return violation(v, !compiled.MatchString(v.text), description) }, sample, nil
}

// translatePattern rewrites a regular expression of XML Schema in Go's syntax.
func translatePattern(pattern string) (string, error) {
	var out strings.Builder
	inClass := false
	refuse := func(what string) (string, error) {
		return "", dataerr.Unsupportedf("%s in the pattern %.80q", what, pattern)
	}
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern):
			i++
			switch class, isClass := classEscapes[pattern[i]]; {
			case isClass && inClass:
				out.WriteString(class)
			case isClass:
				out.WriteString("[" + class + "]")
			case strings.HasPrefix(pattern[i+1:], "{Is"):
				return refuse("a Unicode block")
			case strings.IndexByte(`nrt\|.?*+(){}-[]^pP`, pattern[i]) >= 0:
				out.WriteString(pattern[i-1 : i+1])
			default:
				return refuse("the escape " + pattern[i-1:i+1])
			}
		case c == '[' && inClass:
			return refuse("class subtraction")
		case !inClass && strings.HasPrefix(pattern[i:], "(?"):
			return refuse("(?")
		case !inClass && c == '.':
			out.WriteString(`[^\n\r]`)
		case !inClass && (c == '^' || c == '$'):
			out.WriteString(`\` + string(c))
		default:
			inClass = c == '[' || inClass && c != ']'
			out.WriteByte(c)
		}
	}
	return out.String(), nil
}

func shortMatch(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		for _, wanted := range "a1A" {
			for i := 0; i < len(re.Rune); i += 2 {
				if re.Rune[i] <= wanted && wanted <= re.Rune[i+1] {
					return string(wanted)
				}
			}
		}
		return string(re.Rune[:min(1, len(re.Rune))])
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return shortMatch(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(shortMatch(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		var all strings.Builder
		for _, part := range re.Sub {
			all.WriteString(shortMatch(part))
		}
		return all.String()
	}
	return ""
}
