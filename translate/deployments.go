package translate

import (
	"context"
	"io/fs"
	"slices"

	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/deployment"
)

// FindTogether returns one input for the processes and descriptors at paths and below them.
func FindTogether(paths []string) Input {
	found := find(paths, true, []petri.Language{petri.BPEL, petri.BPMN})
	if i := slices.IndexFunc(found, func(in Input) bool { return in.Err != nil }); i >= 0 {
		return found[i]
	}
	together := Input{Path: found[0].Path, Together: true}
	for _, in := range found[1:] {
		together.With = append(together.With, in.Path)
	}
	return together
}

// FindDeployments is [Find] with an input for each deployment below a directory too. Descriptors
// that are wired to each other are one deployment. It sets [Input.Partners].
// At a limit of ctx or of the options, each descriptor stands alone.
func FindDeployments(ctx context.Context, paths []string, options Options, languages ...petri.Language) []Input {
	inputs := find(paths, true, languages)
	if len(inputs) < 2 {
		return inputs
	}
	files := map[petri.Language][]string{}
	for _, in := range inputs {
		if in.Err == nil {
			language := Guess(in.Path)
			files[language] = append(files[language], in.Path)
		}
	}
	survey, _ := input.Within(options.budget(ctx), options.FS, func(fsys fs.FS) (survey deployment.Survey, _ error) {
		if len(files[petri.BPEL]) > 1 {
			survey = deployment.Explore(fsys, files[petri.BPEL], bpel.Options{ImportPaths: options.ImportPaths})
		}
		if len(files[petri.BPMN]) > 1 {
			survey.Unwired = append(survey.Unwired, bpmn.Exchanges(fsys, files[petri.BPMN])...)
		}
		return survey, nil
	})
	// A descriptor that the user names is checked as named.
	found := func(path string) bool { return !slices.Contains(paths, path) }
	joined := slices.DeleteFunc(slices.Clone(survey.Wired), func(pair [2]string) bool { return !found(pair[0]) || !found(pair[1]) })
	deployments, partners := connected(inputs, joined), connected(inputs, slices.Concat(survey.Wired, survey.Unwired))
	var all []Input
	for _, in := range inputs {
		group := deployments[in.Path]
		if group[0] != in.Path || found(in.Path) && slices.Contains(survey.Included, in.Path) {
			continue
		}
		if in.With = group[1:]; len(partners[in.Path]) > len(group) {
			in.Partners = partners[in.Path]
		}
		all = append(all, in)
	}
	return all
}

// connected returns, for each input, all that the pairs connect it with, in the order of the inputs.
func connected(inputs []Input, pairs [][2]string) map[string][]string {
	index, neighbours := map[string]int{}, make([][]int, len(inputs))
	for i, in := range inputs {
		index[in.Path] = i
	}
	for _, pair := range pairs {
		a, b := index[pair[0]], index[pair[1]]
		neighbours[a], neighbours[b] = append(neighbours[a], b), append(neighbours[b], a)
	}
	groups := map[string][]string{}
	for component := range scc.Components(len(inputs), func(i int) []int { return neighbours[i] }, func(i int) int { return i }) {
		var group []string
		for _, i := range slices.Sorted(slices.Values(component)) {
			group = append(group, inputs[i].Path)
		}
		for _, path := range group {
			if len(group) > len(groups[path]) { // a file may be given twice
				groups[path] = group
			}
		}
	}
	return groups
}
