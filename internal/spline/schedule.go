package spline

import (
	"math"
	"slices"
	"sort"
)

const (
	rampStep     = 0.02 // the rate changes evenly for this long at a time
	ShortestStep = 1e-4 // closer waypoints would be spoilt by rounding their times to nanoseconds
	// A segment is sent again as cubics, which can change pace: no longer than this, no further off it, and at most this many.
	cubicLength   = 0.1
	cubicError    = 1e-7
	cubicsAtMost  = 64
	historyLength = 2.0
)

// Schedule says how far along a curve the arm is at each time. Its rate is curve time per second.
// It is a value: Changed leaves the original as it was.
type Schedule struct {
	Curve *Curve
	marks []mark // the rate changes evenly between marks, and stays after the last
}

type mark struct{ time, along, rate float64 }

// Steady runs a curve at one rate from time zero.
func Steady(curve *Curve, rate float64) Schedule { return Schedule{curve, []mark{{rate: rate}}} }

// At is the curve's time and the rate.
func (s Schedule) At(t float64) (along, rate float64) {
	i := sort.Search(len(s.marks)-1, func(i int) bool { return s.marks[i+1].time > t })
	m := s.marks[i]
	elapsed, rate := max(0, t-m.time), m.rate
	if i+1 < len(s.marks) {
		rate += (s.marks[i+1].rate - m.rate) * elapsed / (s.marks[i+1].time - m.time)
	}
	return min(m.along+elapsed*(m.rate+rate)/2, s.Curve.Duration()), rate
}

// Point is the state at a time.
func (s Schedule) Point(t float64) Point {
	along, rate := s.At(t)
	return s.Curve.point(t, along, rate)
}

// End is when the arm comes to rest, and whether that is at the end of the curve.
func (s Schedule) End() (t float64, complete bool) {
	last := s.marks[len(s.marks)-1]
	if left := s.Curve.Duration() - last.along; last.rate > 0 || left <= 0 {
		return last.time + max(0, left)/max(last.rate, math.SmallestNonzeroFloat64), true
	}
	return last.time, false
}

// Changed follows s until a time, then moves to another rate as fast as the acceleration limits allow.
// At both rates the curve itself must need less than those limits.
func (s Schedule) Changed(at, rate float64, accelerations []float64) Schedule {
	if end, complete := s.End(); complete && at >= end {
		return s
	}
	m := mark{time: max(at, s.marks[0].time)}
	m.along, m.rate = s.At(m.time)
	first := sort.Search(len(s.marks)-1, func(i int) bool { return s.marks[i+1].time > m.time-historyLength })
	kept := sort.Search(len(s.marks), func(i int) bool { return s.marks[i].time >= m.time })
	marks := append(slices.Clone(s.marks[first:kept]), m)
	for m.rate != rate && m.along < s.Curve.Duration() {
		m = s.step(m, rate, accelerations)
		marks = append(marks, m)
	}
	return Schedule{s.Curve, marks}
}

// step ramps towards a rate for one rampStep, or as far as the next waypoint.
func (s Schedule) step(m mark, rate float64, limits []float64) mark {
	segment := s.Curve.SegmentAt(m.along)
	speeds, accelerations := s.Curve.Bounds(segment)
	fastest, change := max(m.rate, rate), 1/ShortestStep
	for j, speed := range speeds {
		if speed > 0 {
			change = min(change, max(limits[j]-accelerations[j]*fastest*fastest, 0.01*limits[j])/speed)
		}
	}
	duration, next := math.Abs(rate-m.rate)/change, rate
	if change = math.Copysign(change, rate-m.rate); duration > rampStep {
		duration, next = rampStep, m.rate+change*rampStep
	}
	along := m.along + duration*(m.rate+next)/2
	if waypoint := s.Curve.Points[segment+1].Time; along > waypoint {
		along, next = waypoint, math.Sqrt(max(0, m.rate*m.rate+2*change*(waypoint-m.along)))
		duration = 2 * (along - m.along) / (m.rate + next)
	}
	return mark{m.time + duration, along, next}
}

// Waypoints is what to send to a controller so that it follows the schedule from one time, from which their own
// count, to another or to the end.
func (s Schedule) Waypoints(from, until float64) []Point {
	from = max(from, s.marks[0].time)
	end, _ := s.End()
	last := mark{time: min(end, until)}
	if last.along, last.rate = s.At(last.time); last.rate > 0 && end <= until {
		last.along = s.Curve.Duration()
	}
	var points []Point
	add := func(at mark) {
		if n := len(points); n == 0 || at.time-from >= points[n-1].Time+ShortestStep && at.time <= last.time-ShortestStep {
			points = append(points, s.Curve.point(at.time-from, at.along, at.rate))
		}
	}
	m := mark{time: from}
	m.along, m.rate = s.At(from)
	for _, next := range append(slices.Clone(s.marks), last) {
		if next.time < from || next.time > last.time {
			continue
		}
		add(m)
		s.Curve.eachKnot(m.along, next.along, func(along float64) { add(m.towards(next, along)) })
		m = next
	}
	if end <= until {
		last.rate = 0
	}
	return append(points, s.Curve.point(max(last.time-from, ShortestStep), last.along, last.rate))
}

// towards is the mark at a place between this one and the next.
func (m mark) towards(next mark, along float64) mark {
	rate := math.Sqrt(m.rate*m.rate + (next.rate*next.rate-m.rate*m.rate)*(along-m.along)/(next.along-m.along))
	return mark{m.time + 2*(along-m.along)/(m.rate+rate), along, rate}
}

// eachKnot visits the times between two where a cubic must start for the whole to match the curve.
func (c *Curve) eachKnot(from, to float64, visit func(float64)) {
	for s := c.SegmentAt(from); s < c.Segments() && c.Points[s].Time < to; s++ {
		start, duration, cubics := c.Points[s].Time, c.Points[s+1].Time-c.Points[s].Time, c.cubicsFor(s)
		for i := range int(cubics) {
			if t := start + duration*float64(i)/cubics; t > from && t < to {
				visit(t)
			}
		}
	}
}

// cubicsFor is how many equal cubics stand in for a segment. One of length h is off by at most h⁴/384 of the fourth derivative.
func (c *Curve) cubicsFor(segment int) float64 {
	if c.linear(segment) {
		return 1
	}
	duration, snap := c.Points[segment+1].Time-c.Points[segment].Time, 0.0
	for _, p := range c.polynomials[segment*c.Joints : (segment+1)*c.Joints] {
		snap = max(snap, math.Abs(24*p[4]), math.Abs(24*p[4]+120*p[5]*duration))
	}
	return min(cubicsAtMost, math.Ceil(duration/min(cubicLength, math.Sqrt(math.Sqrt(384*cubicError/snap)))))
}

// point has no velocity on a line, so that the controller keeps to the line and cuts no corner.
func (c *Curve) point(time, along, rate float64) Point {
	p := Point{Time: time, Position: make([]float64, c.Joints)}
	segment := c.SegmentAt(along)
	if c.linear(segment) && segment > 0 && along == c.Points[segment].Time {
		segment--
	}
	if !c.linear(segment) {
		p.Velocity = make([]float64, c.Joints)
	}
	c.Within(segment, along, p.Position, p.Velocity)
	for j := range p.Velocity {
		p.Velocity[j] *= rate
	}
	return p
}
