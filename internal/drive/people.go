package drive

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/sweep"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
)

// emptyRoom is the distance reported, in metres, when the tracker sees nobody nearer.
const emptyRoom = 100

func (j *judge) mindPeople(w *perception.WorldState, e *gate.Evidence) {
	j.walkers.update(w)
	scale, point, distance := j.separation(w, &j.motion)
	e.Set(j.slots.humanDistance, distance, w.Tracker.Topic, w.Age(w.Tracker.Stamp))
	if j.lower(e, "separation_distance", "a person could reach the base before it stops", scale) {
		j.binding.place(gate.Counterexample{Object: "person", Point: [3]float64{point.X, point.Y}})
	}
}

// separation is the largest scale that keeps ISO/TS 15066's protective distance from everyone,
//
//	S = v_h·(T_r + T_s) + S_r + S_s + C + Z_d + Z_r,
//
// with where the person who sets it stands, and the distance to the nearest one.
func (j *judge) separation(w *perception.WorldState, m *sweep.Motion) (scale float64, point geom.Vec2, nearest float64) {
	p, body := j.profile.People, j.sweeper.Body
	speed, stopTime := j.sweeper.Fastest(m.Command), j.sweeper.StopTime(m.Command)
	unattended := j.unattended().Seconds()
	reaction := float64(j.profile.Base.ReactionTime) + unattended
	fixed := p.Radius + p.Intrusion + p.Uncertainty + p.Speed*reaction + j.sweeper.Fastest(m.Measured)*m.Lead
	near := 0
	for i := range w.People {
		if w.People[i].At.XY().Sub(w.Odometry.Pose.At).Len() < body.Reach+p.Radius+p.CrowdDistance {
			near++
		}
	}
	if near > 1 {
		fixed += p.CrowdMargin
	}
	scale, nearest = math.Inf(1), emptyRoom
	for i := range w.People {
		person := &w.People[i]
		at := w.Odometry.Pose.Unapply(person.At.XY())
		distance := body.Distance(at)
		nearest = min(nearest, max(0, distance-p.Radius))
		spare := distance - fixed - p.Speed*w.Age(person.Stamp).Seconds()
		switch person.Class {
		case perception.Child:
			spare -= p.ChildMargin
		case perception.UnknownPerson:
			spare -= p.UnknownMargin
		case perception.Adult:
		}
		// What is left must hold k·(v_h·T_s + v·T_r) + k²·v·T_s/2.
		spare = max(0, spare)
		linear := p.Speed*stopTime + speed*reaction
		allowed := 2 * spare / (linear + math.Sqrt(linear*linear+2*speed*stopTime*spare))
		if retreat := p.RetreatSpeed / speed; allowed < min(retreat, scale) && j.retreats(m.Command.Scale(min(retreat, 1)), at, j.walkers.walks(person)) {
			allowed = retreat
		}
		if allowed < scale {
			scale, point = allowed, at
		}
	}
	return scale, point, nearest
}
