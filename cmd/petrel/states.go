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
	}
	batch := a.newBatch(cmd, "file")
	addTranslationFlags(cmd, &translation)
	addSearchFlags(cmd, &search)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		translation.FS = &a.disk
		unknown := func(path, reason string) report.Result { return &report.States{File: path, Reason: reason} }
		return batch.run(cmd.Context(), fileJobsOr(findModels(args), func(ctx context.Context, path string, s share) (report.Result, error) {
			model, err := s.translate(ctx, path, translation)
			if err != nil {
				return nil, err
			}
			count, err := check.States(ctx, model, s.limit(search))
			if err != nil {
				return nil, err
			}
			return report.NewStates(path, model.Net, count), nil
		}, unknown))
	}
	return cmd
}
