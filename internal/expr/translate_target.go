package expr

import (
	"regexp"
	"slices"
	"strings"
)

// A Target is a language in which a real engine takes expressions.
type Target string

// The targets. An expression in ToJUEL lacks the ${...} around it. JUEL and
// Groovy are as in Camunda and Flowable, where "execution" holds the variables.
const (
	ToJUEL       Target = "juel"
	ToGroovy     Target = "groovy"
	ToJavaScript Target = "javascript"
)

// Quote returns s as a string literal.
func (to Target) Quote(s string) string {
	escapes := []string{`\`, `\\`, `'`, `\'`}
	if to != ToJUEL { // which has no other escapes, and needs none
		escapes = append(escapes, "\n", `\n`, "\r", `\r`)
	}
	return "'" + strings.NewReplacer(escapes...).Replace(s) + "'"
}

// choose returns the one of two spellings that is for this target.
func (to Target) choose(java, javaScript string) string {
	if to == ToJavaScript {
		return javaScript
	}
	return java
}

const (
	// engineNames stand for an engine's own objects where no variable hides them, and some even then.
	engineNames = `execution task externalTask caseExecution authenticatedUserId currentTenantId variableContainer environment processEngine
		processEngineConfiguration runtimeService repositoryService taskService historyService managementService identityService formService `
	keywords = `true false null instanceof `
	// scriptKeywords are those that Groovy and JavaScript share.
	scriptKeywords = keywords + `break case catch class const continue default do else enum extends finally for if implements import in
		interface new package private protected public return static super switch this throw try var void while yield `
)

// reserved lists the names that are keywords, or have a value although no variable is set.
var reserved = map[Target][]string{
	ToJUEL: strings.Fields(engineNames + keywords + `and or not eq ne lt gt le ge div mod empty`),
	ToGroovy: strings.Fields(engineNames + scriptKeywords + `abstract as assert boolean byte char def double final float goto int long native
		permits record sealed short strictfp synchronized threadsafe throws trait transient volatile binding context it metaClass out properties`),
	ToJavaScript: strings.Fields(scriptKeywords + `arguments await debugger delete export function let typeof with console constructor decodeURI
		decodeURIComponent encodeURI encodeURIComponent escape eval globalThis hasOwnProperty isFinite isNaN isPrototypeOf parseFloat parseInt
		propertyIsEnumerable toLocaleString toString undefined unescape valueOf`),
}

var identifier = regexp.MustCompile(`^\pL[\pL\p{Nd}_]*$`)

// isVariable reports whether a name means a variable and nothing else. In
// scripts, one with a capital may be a class.
func (to Target) isVariable(name string) bool {
	return identifier.MatchString(name) && !slices.Contains(reserved[to], name) && (to == ToJUEL || name[0] < 'A' || name[0] > 'Z')
}

// A method is how the targets write a function.
type method struct {
	// receiver and argument are the kinds on which the targets agree with the source.
	receiver, argument, result kinds
	java, javaScript           string
}

// methodFor returns how to call a function whose first argument has the given kinds.
func methodFor(name string, first kinds) (method, bool) {
	if first&listKind != 0 {
		switch name {
		case ".size", "count":
			return method{listKind, 0, integerKind, "%s.size()", "%s.length"}, true
		case ".isEmpty":
			return method{listKind, 0, booleanKind, "%s.isEmpty()", "(%s.length === 0)"}, true
		case ".contains", "list contains":
			return method{listKind, textKinds, booleanKind, "%s.contains(%s)", "%s.includes(%s)"}, true
		}
	}
	switch name {
	case ".contains", "contains":
		return method{textKinds, textKinds, booleanKind, "%s.contains(%s)", "%s.includes(%s)"}, true
	case ".startsWith", "starts with":
		return method{textKinds, textKinds, booleanKind, "%s.startsWith(%s)", "%s.startsWith(%s)"}, true
	case ".endsWith", "ends with":
		return method{textKinds, textKinds, booleanKind, "%s.endsWith(%s)", "%s.endsWith(%s)"}, true
	case ".equals":
		return method{textKinds, textKinds, booleanKind, "%s.equals(%s)", "(%s === %s)"}, true
	case ".equalsIgnoreCase":
		return method{asciiKind, asciiKind, booleanKind, "%s.equalsIgnoreCase(%s)", "(%s.toLowerCase() === %s.toLowerCase())"}, true
	case ".toUpperCase", "upper case":
		return method{asciiKind, 0, asciiKind, "%s.toUpperCase()", "%s.toUpperCase()"}, true
	case ".toLowerCase", "lower case":
		return method{asciiKind, 0, asciiKind, "%s.toLowerCase()", "%s.toLowerCase()"}, true
	case ".trim":
		return method{textKinds, 0, first & textKinds, "%s.trim()", `%s.replace(/^[\0- ]+|[\0- ]+$/g, '')`}, true
	case ".isEmpty":
		return method{textKinds, 0, booleanKind, "%s.isEmpty()", "(%s.length === 0)"}, true
	case ".length":
		return method{textKinds, 0, integerKind, "%s.length()", "%s.length"}, true
	case "string length": // in code points
		return method{textKinds, 0, integerKind, "%[1]s.codePointCount(0, %[1]s.length())", "[...%s].length"}, true
	}
	return method{}, false
}
