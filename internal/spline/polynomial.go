package spline

import "math"

// polynomial gives one joint's position from the time since its segment began. The constant comes first.
type polynomial [6]float64

func (p *polynomial) join(from, to *Point, joint int) {
	t, start := to.Time-from.Time, from.Position[joint]
	per := 1 / t
	mean := (to.Position[joint] - start) * per
	if p[0], p[1] = start, mean; from.Velocity == nil || to.Velocity == nil {
		return
	}
	v0, v1 := from.Velocity[joint], to.Velocity[joint]
	if p[1] = v0; from.Acceleration == nil || to.Acceleration == nil {
		p[2], p[3] = (3*mean-2*v0-v1)*per, (v0+v1-2*mean)*(per*per)
		return
	}
	a0, a1 := from.Acceleration[joint]*t/2, to.Acceleration[joint]*t/2
	p[2] = a0 * per
	p[3] = (10*mean - 6*v0 - 4*v1 - 3*a0 + a1) * (per * per)
	p[4] = (-15*mean + 8*v0 + 7*v1 + 3*a0 - 2*a1) * (per * per * per)
	p[5] = (6*mean - 3*v0 - 3*v1 - a0 + a1) * (per * per * per * per)
}

func (p *polynomial) position(t float64) float64 {
	return p[0] + t*(p[1]+t*(p[2]+t*(p[3]+t*(p[4]+t*p[5]))))
}

func (p *polynomial) velocity(t float64) float64 {
	return p[1] + t*(2*p[2]+t*(3*p[3]+t*(4*p[4]+t*5*p[5])))
}

func (p *polynomial) acceleration(t float64) float64 {
	return 2*p[2] + t*(6*p[3]+t*(12*p[4]+t*20*p[5]))
}

// controls are the Bézier control points between two times, without the first, which is the position there.
func (p *polynomial) controls(from, to float64) [5]float64 {
	start, end, h := p.position(from), p.position(to), to-from
	leaves, arrives := p.velocity(from)*h/5, p.velocity(to)*h/5
	return [5]float64{start + leaves, start + 2*leaves + p.acceleration(from)*h*h/20, end - 2*arrives + p.acceleration(to)*h*h/20, end - arrives, end}
}

// atEnds is the largest speed and acceleration, if all extremes are at the ends, as in most segments of a dense trajectory.
// It tells so from the acceleration's Bernstein coefficients, between which that stays.
func (p *polynomial) atEnds(duration float64) (speed, acceleration float64, ok bool) {
	a1, a2, a3 := 6*p[3]*duration, 12*p[4]*duration*duration, 20*p[5]*duration*duration*duration
	first := 2 * p[2]
	second, third, last := first+a1/3, first+(2*a1+a2)/3, first+a1+a2+a3
	v0 := p[1]
	v4 := v0 + duration/4*(first+second+third+last)
	speed, acceleration = larger(math.Abs(v0), math.Abs(v4)), larger(math.Abs(first), math.Abs(last))
	return speed, acceleration, v0*v4 >= 0 && first*second >= 0 && first*third >= 0 && first*last >= 0 && (first != 0 || second == 0 && third == 0) &&
		larger(math.Abs(second), math.Abs(third)) <= acceleration
}

// larger is max without its costly care for NaN and negative zero.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

type span struct {
	lowest, highest     Extreme
	speed, acceleration float64
}

// span finds the exact extremes. Each derivative is monotonic between the roots of the next, which brackets its own.
func (p *polynomial) span(duration float64) (s span) {
	var first, second [7]float64
	times := append(first[:0], 0)
	a, b, c := 60*p[5], 24*p[4], 6*p[3]
	q := -(b + math.Copysign(math.Sqrt(b*b-4*a*c), b)) / 2 // this form of the roots holds when a is zero too
	early, late := q/a, c/q
	if late < early {
		early, late = late, early
	}
	for _, t := range [2]float64{early, late} {
		if t > 0 && t < duration {
			times = append(times, t)
		}
	}
	s.lowest.Value, s.highest.Value = p[0], p[0]
	times, s.acceleration = (&polynomial{2 * p[2], 6 * p[3], 12 * p[4], 20 * p[5]}).roots(append(times, duration), second[:0])
	times, s.speed = (&polynomial{p[1], 2 * p[2], 3 * p[3], 4 * p[4], 5 * p[5]}).roots(times, first[:0])
	for _, t := range times[1:] {
		if position := p.position(t); position < s.lowest.Value {
			s.lowest = Extreme{position, t}
		} else if position > s.highest.Value {
			s.highest = Extreme{position, t}
		}
	}
	return s
}

// roots takes the times between which p is monotonic. It returns the first and last of them with p's roots
// between, and p's largest magnitude.
func (p *polynomial) roots(times, into []float64) ([]float64, float64) {
	into = append(into, times[0])
	before := p.position(times[0])
	largest := math.Abs(before)
	for i, t := range times[1:] {
		after := p.position(t)
		if (before < 0) != (after < 0) {
			low, high := times[i], t
			// The error of an extreme goes with the square of its time's.
			for fine := min(2e-5, (high-low)/64); high-low > fine && fine > 1e-12; {
				if middle := (low + high) / 2; (p.position(middle) < 0) == (before < 0) {
					low = middle
				} else {
					high = middle
				}
			}
			into = append(into, low)
		}
		before, largest = after, max(largest, math.Abs(after))
	}
	return append(into, times[len(times)-1]), largest
}
