package perception

import (
	"fmt"
	"slices"
	"time"

	"motionshield/internal/profile"
)

// The names under which the world denies motion.
const (
	EStopRule       = "emergency_stop"
	ClockRule       = "clock_paused"
	MissingRule     = "sensor_missing"
	StaleRule       = "sensor_stale"
	InvalidRule     = "sensor_invalid"
	NoTransformRule = "transform_missing"
)

// Fault is a reason for the robot to stand still.
type Fault struct {
	Rule    string
	Topic   string // empty if it concerns none
	Because string
}

// SetEStop latches or resets the emergency stop.
func (w *WorldState) SetEStop(stopped bool) { w.estop = stopped }

// EStopped reports whether the emergency stop is latched.
func (w *WorldState) EStopped() bool { return w.estop }

// Hold keeps the robot still until Release is called with the same rule.
func (w *WorldState) Hold(rule, because string) {
	w.Release(rule)
	w.holds = append(w.holds, Fault{Rule: rule, Because: because})
}

// Release ends a hold.
func (w *WorldState) Release(rule string) {
	w.holds = slices.DeleteFunc(w.holds, func(f Fault) bool { return f.Rule == rule })
}

// Held names what forbids all motion, whatever the sensors say: the e-stop, a hold or a paused clock.
func (w *WorldState) Held() (Fault, bool) {
	switch {
	case w.estop:
		return Fault{Rule: EStopRule, Because: "the emergency stop is latched; call ~/reset to release it"}, true
	case len(w.holds) > 0:
		return w.holds[0], true
	case w.Now.Mono-w.progress > w.profile.Timing.MaxPause.Duration():
		return Fault{Rule: ClockRule, Because: "ROS time stands still: the simulator is paused, or nothing publishes /clock"}, true
	}
	return Fault{}, false
}

// Blind names the first evidence that a base needs and does not have.
func (w *WorldState) Blind() (Fault, bool) {
	if fault, faulty := w.Check(&w.Odometry.Feed); faulty {
		return fault, true
	}
	for _, s := range w.Sources {
		if fault, faulty := w.Check(&s.Feed); faulty {
			return fault, true
		}
	}
	return w.PeopleUnknown()
}

// PeopleUnknown reports a tracker that is named in the profile and is not delivering.
func (w *WorldState) PeopleUnknown() (Fault, bool) {
	if p := w.profile.People; p == nil || p.Type == profile.MovingReturns {
		return Fault{}, false
	}
	return w.Check(&w.Tracker)
}

// Explain adds a hint to the reason given while a topic is silent. An empty hint removes it.
func (w *WorldState) Explain(topic, hint string) {
	if w.hints == nil {
		w.hints = map[string]string{}
	}
	w.hints[topic] = hint
}

// Explained is a reason about a silent topic, with its hint if it has one.
func (w *WorldState) Explained(topic, because string) string {
	if hint := w.hints[topic]; hint != "" {
		return because + ": " + hint
	}
	return because
}

// Feed is how one topic's evidence stands.
type Feed struct {
	Topic  string
	MaxAge time.Duration
	Stamp  time.Duration // of the latest good message
	heard  bool
	broken Fault // what was wrong with the latest message, if anything
}

// Break marks the feed as unusable until its next good message.
func (f *Feed) Break(rule, format string, args ...any) {
	f.broken = Fault{rule, f.Topic, f.Topic + " " + fmt.Sprintf(format, args...)}
}

// Accept notes a good message.
func (f *Feed) Accept(stamp time.Duration) { f.Stamp, f.heard, f.broken = stamp, true, Fault{} }

func (f *Feed) void() { *f = Feed{Topic: f.Topic, MaxAge: f.MaxAge} }

// Timely reports whether a message with this stamp should be read. One from the future breaks the feed;
// one that was overtaken on the way is passed over.
func (w *WorldState) Timely(f *Feed, stamp time.Duration) bool {
	if ahead := stamp - w.Now.ROS; ahead > w.tolerance {
		f.Break(InvalidRule, "is stamped %s s in the future, limit %s s%s", seconds(ahead), seconds(w.tolerance), clockHint(ahead))
		return false
	}
	return !f.heard || stamp >= f.Stamp || w.Age(f.Stamp) > f.MaxAge
}

// Check names what is wrong with a feed, if anything.
func (w *WorldState) Check(f *Feed) (Fault, bool) {
	if f.broken.Rule != "" {
		return f.broken, true
	}
	if !f.heard {
		return Fault{MissingRule, f.Topic, w.Explained(f.Topic, "nothing has arrived on "+f.Topic)}, true
	}
	if age := w.Age(f.Stamp); age > f.MaxAge {
		because := f.Topic + " is " + seconds(age) + " s old, limit " + seconds(f.MaxAge) + " s" + clockHint(age)
		return Fault{StaleRule, f.Topic, w.Explained(f.Topic, because)}, true
	}
	return Fault{}, false
}

func seconds(d time.Duration) string {
	if d > time.Minute {
		return fmt.Sprintf("%.0f", d.Seconds())
	}
	return fmt.Sprintf("%.4g", d.Round(10*time.Millisecond).Seconds())
}

// clockHint explains a gap that only two different clocks can make.
func clockHint(gap time.Duration) string {
	if gap > 365*24*time.Hour {
		return " (is use_sim_time set alike on every node, and is the stamp filled in?)"
	}
	return ""
}
