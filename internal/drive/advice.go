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
	adviceRepeat = time.Second     // for a controller that starts late
	adviceStep   = 0.01            // m/s; a smaller change is not worth a message
	adviceFrame  = "motion_shield" // tells the shield's messages from others'; the controller ignores the frame
	discovery    = 3 * time.Second // after this long, a publisher that the graph does not show is taken not to exist
)

// advice is the speed limit that Nav2's controller is told to plan with. The controller obeys the last message
// from anyone, and Nav2's own filter speaks only when its limit changes. So the shield passes that limit on.
type advice struct {
	own        float64 // m/s; zero is none
	others     msgs.SpeedLimit
	alone      bool          // nothing else publishes the topic
	aloneSince time.Duration // monotonic
	at, sentAt time.Duration // monotonic
	message    msgs.SpeedLimit
}

func (m *Machine) advicePorts() (ports machine.Ports) {
	p, a := m.profile, &m.advice
	if !m.advises() {
		return ports
	}
	topic, kind := p.Output.SpeedLimit, a.message.TypeName()
	ports.Outputs = []machine.Output{{Topic: topic, Type: kind, Delivery: machine.Queued, Surveyed: func(now machine.Now, alone bool) {
		if alone != a.alone {
			a.alone, a.aloneSince = alone, now.Mono
		}
	}}}
	ports.Inputs = []machine.Input{{Topic: topic, Type: kind, Delivery: machine.Queued, Receive: m.hearLimit}}
	return ports
}

func (m *Machine) advises() bool {
	p := m.profile
	limitsSpeed := func(z profile.Zone) bool { return z.Type == profile.Shared || z.Type == profile.Speed }
	return p.Output.SpeedLimit != "" && (p.People != nil || p.Docking != nil || slices.ContainsFunc(p.Zones, limitsSpeed))
}

func (m *Machine) hearLimit(now machine.Now, cdr []byte) {
	var heard msgs.SpeedLimit
	if msgs.Unmarshal(cdr, &heard) != nil || heard.Header.FrameID == adviceFrame || !geom.Finite(heard.SpeedLimit) || heard.SpeedLimit < 0 {
		return
	}
	a := &m.advice
	// It has replaced the shield's limit, or a message of the shield's that is still on its way will replace it.
	if a.others = heard; a.own > 0 || now.Mono-a.sentAt < adviceRepeat {
		m.announce(now, a.own)
	}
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
	changed := math.Abs(limit-a.own) >= adviceStep || (limit == 0) != (a.own == 0)
	// A shield that crashed may have left a limit. Where another node may have set one unheard, lifting would undo that.
	lifts := a.alone && now.Mono-a.aloneSince >= discovery && a.others.SpeedLimit == 0
	if known && (changed || (limit > 0 || lifts) && now.Mono-a.sentAt >= adviceRepeat) {
		m.announce(now, limit)
	}
}

// withdrawAdvice lifts the shield's limit as soon as the base is held, as it is when the shield shuts down.
func (m *Machine) withdrawAdvice(now machine.Now) {
	if m.advice.own == 0 {
		return
	}
	if _, held := m.world.Held(); held {
		m.announce(now, 0)
	}
}

// announce publishes the lower of the shield's limit and the others'. The shield's goes as a percentage,
// because some controllers speed up to an absolute limit that is above their own.
func (m *Machine) announce(now machine.Now, own float64) {
	a, percent := &m.advice, 100*own/m.profile.Base.MaxSpeed
	a.own, a.sentAt, a.message = own, now.Mono, a.others
	if a.others.Percentage {
		own = percent
	}
	if own > 0 && (a.others.SpeedLimit == 0 || own < a.others.SpeedLimit) {
		a.message.Percentage, a.message.SpeedLimit = true, percent
	}
	a.message.Header = msgs.Header{Stamp: msgs.TimeOf(now.ROS), FrameID: adviceFrame}
	m.sink.Publish(m.profile.Output.SpeedLimit, &a.message)
}

// speedLimit is in m/s. As in Nav2, zero means none.
func (m *Machine) speedLimit() (limit float64, known bool) {
	w, j, base := m.world, m.trial, m.profile.Base
	if _, held := w.Held(); held {
		return 0, true
	}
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
	return min(max(scale*base.MaxSpeed, base.EscapeSpeed), base.MaxSpeed), true // a stop is the gate's job: Nav2 cannot be told one
}
