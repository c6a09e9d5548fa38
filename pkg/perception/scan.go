package perception

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

const (
	mostBeams  = 100_000
	widestBeam = 0.2  // rad; a scan any coarser says too little about the space between its beams
	level      = 0.96 // cosine of the most that a planar sensor may tilt: 16 degrees
	rangeBeam  = 0.02 // rad; the beams that a range sensor's cone is cut into
)

// ReadScan takes a lidar's sweep.
func (w *WorldState) ReadScan(s *Source, m *msgs.LaserScan) {
	pose, ok := w.position(&s.Feed, &m.Header)
	if !ok {
		return
	}
	n, first, step := len(m.Ranges), float64(m.AngleMin), float64(m.AngleIncrement)
	nearest, furthest := float64(m.RangeMin), float64(m.RangeMax)
	sweepTime := max(float64(m.ScanTime), math.Abs(float64(m.TimeIncrement))*float64(n))
	sound := n <= mostBeams && math.Abs(first) < 100 && math.Abs(step) > 1e-6 && math.Abs(step) <= widestBeam &&
		math.Abs(step)*float64(n-1) < 2*math.Pi+widestBeam && nearest >= 0 && furthest > nearest && sweepTime >= 0
	if !sound {
		s.Break(InvalidRule, "is malformed: %d beams from %.3g rad in steps of %.3g rad, %.3g to %.3g m, in %.3g s",
			n, first, step, nearest, furthest, sweepTime)
		return
	}
	upright := pose.Axes.Z.Z
	if math.Abs(upright) < level {
		s.Break(InvalidRule, "is tilted by more than 16 degrees: give it as a cloud")
		return
	}
	f, limits, valid := &s.fan, newLimits(s.Settings, nearest, furthest, math.Abs(upright)), false
	f.beams = slices.Grow(f.beams[:0], n)[:n]
	for i, r := range m.Ranges {
		f.beams[i] = limits.classify(float64(r))
		if view := s.Settings.FieldOfView; view < 2*math.Pi && math.Abs(math.Remainder(first+float64(i)*step, 2*math.Pi)) > view/2 {
			f.beams[i] = beam{kind: masked}
		}
		valid = valid || f.beams[i].measured()
	}
	if !valid {
		s.Break(InvalidRule, "has no valid beam: the lidar is covered or broken")
		return
	}
	if step*upright < 0 { // clockwise as seen from above
		slices.Reverse(f.beams)
		first += float64(n-1) * step
	}
	along := geom.Unit(first)
	f.pose = geom.Pose2{At: pose.At.XY(), Heading: geom.Unit(pose.Axes.Apply(geom.Vec3{X: along.X, Y: along.Y}).XY().Angle())}
	f.step, f.stamp, f.blind, f.furthest = math.Abs(step), m.Header.Stamp.Duration(), limits.nearest, limits.furthest
	f.level, f.height = true, pose.At.Z
	// Some drivers give these times in the wrong unit. No sweep outlasts the age limit.
	w.absorb(s, time.Duration(min(sweepTime, s.MaxAge.Seconds())*float64(time.Second)))
}

// ReadRange takes a sonar's or an infrared sensor's reading. The object may be anywhere on its arc.
func (w *WorldState) ReadRange(s *Source, m *msgs.Range) {
	pose, ok := w.position(&s.Feed, &m.Header)
	if !ok {
		return
	}
	view, nearest, furthest, r := float64(m.FieldOfView), float64(m.MinRange), float64(m.MaxRange), float64(m.Range)
	if sound := view >= 0 && view <= math.Pi && nearest >= 0 && furthest >= nearest && furthest > 0; !sound {
		s.Break(InvalidRule, "is malformed: a cone of %.3g rad, %.3g to %.3g m", view, nearest, furthest)
		return
	}
	// Many sonars clamp a reading to their limits, or go past the maximum to say that nothing is there.
	switch ranged := nearest < furthest; {
	case r > furthest, ranged && r == furthest:
		r = math.Inf(1)
	case ranged && r == nearest && r > 0:
		r = math.Inf(-1)
	}
	limits := newLimits(s.Settings, nearest, furthest, pose.Axes.X.XY().Len())
	reading := limits.classify(r)
	if reading.kind == unknown && s.Settings.NoReturnRange == 0 {
		s.Break(InvalidRule, "has no valid reading")
		return
	}
	view = max(min(view, s.Settings.FieldOfView), rangeBeam)
	f, n := &s.fan, int(math.Ceil(view/rangeBeam))
	f.beams = slices.Grow(f.beams[:0], n)[:n]
	for i := range f.beams {
		f.beams[i] = reading
	}
	f.step, f.stamp, f.blind = view/float64(n), m.Header.Stamp.Duration(), limits.nearest
	f.pose = pose.Flat().Then(geom.NewPose2(0, 0, (f.step-view)/2))
	f.binary, f.height = nearest == furthest, pose.At.Z
	f.level = limits.flatten >= level
	w.absorb(s, 0)
}

// limits is the span in which a sensor's readings are trusted.
type limits struct {
	nearest, furthest, declared float64
	flatten                     float64 // shortens the range of a tilted sensor to the ground
}

func newLimits(settings *profile.Source, nearest, furthest, flatten float64) limits {
	return limits{max(nearest, settings.MinRange), min(furthest, settings.MaxRange), furthest, flatten}
}

// classify follows REP 117. Zero is a failed reading too, as the TurtleBot3's lidars write it.
func (l *limits) classify(r float64) beam {
	const float32Rounding = 1e-6 // m; a reading of exactly the limit is valid
	switch {
	case r > 0 && r >= l.nearest-float32Rounding && r <= l.furthest+float32Rounding:
		return beam{kind: hit, reach: r * l.flatten}
	case math.IsInf(r, 1) || r > l.furthest && r <= l.declared:
		return beam{kind: open, reach: l.furthest * l.flatten}
	case math.IsInf(r, -1) || r > 0 && r < l.nearest:
		return beam{kind: tooClose}
	}
	return beam{kind: unknown}
}
