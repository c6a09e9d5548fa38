// Package perception keeps the WorldState: what the sensors have said, each value with its age.
package perception

import "time"

// Now is both times of an event.
type Now struct {
	ROS  time.Duration // since the ROS epoch; ages use it
	Mono time.Duration // since any fixed moment; heartbeats and deadlines use it
}

// WorldState is everything that the shield knows of the robot and its surroundings.
type WorldState struct {
	Now      Now
	readings map[string]*reading
}

type reading struct {
	value  float64
	source string
	stamp  time.Duration
}

// Reading is the latest value of a fact that the policy binds to a topic.
func (w *WorldState) Reading(name string) (value float64, source string, age time.Duration, ok bool) {
	r, ok := w.readings[name]
	if !ok {
		return 0, "", 0, false
	}
	return r.value, r.source, w.Now.ROS - r.stamp, true
}

// SetReading stores the value of a fact that the policy binds to a topic.
func (w *WorldState) SetReading(name string, value float64, source string, stamp time.Duration) {
	if w.readings == nil {
		w.readings = map[string]*reading{}
	}
	w.readings[name] = &reading{value, source, stamp}
}
