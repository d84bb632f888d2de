package main

import (
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/testenv"
)

// The examples are parsed, so that they cannot outlive the flags they show.
func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := new(app).rootCommand()
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		checkCommandLines(t, cmd.CommandPath(), cmd.Example)
	}
}

func TestCommandsInTheManualParse(t *testing.T) {
	for path, page := range testenv.Manual(t) {
		blocks := strings.Split(page, "```")
		for i := 1; i < len(blocks); i += 2 {
			checkCommandLines(t, path, blocks[i])
		}
	}
}

// checkCommandLines parses the flags of each line that runs petrel.
func checkCommandLines(t *testing.T, where, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		command, _, _ := strings.Cut(strings.TrimLeft(line, "$ "), " | ")
		command, _, _ = strings.Cut(command, " # ")
		words := strings.Fields(command)
		if len(words) == 0 || words[0] != "petrel" {
			continue
		}
		found, args, err := new(app).rootCommand().Find(words[1:])
		if err == nil {
			err = found.ParseFlags(withoutQuotedText(args))
		}
		if err != nil {
			t.Errorf("%s: %s: %v", where, strings.TrimSpace(line), err)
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
