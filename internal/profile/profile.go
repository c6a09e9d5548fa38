// Package profile reads the file that describes a robot, its topics and its limits.
package profile

import (
	"path/filepath"
	"time"

	"motionshield/config"
	"motionshield/internal/yamlfile"
)

// Version is the newest profile format.
const Version = 1

// Seconds is a duration as a profile writes it.
type Seconds float64

// Duration converts to Go's unit.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// Profile is a checked profile with its defaults filled in.
type Profile struct {
	Version  int      `yaml:"version"`
	Policy   string   `yaml:"policy"`
	Frames   Frames   `yaml:"frames"`
	Base     *Base    `yaml:"base,omitempty"`
	Inputs   []Input  `yaml:"inputs"`
	Locks    []Lock   `yaml:"locks,omitempty"`
	Output   Output   `yaml:"output"`
	Stops    Stops    `yaml:"stops"`
	Odometry Odometry `yaml:"odometry"`
	Sources  []Source `yaml:"sources"`
	Memory   Memory   `yaml:"memory"`
	People   *People  `yaml:"people,omitempty"`
	Zones    []Zone   `yaml:"zones,omitempty"`
	Docking  *Docking `yaml:"docking,omitempty"`
	DeadMan  DeadMan  `yaml:"dead_man"`
	Timing   Timing   `yaml:"timing"`
	Record   Record   `yaml:"record"`
	Arm      *Arm     `yaml:"arm,omitempty"`
	Planners `yaml:",inline"`

	// File is where the profile came from.
	File config.File `yaml:"-" json:"-"`
}

// Frames names the TF frames. The odometry frame is the one that odometry messages name.
type Frames struct {
	Base   string  `yaml:"base"`
	Map    string  `yaml:"map"`
	MaxAge Seconds `yaml:"max_age"` // of a transform that is not static
}

// DeadMan sets up the process that stops the robot when the shield's heartbeat ends.
type DeadMan struct {
	Timeout Seconds `yaml:"timeout"`
}

// Timing bounds how odd the clocks may be.
type Timing struct {
	FutureTolerance Seconds `yaml:"future_tolerance"`
	MaxPause        Seconds `yaml:"max_pause"` // monotonic; how long ROS time may stand still
	Deadline        Seconds `yaml:"deadline"`  // monotonic; for one decision
}

// Record sets up the audit log.
type Record struct {
	Enabled   bool    `yaml:"enabled"`
	Directory string  `yaml:"directory,omitempty"` // under $ROS_HOME if empty
	BudgetMiB float64 `yaml:"budget_mib"`
}

// unwritten tells a key that the file leaves out from one that it gives as empty text, which is a fault.
const unwritten = "\x00"

func defaults() Profile {
	return Profile{
		Version:  Version,
		Policy:   unwritten,
		Frames:   Frames{Base: "base_footprint", Map: "map", MaxAge: 2},
		Inputs:   []Input{{Name: "planner", Topic: "cmd_vel_in", Type: Twist, Timeout: defaultCommandTimeout}},
		Output:   Output{Topic: "cmd_vel", Type: Twist, SpeedLimit: "speed_limit"},
		Stops:    Stops{Silence: Immediate, Lock: Immediate, Zero: Immediate},
		Odometry: Odometry{Topic: "odom", MaxAge: 0.3},
		Memory:   Memory{Free: 5, Obstacles: 10, BlindRing: 0.05},
		DeadMan:  DeadMan{Timeout: 0.07},
		Timing:   Timing{FutureTolerance: 0.15, MaxPause: 0.5, Deadline: 0.05},
		Record:   Record{Enabled: true, BudgetMiB: 256},
	}
}

func (p *Profile) defaultPolicy() string {
	switch {
	case p.Agents != nil:
		return "agents"
	case p.Routes != nil:
		return "route"
	case p.Arm != nil && p.Base == nil:
		return "arm"
	}
	return "drive"
}

// Load reads the profile at a path, or the stock one of that name.
func Load(name string) (*Profile, error) {
	file, err := config.Profile(name)
	if err != nil {
		return nil, err
	}
	return Parse(file)
}

// Parse checks a profile's text and fills in its defaults.
func Parse(file config.File) (*Profile, error) {
	p := defaults()
	if err := yamlfile.Decode(file.Name, file.Text, &p); err != nil {
		return nil, err
	}
	if p.Policy == unwritten {
		p.Policy = p.defaultPolicy()
	}
	p.File = file
	var faults []error
	p.check(checker{file: file, faults: &faults})
	if len(faults) > 0 {
		return nil, summarise(faults)
	}
	return &p, nil
}

// Path resolves a path written in the profile.
func (p *Profile) Path(written string) string {
	if filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(p.File.Dir, written)
}

// PolicyName is the policy's stock name, or its path from the working directory.
func (p *Profile) PolicyName() string {
	if config.IsStock(p.Policy) || filepath.IsAbs(p.Policy) {
		return p.Policy
	}
	if path := p.Path(p.Policy); !config.IsStock(path) {
		return path
	}
	return p.Policy
}

// Unattended is the longest that the base can go on obeying a command after the shield has failed.
func (p *Profile) Unattended() Seconds {
	if p.Base != nil && p.Base.CommandTimeout > 0 {
		return p.Base.CommandTimeout
	}
	return p.DeadMan.Timeout
}

func (p *Profile) check(c checker) {
	if p.Version != Version {
		c.at("version").fail("is %d; this release reads version %d", p.Version, Version)
	}
	c.at("policy").text(p.Policy)
	c.at("frames", "base").text(p.Frames.Base)
	c.at("frames", "map").text(p.Frames.Map)
	c.at("frames", "max_age").seconds(p.Frames.MaxAge, 0.01, 60)
	c.at("dead_man", "timeout").seconds(p.DeadMan.Timeout, 0.05, 5)
	c.at("timing", "future_tolerance").seconds(p.Timing.FutureTolerance, 0, 1)
	c.at("timing", "max_pause").seconds(p.Timing.MaxPause, 0.1, 10)
	c.at("timing", "deadline").seconds(p.Timing.Deadline, 0.001, 1)
	c.at("record", "budget_mib").number(p.Record.BudgetMiB, 1, 1<<20)
	p.checkCommands(c)
	p.checkSensing(c)
	p.checkZones(c)
	refuseZeroCaps(c)
	if p.People != nil {
		p.People.check(c.at("people"))
	}
	if p.Base != nil {
		p.Base.check(c.at("base"))
	}
	if p.Arm != nil {
		p.Arm.check(c.at("arm"))
	}
	if p.Base == nil && p.Arm == nil && p.Planners == (Planners{}) {
		c.at("base").fail("is missing, so there is nothing to shield")
	}
	p.Planners.check(c, p)
}
