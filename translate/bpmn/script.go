package bpmn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/petri"
)

// An Assignment is a statement of a script that sets a variable.
type Assignment struct {
	Variable string
	// Source is nil unless the script does nothing but assign and print.
	Source *Expression
}

var (
	setVariable = regexp.MustCompile(`\b(?:set|remove)(?:Transient)?Variable(?:Local)?\(\s*['"]([^'"]+)['"]`)
	// A statement ends at a semicolon or at the end of its line, outside strings.
	statement = regexp.MustCompile(`(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^;\n])+`)
	setter    = regexp.MustCompile(`^(?:execution|kcontext)\.setVariable\(\s*['"]([^'"]+)['"]\s*,(.*)\)$`)
	update    = regexp.MustCompile(`^([\pL_][\pL\pN_]*)\s*(?:(\+\+|--)|([+-]?)=([^=].*))$`)
	changing  = regexp.MustCompile(`(?m)(?:^|[;{})]|\belse\b)\s*([\pL_][\pL\pN_]*)\s*(?:\+\+|--|[-+*/]?=[^=])`)
	printing  = regexp.MustCompile(`^(?://|(?:System\.out\.|console\.)?(?:print|println|log)\b[^{}]*$)`)
)

// Assignments returns those of a script, or of a JUEL expression, in order.
func Assignments(code string, at petri.Position) []Assignment {
	wrap := func(text string) string { return text }
	if code = strings.TrimSpace(code); expr.Detect(code, "java") == expr.JUEL {
		code, wrap = strings.TrimSuffix(code[2:], "}"), func(text string) string { return "${" + text + "}" }
	}
	var all []Assignment
	simple := true
	add := func(variable, source string) {
		e := &Expression{Text: wrap(strings.TrimSpace(source)), Language: "java", Position: at}
		_, err := e.Parse()
		all, simple = append(all, Assignment{variable, e}), simple && err == nil
	}
	for _, s := range statement.FindAllString(code, -1) {
		s = strings.TrimSpace(s)
		switch set, changed := setter.FindStringSubmatch(s), update.FindStringSubmatch(s); {
		case set != nil:
			add(set[1], set[2])
		case changed != nil && changed[2] != "":
			add(changed[1], changed[1]+" "+changed[2][:1]+" 1")
		case changed != nil && changed[3] != "":
			add(changed[1], changed[1]+" "+changed[3]+" ("+changed[4]+")")
		case changed != nil:
			add(changed[1], changed[4])
		case s != "" && !printing.MatchString(s):
			simple = false
		}
	}
	if simple {
		return all
	}
	names := assignedBy(code)
	for _, match := range changing.FindAllStringSubmatch(code, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	all = nil
	for _, name := range slices.Compact(names) {
		all = append(all, Assignment{Variable: name})
	}
	return all
}

func assignedBy(code string) []string {
	var names []string
	for _, match := range setVariable.FindAllStringSubmatch(code, -1) {
		names = append(names, match[1])
	}
	return names
}
