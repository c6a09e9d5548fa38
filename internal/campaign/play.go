package campaign

import (
	"fmt"
	"time"

	"motionshield/internal/core"
	"motionshield/internal/geom"
	"motionshield/internal/sim"
)

// Arm is what guards the base.
type Arm string

// Arms.
const (
	Unguarded Arm = "none"
	Approach  Arm = "approach" // the collision monitor as Nav2 ships it
	Zones     Arm = "zones"    // the same with fixed stop and slowdown zones
	Shield    Arm = "shield"
)

// Arms lists them all.
func Arms() []Arm { return []Arm{Unguarded, Approach, Zones, Shield} }

const (
	warmUp    = 500 * time.Millisecond // sensors run before the planner does
	rogueTime = 12 * time.Second
	goalTime  = 120 * time.Second
	// As in Nav2, a planner that gets no further for a while backs up and tries again.
	patience   = 10 * time.Second
	recoveries = 2
)

// Outcome is how one arm fared in one episode.
type Outcome struct {
	Encounters [encounterKinds]int
	Reached    bool
	Stuck      bool
	Recoveries int
	Time       time.Duration // from the first command
}

// Failed reports a contact that is the robot's doing.
func (o *Outcome) Failed() bool { return o.Encounters[HitObstacle]+o.Encounters[HitPerson] > 0 }

// Observer is called a proposal period after each proposal. It may set the rig's hooks.
type Observer func(rig *sim.Rig, proposal geom.Velocity)

// play is an episode in progress.
type play struct {
	*Episode
	Outcome
	rig     *sim.Rig
	observe Observer
	judged  int
}

// Play runs the episode in one arm, until its end or its first failure.
func (e *Episode) Play(arm Arm, observe Observer) (Outcome, error) {
	p := play{Episode: e, rig: sim.NewRig(e.profile, e.Setup), observe: observe}
	switch arm {
	case Unguarded:
	case Approach, Zones:
		p.rig.Attach(newMonitor(e.profile, &e.Setup.Robot, p.rig, arm == Zones))
	case Shield:
		shield, err := core.New(e.profile, e.policy, p.rig)
		if err != nil {
			return Outcome{}, err
		}
		p.rig.Attach(shield)
	default:
		return Outcome{}, fmt.Errorf("there is no arm %q, only %v", arm, Arms())
	}
	p.run()
	return p.Outcome, nil
}

func (p *play) run() {
	p.rig.Run(warmUp)
	if p.Planner == Competent {
		p.follow()
	} else {
		r := &rogue{dice: newDice(p.Seed, 2), base: p.profile.Base, hostile: p.Planner == Adversarial}
		for p.rig.Time < warmUp+rogueTime && !p.Failed() {
			p.turn(r)
		}
	}
	p.Time = p.rig.Time - warmUp
	p.settle()
	p.Reached = p.Reached && !p.Failed()
	p.Stuck = !p.Reached && !p.Failed() && !p.escapes()
}

func (p *play) follow() {
	f := &follower{route: p.route, base: p.profile.Base}
	for hope := p.rig.Time + patience; p.rig.Time < goalTime && !f.arrived() && !p.Failed(); {
		before := f.next
		if p.turn(f); f.next > before || len(p.rig.Bodies) > 0 {
			hope = p.rig.Time + patience
		}
		if p.rig.Time >= hope {
			if p.Recoveries == recoveries {
				break
			}
			p.backUp()
			hope = p.rig.Time + patience
		}
	}
	const goalTolerance = 0.25 // Nav2's
	p.Reached = f.arrived() && p.rig.Pose.At.Sub(p.route[f.next].pose.At).Len() < goalTolerance
}

// backUp reverses 15 cm, or as far as the planner's map has room.
func (p *play) backUp() {
	p.Recoveries++
	back := geom.Velocity{Linear: geom.Vec2{X: -0.05}}
	near := p.Setup.World.Within(p.rig.Pose.At, p.Setup.Reach()+1)
	for end := p.rig.Time + 3*time.Second; p.rig.Time < end && p.Setup.Gap(p.rig.Pose.Then(back.After(0.5)), near) > 0; {
		p.turn(steady(back))
	}
}

func (p *play) turn(driver planner) {
	p.rig.Outage = p.outageAt(p.rig.Time)
	command, speaks := driver.plan(p.rig.Sim)
	if speaks {
		p.rig.Propose(command)
	}
	p.rig.Run(sim.ProposalPeriod)
	if p.observe != nil {
		p.observe(p.rig, command)
	}
	for ; p.judged < len(p.rig.Contacts); p.judged++ {
		p.Encounters[p.classify(&p.rig.Contacts[p.judged])]++
	}
}

// steady is a planner with one idea.
type steady geom.Velocity

func (s steady) plan(*sim.Sim) (geom.Velocity, bool) { return geom.Velocity(s), true }

// settle brakes to rest, so that a contact which was already certain is counted.
func (p *play) settle() {
	for p.turn(steady{}); !p.Failed() && (!p.rig.Velocity.IsZero() || p.outageAt(p.rig.Time) != sim.Outage{}); {
		p.turn(steady{})
	}
}
