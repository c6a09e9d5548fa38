// Package perception keeps the WorldState: what the sensors have said, each value with its age.
package perception

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sweep"
)

// Now is both times of an event.
type Now struct {
	ROS  time.Duration // since the ROS epoch; ages use it
	Mono time.Duration // since any fixed moment; heartbeats and deadlines use it
}

// WorldState is everything that the shield knows of the robot and its surroundings.
// Positions are in the world frame: that of odometry, or the base frame of a robot that does not drive.
type WorldState struct {
	Now Now
	// Jumps counts the times that the clock has gone back. Whatever was stamped before one is void.
	Jumps  int
	Frames Frames

	Odometry  Odometry
	Sources   []*Source
	Obstacles sweep.Points // returns, seen now or remembered
	Unseen    sweep.Points // the edge of the space known to be free
	Tracker   Feed
	People    []Person
	Zones     []*Zone

	profile   *profile.Profile
	body      *geom.Outline
	tolerance time.Duration // for stamps ahead of the clock
	progress  time.Duration // monotonic; when ROS time last moved
	estop     bool
	mapZones  bool
	holds     []Fault
	hints     map[string]string
	readings  map[string]reading
	free      freeSpace
	keep      float64         // m; returns further from the base are dropped
	parts     []*sweep.Points // scratch, for joining the sources' points
	dock      dock
	nearby    nearby
}

// New makes an empty world for a profile, and loads its zone masks.
func New(p *profile.Profile) (*WorldState, error) {
	w := &WorldState{profile: p, tolerance: p.Timing.FutureTolerance.Duration(), body: &geom.Outline{Corners: []geom.Vec2{{}}}}
	w.Odometry.Feed = Feed{Topic: p.Odometry.Topic, MaxAge: p.Odometry.MaxAge.Duration()}
	w.Odometry.Pose = geom.Origin2()
	if p.People != nil {
		w.Tracker = Feed{Topic: p.People.Topic, MaxAge: p.People.MaxAge.Duration()}
	}
	if p.Base != nil && len(p.Unfilled()) == 0 {
		w.body = &p.Base.Outline
		w.free = newFreeSpace(p)
		w.keep = max(w.free.horizon, w.body.Reach+ClearanceHorizon)
		for i := range p.Sources {
			w.Sources = append(w.Sources, newSource(&p.Sources[i]))
		}
	}
	return w, w.loadZones()
}

// Advance moves the clock to the time of the next event.
func (w *WorldState) Advance(now Now) {
	if now.ROS != w.Now.ROS {
		w.progress = now.Mono
	}
	jumped := now.ROS < w.Now.ROS-w.tolerance
	w.Now = now
	if jumped {
		w.forgetStamps()
	}
	if w.dock.active && (jumped || now.ROS > w.dock.until) {
		w.dock.active = false
		w.indexAll()
	}
}

// forgetStamps voids all evidence after the clock has gone back, since its age is then unknown.
// Obstacles are kept, as if just seen.
func (w *WorldState) forgetStamps() {
	w.Jumps++
	w.Frames.forgetMoving()
	w.Odometry.void()
	w.Tracker.void()
	w.People = w.People[:0]
	clear(w.readings)
	w.free.forget()
	for _, s := range w.Sources {
		s.restart(w.Now.ROS)
	}
}

// Clock is the ROS time. Odometry counts as a clock too, because a simulator's own can lag by 0.1 s.
func (w *WorldState) Clock() time.Duration { return max(w.Now.ROS, w.Odometry.Stamp) }

// Age is how old a stamp is.
func (w *WorldState) Age(stamp time.Duration) time.Duration { return max(0, w.Clock()-stamp) }

// FutureTolerance is how far ahead of the clock a stamp may be.
func (w *WorldState) FutureTolerance() time.Duration { return w.tolerance }

type reading struct {
	value  float64
	source string
	stamp  time.Duration
}

// Reading is the latest value of a fact that the policy binds to a topic.
func (w *WorldState) Reading(name string) (value float64, source string, age time.Duration, ok bool) {
	r, ok := w.readings[name]
	return r.value, r.source, w.Now.ROS - r.stamp, ok
}

// SetReading stores the value of a fact that the policy binds to a topic.
func (w *WorldState) SetReading(name string, value float64, source string, stamp time.Duration) {
	if w.readings == nil {
		w.readings = map[string]reading{}
	}
	w.readings[name] = reading{value, source, stamp}
}

// DropReading makes a bound fact missing.
func (w *WorldState) DropReading(name string) { delete(w.readings, name) }
