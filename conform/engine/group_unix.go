//go:build unix

package engine

import (
	"os/exec"
	"syscall"
)

// A group is a process group, led by a shell that kills it when its input ends.
// The input is a pipe from this program, so the group cannot outlive it however
// it dies. Until the leader is reaped, no other group can have the same number.
type group struct{ leader *exec.Cmd }

func startInGroup(cmd *exec.Cmd) (*group, error) {
	leader := exec.Command("/bin/sh", "-c", `trap '' TERM INT HUP; echo; read line; kill -s KILL 0`)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return nil, err
	}
	armed, err := leader.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	g := &group{leader}
	if _, err = armed.Read(make([]byte, 1)); err == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
		err = cmd.Start()
	}
	if err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

func (g *group) terminate() { _ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGTERM) }

func (g *group) kill() {
	_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL)
	_ = g.leader.Wait() // it reports the signal
}
