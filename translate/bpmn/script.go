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
	local     = regexp.MustCompile(`^(?:var|let|const|def|int|Integer)\s+([\pL_][\pL\pN_]*)\s*=\s*(?:\((?:int|Integer)\))?([^=].*?)(?:\s+as\s+(?:int|Integer))?$`)
	// A word is a string, or a name with the dot before it.
	word     = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\.?\s*[\pL_][\pL\pN_]*`)
	changing = regexp.MustCompile(`(?m)(?:^|[;{})]|\belse\b)\s*([\pL_][\pL\pN_]*)\s*(?:\+\+|--|[-+*/]?=[^=])`)
	printing = regexp.MustCompile(`^(?://|(?:System\.out\.|console\.)?(?:print|println|log)\b[^{}]*$)`)
)

// Assignments returns those of a script, or of a JUEL expression, in order.
func Assignments(code string, at petri.Position) []Assignment {
	wrap := func(text string) string { return text }
	if code = strings.TrimSpace(code); expr.Detect(code, "java") == expr.JUEL {
		code, wrap = strings.TrimSuffix(code[2:], "}"), func(text string) string { return "${" + text + "}" }
	}
	var all []Assignment
	simple := true
	// locals has the script's own variables, as expressions over those of the process. One
	// is empty once these have changed.
	locals := map[string]string{}
	expand := func(source string) *Expression {
		text := word.ReplaceAllStringFunc(strings.TrimSpace(source), func(w string) string {
			if value, own := locals[strings.TrimSpace(w)]; own && simple {
				return "(" + value + ")"
			}
			return w
		})
		e := &Expression{Text: wrap(text), Language: "java", Position: at}
		_, err := e.Parse()
		simple = simple && err == nil
		return e
	}
	set := func(variable, source string) {
		all = append(all, Assignment{variable, expand(source)})
		for name, value := range locals {
			if slices.ContainsFunc(word.FindAllString(value, -1), func(w string) bool { return strings.Trim(w, `"' `) == variable }) {
				locals[name] = ""
			}
		}
	}
	add := func(variable, source string) {
		if _, own := locals[variable]; own {
			locals[variable] = expand(source).Text
		} else {
			set(variable, source)
		}
	}
	for _, s := range statement.FindAllString(code, -1) {
		s = strings.TrimSpace(s)
		switch call, changed, declared := setter.FindStringSubmatch(s), update.FindStringSubmatch(s), local.FindStringSubmatch(s); {
		case call != nil:
			set(call[1], call[2])
		case declared != nil:
			locals[declared[1]] = expand(declared[2]).Text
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
	if simple && (len(locals) == 0 || len(all) > 0) {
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
