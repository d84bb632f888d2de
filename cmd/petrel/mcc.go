package main

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/check/mcc"
	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/translate"
)

func (a *app) mccCommand() *cobra.Command {
	var (
		options mcc.Options
		timeout time.Duration
	)
	cmd := &cobra.Command{
		Use:   "mcc DIR EXAMINATION",
		Short: "Answer an examination of the Model Checking Contest",
		Long: `Answer an examination of the Model Checking Contest on DIR/model.pnml, with the
formulas in DIR/EXAMINATION.xml. Each answer is printed as soon as it is known.
The exit status is 0 if all were found, true or false, and 3 if not.

Examinations:
  ` + strings.Join(mcc.Examinations(), "\n  "),
		Example: `  petrel mcc Kanban-PT-00005 StateSpace
  petrel mcc Kanban-PT-00200 LTLFireability --timeout 60s`,
		Args: needs(2, 2, "a directory and an examination"),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return mcc.Examinations(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, dir, examination := cmd.Context(), args[0], args[1]
			switch {
			case !slices.Contains(mcc.Examinations(), examination):
				return usagef("unknown examination %q: the examinations are %s", examination, strings.Join(mcc.Examinations(), ", "))
			case timeout < 0:
				return usagef("--timeout must not be negative")
			case timeout > 0:
				// The margin is for winding down, so that the command ends in time.
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout-min(timeout/50, 5*time.Second))
				defer cancel()
			}
			path := filepath.Join(dir, "model.pnml")
			model, err := translate.Read(ctx, path, translate.Options{FS: &a.disk, MaxMemory: options.Limits.Memory})
			if a.gaveUp(path, err) {
				return nil
			} else if err != nil {
				return err
			}
			options.Threads, options.FS = cmp.Or(options.Threads, runtime.GOMAXPROCS(0)), &a.disk
			unanswered, err := mcc.Examine(ctx, a.stdout, model, dir, examination, options)
			for _, u := range unanswered {
				terminal(a.stderr).Line(0, "%s is unanswered: %s", u.Name, u.Reason)
				a.status = report.Undecided
			}
			return err
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "end within this time, such as 60s")
	addCount(cmd, &options.Threads, "threads", 0, "work on this many cores (default all)")
	addLimitFlags(cmd, &options.Limits.States, &options.Limits.Memory)
	return cmd
}
