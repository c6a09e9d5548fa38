// Package sandbox puts the shield's core on a simulated robot, for agents to try without ROS.
package sandbox

import (
	"context"
	"errors"
	"sync"
	"time"

	"motionshield/internal/armsim"
	"motionshield/internal/core"
	"motionshield/internal/gridmap"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
	"motionshield/pkg/policy"
)

const (
	mapResolution = 0.05
	warmUp        = time.Second // until every sensor has spoken
)

// Sandbox is a simulated robot behind the shield.
type Sandbox struct {
	Core *core.Core
	Base *sim.Rig    // nil for an arm
	Arm  *armsim.Rig // nil for a base

	mutex      sync.Mutex
	simulation interface {
		Now() machine.Now
		Run(span time.Duration)
	}
}

// NewBase starts a simulated base. Without a map, the robot gets one of the setup's world.
func NewBase(p *profile.Profile, rules *policy.Policy, setup sim.Setup, grid *gridmap.Grid) (*Sandbox, error) {
	if p.Base == nil || p.Arm != nil {
		return nil, errors.New("only a profile with a base and no arm can be simulated")
	}
	setup.Robot = sim.RobotFor(p)
	s := &Sandbox{Base: sim.NewRig(p, setup)}
	s.simulation = s.Base
	var err error
	if s.Core, err = core.New(p, rules, s.Base); err != nil {
		return nil, err
	}
	s.Base.Attach(s.Core)
	if p.Routes != nil {
		if grid == nil {
			if grid, err = setup.World.Map(mapResolution); err != nil {
				return nil, err
			}
		}
		s.Base.Send(p.Routes.Map, grid.OccupancyGrid(p.Frames.Map))
	}
	s.Step(warmUp)
	return s, nil
}

// Do runs an event at the core. Any goroutine may call it.
func (s *Sandbox) Do(event func(now machine.Now)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	now := s.simulation.Now()
	s.Core.Do(now, func() { event(now) })
}

// Step lets simulated time pass.
func (s *Sandbox) Step(span time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.simulation.Run(span)
}

// Run keeps simulated time going, pace times as fast as real time, until ctx ends.
func (s *Sandbox) Run(ctx context.Context, pace int) {
	ticker := time.NewTicker(machine.TickPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			s.Step(time.Duration(pace) * machine.TickPeriod)
		}
	}
}
