package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
)

func (b *bench) speed() error {
	models, err := b.find("mcc/speed/*/model.pnml")
	if err != nil {
		return err
	}
	header("Net", "States", "LoLA", "verifypn", "Petrel, 1 thread", "Petrel, 2 threads", "LoLA's memory", "verifypn's memory", "Petrel's memory")
	var logSpeedups [2]float64
	compared := 0.0
	for _, model := range models {
		want, err := consensus(model, "StateSpace")
		if err != nil {
			return err
		}
		lola, err := b.lola(model, want["MAX_TOKEN_IN_PLACE"])
		if err != nil {
			return err
		}
		verifypn, err := b.peer(patience, 3, "verifypn", "-e", model)
		if err != nil {
			return err
		}
		var ours [2]measurement
		var r report
		for i := range ours {
			if ours[i], r, err = b.ask("states", model, "--threads", fmt.Sprint(i+1)); err != nil {
				return err
			}
			if fmt.Sprint(r.States) != want["STATES"] || fmt.Sprint(r.Edges) != want["TRANSITIONS"] {
				return fmt.Errorf("%s: %d states and %d edges are not the contest's counts", model, r.States, r.Edges)
			}
			logSpeedups[i] += math.Log(lola.wall.Seconds() / ours[i].wall.Seconds())
		}
		if lola.wall > 0 {
			compared++
		}
		row(filepath.Base(filepath.Dir(model)), humanize.Comma(r.States), lola.time(), verifypn.time(), ours[0].time(), ours[1].time(),
			lola.memory(), verifypn.memory(), measurement{peak: max(ours[0].peak, ours[1].peak)}.memory())
	}
	if compared > 0 {
		fmt.Printf("\nGeometric mean of LoLA's time over Petrel's: %.1f on one thread, %.1f on two.\n",
			math.Exp(logSpeedups[0]/compared), math.Exp(logSpeedups[1]/compared))
	}
	return nil
}

// lola is told the true bound, without which it stores 32 bits for each place.
func (b *bench) lola(model, bound string) (measurement, error) {
	export, err := measureOnce(patience, 0, b.binaries[0], "translate", model, "--to", "lola")
	if err != nil {
		return export, err
	}
	net, err := b.write("net.lola", strings.Replace(string(export.output), "PLACE\n", "PLACE SAFE "+bound+":\n", 1))
	if err != nil {
		return export, err
	}
	// Without --nolog, LoLA reports each run to its makers' server.
	return b.peer(patience, 0, "lola", "--nolog", "--check=full", "--stubborn=off", net)
}

// deadlock shows how few states stubborn sets need, alone and in the portfolio.
func (b *bench) deadlock() error {
	header("Net", "Verdicts", "States with `--reduce stubborn`", "States by default", "Time by default")
	for _, name := range []string{"hard/Kanban-PT-00200", "hard/FMS-PT-00200", "speed/Peterson-PT-3"} {
		models, err := b.find("mcc/" + name + "/model.pnml")
		if err != nil {
			return err
		}
		text, err := os.ReadFile(models[0])
		if err != nil {
			return err
		}
		// The contest's instances with 20 tokens differ only in the marking.
		net, err := b.write("net.pnml", strings.ReplaceAll(string(text), "<text>200</text>", "<text>20</text>"))
		if err != nil {
			return err
		}
		_, stubborn, err := b.ask("check", net, "-p", "deadlock-free", "--reduce", "stubborn")
		if err != nil {
			return err
		}
		m, auto, err := b.ask("check", net, "-p", "deadlock-free")
		if err != nil {
			return err
		}
		row(strings.Replace(filepath.Base(name), "00200", "00020", 1), auto.verdicts(), humanize.Comma(stubborn.stored()), humanize.Comma(auto.stored()), m.time())
	}
	return nil
}

// unreduced shows what answering a question costs beyond counting the same states.
func (b *bench) unreduced() error {
	process, err := b.process(threeBranches)
	if err != nil {
		return err
	}
	nets, err := b.find("mcc/speed/Peterson-PT-3/model.pnml")
	if err != nil {
		return err
	}
	alone := bench{binaries: b.binaries[:1]} // the sections speed and sweep compare builds
	header("Net", "Property", "States", "Threads", "`states`", "`check --reduce none`", "Ratio", "Memory of `states`", "Memory of `check`", "Ratio")
	for _, job := range []struct{ name, path, property string }{
		{"BPEL process of three branches", process, "terminates"},
		{"Peterson-PT-3", nets[0], "deadlock-free"},
	} {
		for _, threads := range []string{"1", "2"} {
			count, counted, err := alone.ask("states", job.path, "--threads", threads, "--data", "ignore")
			if err != nil {
				return err
			}
			check, checked, err := alone.ask("check", job.path, "-p", job.property, "--reduce", "none", "--threads", threads, "--data", "ignore")
			if err != nil {
				return err
			}
			if checked.stored() != counted.States {
				return fmt.Errorf("%s: the check stored %d of %d states", job.name, checked.stored(), counted.States)
			}
			row(job.name, "`"+job.property+"`", humanize.Comma(counted.States), threads,
				count.time(), check.time(), fmt.Sprintf("%.1f", check.wall.Seconds()/count.wall.Seconds()),
				count.memory(), check.memory(), fmt.Sprintf("%.1f", float64(check.peak)/float64(count.peak)))
		}
	}
	return nil
}

func (b *bench) scaling() error {
	header("Kanban cards", "States", "Edges", "Threads", "Time", "Time per edge", "Memory")
	for _, cards := range []int{6, 8} {
		net, err := b.write("kanban.lola", kanban(cards))
		if err != nil {
			return err
		}
		for _, threads := range []string{"1", "2"} {
			m, r, err := b.ask("states", net, "--threads", threads)
			if err != nil {
				return err
			}
			row(fmt.Sprint(cards), humanize.Comma(r.States), humanize.Comma(r.Edges), threads, m.time(),
				fmt.Sprintf("%.1f ns", float64(m.wall.Nanoseconds())/float64(r.Edges)), m.memory())
		}
	}
	return nil
}

// kanban returns the usual Kanban system of four cells in LoLA's format. Parts
// pass from the first cell to the second and third at once, and on to the fourth.
func kanban(cards int) string {
	var places, marking []string
	var transitions strings.Builder
	transition := func(name, from, to string) {
		fmt.Fprintf(&transitions, "TRANSITION %s CONSUME %s; PRODUCE %s;\n", name, from, to)
	}
	for _, cell := range []string{"1", "2", "3", "4"} {
		places = append(places, "card"+cell, "work"+cell, "faulty"+cell, "done"+cell)
		marking = append(marking, fmt.Sprintf("card%s:%d", cell, cards))
		transition("reject"+cell, "work"+cell, "faulty"+cell)
		transition("rework"+cell, "faulty"+cell, "work"+cell)
		transition("accept"+cell, "work"+cell, "done"+cell)
	}
	transition("enter", "card1", "work1")
	transition("split", "done1, card2, card3", "card1, work2, work3")
	transition("join", "done2, done3, card4", "card2, card3, work4")
	transition("leave", "done4", "card4")
	return fmt.Sprintf("PLACE %s;\nMARKING %s;\n%s", strings.Join(places, ", "), strings.Join(marking, ", "), &transitions)
}
