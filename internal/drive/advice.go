package drive

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

const (
	advicePeriod = 100 * time.Millisecond
	adviceRepeat = time.Second // while limited, for a controller that starts late
	adviceStep   = 0.01        // m/s; a smaller change is not worth a message
)

// advice is the speed limit that Nav2's controller is told to plan with.
type advice struct {
	message    msgs.SpeedLimit
	at, sentAt time.Duration // monotonic
}

func (m *Machine) advises() bool {
	p := m.profile
	limitsSpeed := func(z profile.Zone) bool { return z.Type == profile.Shared || z.Type == profile.Speed }
	return p.Output.SpeedLimit != "" && (p.People != nil || p.Docking != nil || slices.ContainsFunc(p.Zones, limitsSpeed))
}

// advise publishes the cap that people, zones and docking put on full speed along the present course. Obstacles are
// left out: the controller plans around them itself, and would crawl at every wall that it meant to turn from.
func (m *Machine) advise(now machine.Now) {
	a := &m.advice
	if now.Mono-a.at < advicePeriod || !m.advises() {
		return
	}
	a.at = now.Mono
	limit, known := m.speedLimit()
	changed := math.Abs(limit-a.message.SpeedLimit) >= adviceStep
	if known && (changed || limit > 0 && now.Mono-a.sentAt >= adviceRepeat) {
		a.message.Header.Stamp, a.message.SpeedLimit, a.sentAt = msgs.TimeOf(now.ROS), limit, now.Mono
		m.sink.Publish(m.profile.Output.SpeedLimit, &a.message)
	}
}

// speedLimit is in Nav2's terms: zero means none.
func (m *Machine) speedLimit() (limit float64, known bool) {
	w, j, base := m.world, m.trial, m.profile.Base
	if _, blind := w.Blind(); blind || len(w.Sources) == 0 {
		return 0, false
	}
	course := geom.Vec2{X: 1}
	if speed := m.output.Speed(); speed > 0 {
		course = m.output.Linear.Scale(1 / speed)
	}
	_, age := w.Oldest()
	motion, scale := j.plan(w, geom.Velocity{Linear: course.Scale(base.MaxSpeed)}, age), 1.0
	if m.profile.People != nil {
		people, _, _ := j.separation(w, &motion)
		scale = min(scale, people)
	}
	if w.Docking() {
		scale = min(scale, m.profile.Docking.MaxSpeed/base.MaxSpeed)
	}
	if pose, err := w.InMap(); err == nil {
		for _, z := range w.Zones {
			if z.Settings.Type == profile.Shared || z.Settings.Type == profile.Speed {
				scale = j.speedZoneScale(z, pose, &motion, scale)
			}
		}
	}
	if scale >= 1 {
		return 0, true
	}
	return max(scale*base.MaxSpeed, base.EscapeSpeed), true // a stop is the gate's job: Nav2 cannot be told one
}
