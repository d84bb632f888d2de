package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/translate"
)

func (a *app) statesCommand() *cobra.Command {
	var (
		translation translate.Options
		search      check.Options
	)
	cmd := &cobra.Command{
		Use:   "states INPUT...",
		Short: "Count the states, edges and terminal states of processes and nets",
		Long: `Count the states, edges and terminal states of processes and nets. The terminal
states of a process are grouped by how it ended.

The count is of the full reachability graph, unless --reduce names reductions.`,
		Example: `  petrel states order.bpel
  petrel states kanban.pnml --reduce stubborn --max-memory 2GB`,
		Args: needs(1, 0, "at least one file or directory"),
		// Preparing the heap, as the other commands do, would gain no time and cost memory.
		PersistentPreRun: func(*cobra.Command, []string) {},
	}
	batch := a.newBatch(cmd, "file")
	addTranslationFlags(cmd, &translation)
	addSearchFlags(cmd, &search)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return batch.run(cmd.Context(), fileJobs(findModels(args), func(ctx context.Context, path string, s share) (report.Result, error) {
			model, err := translate.File(path, translation)
			if err != nil {
				return nil, err
			}
			count, err := check.States(ctx, model, s.limit(search))
			if err != nil {
				return nil, err
			}
			return report.NewStates(path, model.Net, count), nil
		}))
	}
	return cmd
}
