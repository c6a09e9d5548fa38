package demo

import (
	"errors"
	"io"
	"time"

	"motionshield/internal/core"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
	"motionshield/pkg/policy"
)

// InProcess is a driver for Play that needs no ROS and does not wait for real time.
func InProcess(out io.Writer) func(shielded bool) (*Show, error) {
	return func(shielded bool) (*Show, error) {
		p, err := profile.Load(Profile)
		if err != nil {
			return nil, err
		}
		rig := sim.NewRig(p, Stage(p))
		show := NewShow(rig.Sim, shielded, out)
		if shielded {
			rules, err := policy.Load(p.Policy)
			if err != nil {
				return nil, err
			}
			shield, err := core.New(p, rules, rig)
			if err != nil {
				return nil, err
			}
			rig.Attach(shield)
			rig.OnRecord = func(record *machine.Record) { show.Decided(record.Decision.Packet()) }
		}
		for !show.Stepped() {
			if !show.started && rig.Time > 5*time.Second {
				return nil, errors.New("the robot never moved: " + show.decision.Reason())
			}
			if rig.Time%sim.ProposalPeriod == 0 && show.Clock() < PlannerDies {
				show.Proposed(Plan(show.Clock()))
				rig.Propose(show.asked)
			}
			show.Sent(rig.Output)
			rig.Run(sim.Step)
		}
		return show, nil
	}
}
