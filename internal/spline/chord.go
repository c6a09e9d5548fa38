package spline

import "math"

// tracedSegments is how many segments a chord may span and still be measured by their control points. That is
// several times the work of going by waypoints, and gains little once segments are short beside the whole.
const tracedSegments = 12

// Chord writes how far each joint is from its position at one time by another, and a bound on how far it strays
// meanwhile from the straight line between the two postures. The pace along that line does not count.
func (c *Curve) Chord(from, to float64, shifts, strays []float64) {
	const usualJoints = 8
	first, last := c.SegmentAt(from), c.SegmentAt(to)
	start, length := make([]float64, 0, usualJoints), 0.0
	for j := range c.Joints {
		start = append(start, c.polynomials[first*c.Joints+j].position(from-c.Points[first].Time))
		shifts[j], strays[j] = c.polynomials[last*c.Joints+j].position(to-c.Points[last].Time)-start[j], 0
		length += shifts[j] * shifts[j]
	}
	// What lies within the strays of the line is convex, so it holds whatever lies between points that it holds.
	hold := func(positions []float64) {
		share := 0.0
		for j, position := range positions {
			share += (position - start[j]) * shifts[j]
		}
		if share = larger(share, 0); share < length {
			share /= length
		} else {
			share = 1
		}
		for j, position := range positions {
			strays[j] = larger(strays[j], math.Abs(position-start[j]-share*shifts[j]))
		}
	}
	if last-first < tracedSegments {
		controls := append(make([]float64, 0, 5*usualJoints), make([]float64, 5*c.Joints)...)
		for s := first; s <= last; s++ {
			begins := c.Points[s].Time
			for j := range c.Joints {
				for k, control := range c.polynomials[s*c.Joints+j].controls(max(from, begins)-begins, min(to, c.Points[s+1].Time)-begins) {
					controls[k*c.Joints+j] = control
				}
			}
			for k := range 5 {
				hold(controls[k*c.Joints : (k+1)*c.Joints])
			}
		}
	} else {
		for s := first + 1; s <= last; s++ {
			hold(c.Points[s].Position)
		}
		for j := range c.Joints {
			bulge := 0.0
			for s := first; s <= last; s++ {
				duration := c.Points[s+1].Time - c.Points[s].Time
				bulge = larger(bulge, c.accelerations[s*c.Joints+j]*duration*duration/8)
			}
			strays[j] += bulge
		}
	}
	for j := range shifts {
		shifts[j] = math.Abs(shifts[j])
	}
}
