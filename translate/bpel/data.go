package bpel

import (
	"encoding/xml"
	"sync"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/petri"
)

// A Language is a language of expressions and queries.
type Language int

// The languages, each of which goes by several URIs.
const (
	XPath1 Language = iota
	XPath2
	// OtherLanguage is XQuery, Java or anything else.
	OtherLanguage
)

// A Use is what an expression is for.
type Use int

// The uses of an expression.
const (
	UseCondition Use = iota
	UseJoinCondition
	UseDuration
	UseDeadline
	UseUnsigned
	UseFrom
	UseTo
	UseQuery
)

// An Expression is the unparsed text of an expression or query. A required one
// that the source lacks is present, with no text and marked Opaque.
type Expression struct {
	Text     string
	Use      Use
	Language Language
	// LanguageURI is as written here or on the process, or empty.
	LanguageURI string
	// Opaque marks an expression that the source does not give.
	Opaque   bool
	Position petri.Position
	// XML has the text as its content or in an attribute. The prefixes in scope
	// there are the expression's.
	XML *etree.Element
	// Activity is the activity, or for handlers and initialisers the scope, that
	// evaluates the expression.
	Activity Activity

	visible *names[Variable]
	parsed  sync.Once
	syntax  *xpath.Expr
	err     error
}

// Variable returns the variable that name refers to in e, or nil.
func (e *Expression) Variable(name string) *Variable { return e.visible.lookup(name) }

// A Copy is one operation of an assign.
type Copy struct {
	Node
	// From and To are never nil. For a vendor's operation they are what could be
	// made of its from and to, or else opaque.
	From, To                                  *Spec
	KeepSrcElementName, IgnoreMissingFromData bool
	// Vendor is the name of a vendor's operation, such as append, or zero for a copy.
	Vendor xml.Name
}

// A Form is a variant of from-spec or to-spec.
type Form int

// The forms, with the fields of [Spec] that they use.
const (
	FormOpaque      Form = iota // none: the value is not given
	FormVariable                // Variable, and optionally Part and Query
	FormProperty                // Variable, Property
	FormPartnerLink             // PartnerLink, and in a from-spec MyRole
	FormExpression              // Expression
	FormLiteral                 // Literal
	FormEmpty                   // none: an empty from or to element
)

// A Spec is the from-spec or to-spec of a copy.
type Spec struct {
	Node
	Form        Form
	Variable    *Variable
	Part        string
	Query       *Expression
	Property    xml.Name
	PartnerLink *PartnerLink
	// MyRole selects the process's own endpoint rather than the partner's.
	MyRole     bool
	Expression *Expression
	// Literal is the element whose content is the value: literal, or in 1.1 from.
	Literal *etree.Element
}

// Parse returns the syntax of e, which may be nil. For what is not XPath it
// returns neither a tree nor an error.
func (e *Expression) Parse() (*xpath.Expr, error) {
	if e == nil || e.Opaque || e.Language == OtherLanguage {
		return nil, nil
	}
	e.parsed.Do(func() { e.syntax, e.err = e.Language.Parse(e.Text) })
	return e.syntax, e.err
}

// Parse reads text in l, which is a version of XPath.
func (l Language) Parse(text string) (*xpath.Expr, error) {
	if l == XPath2 {
		return xpath.ParseVersion2(text)
	}
	return xpath.Parse(text)
}
