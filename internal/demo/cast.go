//go:build ros

package demo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"motionshield/internal/profile"
)

// cast is the other processes of one run.
type cast struct {
	folder  string
	players []*player // the planner first
}

type player struct {
	name    string
	command *exec.Cmd
	ended   chan struct{}
	killed  bool
}

// startCast returns what it started even on an error, so that it can be dismissed.
func startCast(p *profile.Profile, folder string, shielded bool) (*cast, error) {
	c := &cast{folder: folder}
	self, err := os.Executable()
	if err != nil {
		return c, err
	}
	if !shielded {
		return c, c.start("planner", self, PlannerRole)
	}
	if err := c.start("planner", self, PlannerRole, "--ros-args", "-r", "cmd_vel:="+p.Inputs[0].Topic); err != nil {
		return c, err
	}
	for _, name := range []string{"shield_node", "shield_deadman"} {
		if err := c.start(name, filepath.Join(filepath.Dir(self), name), "--ros-args", "-p", "config:="+Profile); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c *cast) start(name, program string, args ...string) error {
	log, err := os.Create(filepath.Join(c.folder, name+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	p := &player{name: name, command: exec.Command(program, args...), ended: make(chan struct{})}
	p.command.Stdout, p.command.Stderr = log, log
	p.command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	if err := p.command.Start(); err != nil {
		return err
	}
	c.players = append(c.players, p)
	go func() {
		_ = p.command.Wait() // fault reports the state
		close(p.ended)
	}()
	return nil
}

func (c *cast) killPlanner() {
	c.players[0].killed = true
	_ = c.players[0].command.Process.Kill() // fails only if it is dead already
}

// fault reports a process that ended by itself.
func (c *cast) fault() error {
	for _, p := range c.players {
		select {
		case <-p.ended:
			if !p.killed {
				return fmt.Errorf("%s ended early (%v): see %s", p.name, p.command.ProcessState, filepath.Join(c.folder, p.name+".log"))
			}
		default:
		}
	}
	return nil
}

// dismiss ends every process, and lets their last messages pass so that none reaches the next run.
func (c *cast) dismiss() {
	for _, p := range c.players {
		_ = p.command.Process.Signal(syscall.SIGTERM) // fails only if it is dead already
		select {
		case <-p.ended:
		case <-time.After(5 * time.Second):
			_ = p.command.Process.Kill()
		}
	}
	time.Sleep(200 * time.Millisecond)
}
