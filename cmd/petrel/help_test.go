package main

import (
	"strings"
	"testing"
)

// The examples are parsed, so that they cannot outlive the flags they show.
func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := new(app).rootCommand()
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			words := strings.Fields(line)
			if len(words) == 0 || words[0] != "petrel" {
				continue
			}
			found, args, err := new(app).rootCommand().Find(words[1:])
			if err == nil {
				err = found.ParseFlags(withoutQuotedText(args))
			}
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
	}
}

// withoutQuotedText keeps only the first word of each text in single quotes.
func withoutQuotedText(words []string) []string {
	var kept []string
	quoted := false
	for _, word := range words {
		if !quoted {
			kept = append(kept, word)
		}
		quoted = quoted != (strings.Count(word, "'")%2 == 1)
	}
	return kept
}
