package campaign

import "motionshield/internal/sim"

// Encounter is a kind of contact.
type Encounter int

// The first two are failures. The rest are people who touch a robot that could not have prevented it.
const (
	HitObstacle Encounter = iota
	HitPerson
	AtRest     // the robot stood still
	Retreating // the robot's motion was widening the gap
	Surprise   // the person came into view too late for any robot of this profile to stop
	encounterKinds
)

func (e Encounter) String() string {
	return [...]string{
		"contacts with an obstacle", "contacts with a person",
		"walked into at rest", "walked into while retreating", "person came into view too late",
	}[e]
}

func (e *Episode) classify(c *sim.Contact) Encounter {
	if !c.Person {
		return HitObstacle
	}
	base := e.profile.Base
	// Whoever arrives within this time, at no more than the profile's speed, appeared inside the separation distance.
	stopping := e.Setup.Tracker.Delay + base.ReactionTime.Duration() +
		seconds(c.VelocityWhenWarned.Speed()/base.Braking+c.VelocityWhenWarned.TurnRate()/base.TurnBraking)
	const rounding = 1e-6 // m/s
	switch {
	case c.Velocity.IsZero() && c.Closing <= 0:
		return AtRest
	case c.Closing < -rounding:
		return Retreating
	case c.InView < stopping:
		return Surprise
	}
	return HitPerson
}
