package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/translate"
)

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// needs checks the number of arguments. A most of 0 means any number.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most > 0 && len(args) > most {
			return usagef("%s takes %s", cmd.Name(), what)
		}
		return nil
	}
}

// A parsedValue is a flag that is read by a function.
type parsedValue struct {
	text, kind string
	parse      func(string) error
}

var _ pflag.Value = (*parsedValue)(nil)

func (v *parsedValue) String() string { return v.text }
func (v *parsedValue) Type() string   { return v.kind }

func (v *parsedValue) Set(text string) error {
	v.text = text
	return v.parse(text)
}

// addChoice adds a flag that takes one of the choices. Its default is *target.
func addChoice[T ~string](cmd *cobra.Command, target *T, name, usage string, choices ...T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	cmd.Flags().Var(&parsedValue{string(*target), strings.Join(words, "|"), func(text string) error {
		if *target = T(strings.ToLower(text)); !slices.Contains(choices, *target) {
			return fmt.Errorf("choose from %s", strings.Join(words, ", "))
		}
		return nil
	}}, name, usage)
	complete(cmd, name, words...)
}

// complete makes the shell offer words for a flag.
func complete(cmd *cobra.Command, flag string, words ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

// addCount adds a flag that takes a whole number, at least the given one.
func addCount[N int | int64](cmd *cobra.Command, target *N, name string, least N, usage string) {
	cmd.Flags().Var(&parsedValue{strconv.Itoa(int(*target)), "N", func(text string) error {
		n, err := strconv.Atoi(text)
		if *target = N(n); err != nil || *target < least {
			return fmt.Errorf("expected a whole number of at least %d", least)
		}
		return nil
	}}, name, usage)
}

func addImportFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, "import-path", "I", nil, "also look in `DIR` for imports and called processes (repeatable)")
}

func addTranslationFlags(cmd *cobra.Command, options *translate.Options) {
	options.Faults, options.Data, options.Instances = translate.DeclaredFaults, translate.TrackData, 2
	addChoice(cmd, &options.Data, "data", "follow the values that conditions test, or let every decision go either way", translate.TrackData, translate.IgnoreData)
	addChoice(cmd, &options.Faults, "faults", "which faults BPEL activities may raise", translate.NoFaults, translate.DeclaredFaults, translate.AllFaults)
	addCount(cmd, &options.Instances, "instances", 1, "bound on handler instances, parallel branches and compensation records")
	cmd.Flags().BoolVar(&options.NoPrune, "no-prune", false, "keep the parts of patterns that the process cannot use")
	cmd.Flags().StringSliceVar(&options.Without, "without", nil, "drop the assumptions with these `NAMES`, so that both behaviours are checked")
	addImportFlag(cmd, &options.ImportPaths)
}

func addLimitFlags(cmd *cobra.Command, states, memory *int64) {
	addCount(cmd, states, "max-states", 0, "give up after storing this many states (default no limit)")
	addMemoryFlag(cmd, memory)
}

func addMemoryFlag(cmd *cobra.Command, memory *int64) {
	cmd.Flags().Var(&parsedValue{"", "SIZE", func(text string) (err error) {
		*memory, err = parseSize(text)
		return err
	}}, "max-memory", "give up at this much memory, such as 4GB (default most of the machine's)")
}

func parseSize(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size > math.MaxInt64 {
		return 0, errors.New("expected a size such as 512MB or 4GiB")
	}
	return int64(size), nil
}

// addSearchFlags adds the flags of check.Options, but for --threads, which
// belongs to the batch.
func addSearchFlags(cmd *cobra.Command, options *check.Options) {
	addLimitFlags(cmd, &options.MaxStates, &options.MaxMemory)
	cmd.Flags().Var(&parsedValue{"auto", "LIST", func(text string) (err error) {
		options.Reduce, err = parseReductions(text)
		return err
	}}, "reduce", "auto, none, or a list of stubborn, sweep, symmetry, structural")
	complete(cmd, "reduce", "auto", "none", "stubborn", "sweep", "symmetry", "structural")
}

func parseReductions(text string) (check.Reductions, error) {
	switch text {
	case "auto":
		return check.Auto, nil
	case "none":
		return check.NoReduction, nil
	}
	named := map[string]check.Reductions{"stubborn": check.Stubborn, "sweep": check.Sweep, "symmetry": check.Symmetry, "structural": check.Structural}
	var set check.Reductions
	for name := range strings.SplitSeq(text, ",") {
		reduction, ok := named[strings.TrimSpace(name)]
		if !ok {
			return 0, errors.New("expected auto, none, or a list of stubborn, sweep, symmetry and structural")
		}
		set |= reduction
	}
	return set, nil
}
