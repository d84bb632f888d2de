package lint

import (
	"fmt"
	"strconv"
	"strings"
)

// Find returns the rule that a user means by name: its id in any case or, for
// the standard's rules, its number with or without the prefix and zeros.
func Find(rules []Info, name string) (Info, bool) {
	name = strings.TrimSpace(name)
	if n, err := strconv.Atoi(strings.TrimPrefix(strings.ToUpper(name), "SA")); err == nil {
		name = fmt.Sprintf("SA%05d", n)
	}
	for _, rule := range rules {
		if strings.EqualFold(rule.ID, name) {
			return rule, true
		}
	}
	return Info{}, false
}

// Explanation describes the rule in full, as plain text.
func (i Info) Explanation() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s)\n\n%s\n", i.ID, i.Severity, i.Meaning)
	for _, field := range [][2]string{{"Checked", i.Checked}, {"Tags", strings.Join(i.Tags, ", ")}} {
		if field[1] != "" {
			fmt.Fprintf(&text, "%s: %s\n", field[0], field[1])
		}
	}
	for _, sample := range [][2]string{{"Breaks the rule", i.Example}, {"Mended", i.Mended}} {
		if sample[1] != "" {
			fmt.Fprintf(&text, "\n%s:\n\n    %s\n", sample[0], strings.ReplaceAll(sample[1], "\n", "\n    "))
		}
	}
	return text.String()
}

// Markdown returns a table of the rules, without their tags and examples.
func Markdown(rules []Info) string {
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "\n", " ").Replace
	var table strings.Builder
	table.WriteString("|Rule|Severity|A valid process, and the extent of the check|\n|---|---|---|\n")
	for _, r := range rules {
		fmt.Fprintf(&table, "|`%s`|%s|%s|\n", r.ID, r.Severity, cell(strings.TrimSpace(r.Meaning+" "+r.Checked)))
	}
	return table.String()
}
