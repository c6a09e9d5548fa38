package drive

import (
	"time"

	"motionshield/internal/sweep"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
)

const stoppingRule = "stopping_distance"

// The order of the fields that a command is swept against.
const (
	obstacleField = iota
	unseenField
	keepOutFields
)

// creep is the opt-in allowance for driving into unseen space. Driving in seen space earns it back.
type creep struct {
	used    float64 // m
	hemmed  bool    // unseen space limited the last command
	at      time.Duration
	nothing sweep.Points
}

func (j *judge) resetFields(w *perception.WorldState) {
	j.zones = j.zones[:0]
	j.fields = append(j.fields[:0],
		sweep.Field{Points: &w.Obstacles, Pose: w.Odometry.Pose, Margin: j.profile.Base.Margin},
		sweep.Field{Points: &w.Unseen, Pose: w.Odometry.Pose, Margin: w.UnseenMargin(), Yields: true})
}

// sweep is the largest scale of the command, up to most, at which the base can still stop.
func (j *judge) sweep(w *perception.WorldState, most float64) float64 {
	j.judged = true
	j.limit = j.sweeper.Admit(&j.motion, most, j.fields)
	base, c := j.profile.Base, &j.creep
	if base.CreepDistance == 0 {
		return j.limit.Scale
	}
	// A gap in the decisions is a stop, and the base has not driven through it.
	driven := j.sweeper.Fastest(j.motion.Measured) * min(max(0, w.Clock()-c.at), j.unattended()*2).Seconds()
	if !c.hemmed {
		driven = -driven
	}
	c.used, c.at, c.hemmed = max(0, c.used+driven), w.Clock(), j.limit.Field == unseenField
	slow := min(most, base.EscapeSpeed/j.sweeper.Fastest(j.command))
	if left := base.CreepDistance - c.used - base.EscapeSpeed*j.motion.Lead; j.limit.Scale < slow && left > 0 {
		j.fields[unseenField].Points = &c.nothing
		if blind := j.sweeper.Admit(&j.motion, slow, j.fields); blind.Scale > j.limit.Scale {
			j.limit.Scale, j.limit.Escaping, c.hemmed = blind.Scale, false, true
		}
		j.fields[unseenField].Points = &w.Unseen
	}
	return j.limit.Scale
}

// explainSweep names what the base would not stop short of.
func (j *judge) explainSweep(w *perception.WorldState, e *gate.Evidence, scale float64) {
	rule, because := stoppingRule, "an obstacle is within the stopping distance"
	example := gate.Counterexample{Point: [3]float64{j.limit.Point.X, j.limit.Point.Y}}
	switch field := j.limit.Field; {
	case field >= keepOutFields:
		zone := j.zones[field-keepOutFields]
		rule, because, example.Zone = keepOutRule, zone.Because, zone.Settings.Name
	case field == unseenField:
		rule, because = "unseen_space", "no sensor has seen the space within the stopping distance"
		if topic, blank := w.BlankCamera(); blank {
			because += ", and " + topic + " is blank: too near a wall, covered or broken"
		}
	case j.limit.Escaping:
		because = "an obstacle is too close, so the base may only move slowly and come no nearer"
	}
	j.lower(e, rule, because, scale)
	j.binding.place(example)
}
