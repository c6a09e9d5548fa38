package spline

import "math"

// polynomial gives one joint's position from the time since its segment began. The constant comes first.
type polynomial [6]float64

func join(from, to *Point, joint int) polynomial {
	t, start := to.Time-from.Time, from.Position[joint]
	mean := (to.Position[joint] - start) / t
	if from.Velocity == nil || to.Velocity == nil {
		return polynomial{start, mean}
	}
	v0, v1 := from.Velocity[joint], to.Velocity[joint]
	if from.Acceleration == nil || to.Acceleration == nil {
		return polynomial{start, v0, (3*mean - 2*v0 - v1) / t, (v0 + v1 - 2*mean) / (t * t)}
	}
	a0, a1 := from.Acceleration[joint]*t/2, to.Acceleration[joint]*t/2
	return polynomial{
		start, v0, a0 / t,
		(10*mean - 6*v0 - 4*v1 - 3*a0 + a1) / (t * t),
		(-15*mean + 8*v0 + 7*v1 + 3*a0 - 2*a1) / (t * t * t),
		(6*mean - 3*v0 - 3*v1 - a0 + a1) / (t * t * t * t),
	}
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

type span struct {
	lowest, highest     Extreme
	speed, acceleration float64
}

// span finds the exact extremes. Each derivative is monotonic between the roots of the next, which brackets its own.
func (p *polynomial) span(duration float64) span {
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
	s := span{lowest: Extreme{Value: p[0]}, highest: Extreme{Value: p[0]}}
	times, s.acceleration = roots(p.acceleration, append(times, duration), second[:0])
	times, s.speed = roots(p.velocity, times, first[:0])
	for _, t := range times[1:] {
		if position := p.position(t); position < s.lowest.Value {
			s.lowest = Extreme{position, t}
		} else if position > s.highest.Value {
			s.highest = Extreme{position, t}
		}
	}
	return s
}

// roots takes the times between which f is monotonic. It returns the first and last of them with f's roots
// between, and f's largest magnitude.
func roots(f func(float64) float64, times, into []float64) ([]float64, float64) {
	into = append(into, times[0])
	before := f(times[0])
	largest := math.Abs(before)
	for i, t := range times[1:] {
		after := f(t)
		if (before < 0) != (after < 0) {
			low, high := times[i], t
			// The error of an extreme goes with the square of its time's.
			for fine := min(2e-5, (high-low)/64); high-low > fine && fine > 1e-12; {
				if middle := (low + high) / 2; (f(middle) < 0) == (before < 0) {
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
