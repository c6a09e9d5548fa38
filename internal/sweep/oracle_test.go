package sweep_test

import (
	"math"
	"math/cmplx"
)

// The oracle steps a base through time and measures distances. It shares no code with the package.

type twist struct {
	v complex128
	w float64
}

type oracle struct {
	corners              []complex128 // none for a circle
	radius               float64
	braking, turnBraking float64
	measured, command    twist
	lead, hold           float64
	points               []complex128
	wheels, axes         bool                         // what changes speed on its own
	earlyStops           float64                      // how many other times and rates worst tries
	visit                func(at, heading complex128) // if set, it is told of every pose
}

// look is the least distance from the body at a pose to any point.
func (o *oracle) look(at complex128, yaw float64) float64 {
	least, heading := math.Inf(1), cmplx.Rect(1, yaw)
	if o.visit != nil {
		o.visit(at, heading)
	}
	for _, p := range o.points {
		least = min(least, o.distance((p-at)*cmplx.Conj(heading)))
	}
	return least
}

func (o *oracle) distance(p complex128) float64 {
	if len(o.corners) == 0 {
		return cmplx.Abs(p) - o.radius
	}
	best, crossings := math.Inf(1), 0
	for i, a := range o.corners {
		b := o.corners[(i+1)%len(o.corners)]
		local := (p - a) * cmplx.Conj(b-a)
		squared := real(b-a)*real(b-a) + imag(b-a)*imag(b-a)
		d := p - a - (b-a)*complex(math.Max(0, math.Min(1, real(local)/squared)), 0)
		if s := real(d)*real(d) + imag(d)*imag(d); s < best {
			best = s
		}
		if (real(a) > real(p)) != (real(b) > real(p)) && imag(a)+imag(b-a)*real(p-a)/real(b-a) > imag(p) {
			crossings++
		}
	}
	return math.Sqrt(best) * float64(1-2*(crossings%2))
}

// clearance is the least distance to any point when the base takes up the scaled command at agility times its
// braking rate, holds it for the given time, and brakes.
func (o *oracle) clearance(scale, agility, hold float64) float64 {
	at, yaw, now, least := complex128(0), 0.0, o.measured, math.Inf(1)
	look := func() { least = min(least, o.look(at, yaw)) }
	// glide moves for a time while the velocity changes evenly to next.
	glide := func(next twist, seconds float64) {
		const steps = 40
		for i := 0.5; i < steps && seconds > 0; i++ {
			v, w := now.v+(next.v-now.v)*complex(i/steps, 0), now.w+(next.w-now.w)*i/steps
			at += v * cmplx.Rect(seconds/steps, yaw+w*seconds/steps/2)
			yaw += w * seconds / steps
			look()
		}
		now = next
	}
	needed := func(to twist) float64 { return cmplx.Abs(to.v-now.v)/o.braking + math.Abs(to.w-now.w)/o.turnBraking }
	look()
	glide(now, o.lead)
	target := twist{o.command.v * complex(scale, 0), o.command.w * scale}
	if change := needed(target) / agility; change > hold {
		share := hold / change
		glide(twist{now.v + (target.v-now.v)*complex(share, 0), now.w + (target.w-now.w)*share}, hold)
	} else {
		glide(target, change)
		glide(target, hold-change)
	}
	glide(twist{}, needed(twist{}))
	return least
}

// unevenClearance is the least distance when each wheel, or each axis, chases its own set point at its braking rate.
func (o *oracle) unevenClearance(scale, hold float64) float64 { return o.chasing(scale, hold, 1, 1) }

// chasing is the same for a base that takes up the command, and brakes, so many times as quickly.
func (o *oracle) chasing(scale, hold, takingUp, stopping float64) float64 {
	at, yaw, now, least := complex128(0), 0.0, o.measured, math.Inf(1)
	chase := func(value, goal complex128, most float64) complex128 {
		if gap := cmplx.Abs(goal - value); gap > most {
			return value + (goal-value)*complex(most/gap, 0)
		}
		return goal
	}
	drive := func(goal twist, seconds, agility float64) {
		const steps = 100
		dt, half := seconds/steps, complex(o.braking/o.turnBraking, 0)
		most := agility * o.braking * dt
		for range steps {
			w, goalW := complex(now.w, 0), complex(goal.w, 0)
			next := twist{chase(now.v, goal.v, most), real(chase(w, goalW, agility*o.turnBraking*dt))}
			if o.wheels {
				left, right := chase(now.v-w*half, goal.v-goalW*half, most), chase(now.v+w*half, goal.v+goalW*half, most)
				next = twist{(left + right) / 2, real((right - left) / half / 2)}
			}
			turn := (now.w + next.w) / 2 * dt
			at, yaw, now = at+(now.v+next.v)*cmplx.Rect(dt/2, yaw+turn/2), yaw+turn, next
			least = min(least, o.look(at, yaw))
		}
	}
	drive(now, o.lead, 1)
	goal := twist{o.command.v * complex(scale, 0), o.command.w * scale}
	if math.IsInf(takingUp, 1) {
		now, takingUp = goal, 1
	}
	drive(goal, hold, takingUp)
	drive(twist{}, (cmplx.Abs(now.v)/o.braking+math.Abs(now.w)/o.turnBraking)/stopping, stopping)
	return least
}

// worst is the least clearance of a prompt start, a slow start, an immediate stop and an uneven base.
func (o *oracle) worst(scale float64) float64 {
	least := min(o.clearance(scale, math.Inf(1), o.hold), o.clearance(scale, 1, o.hold), o.clearance(0, 1, 0))
	if (o.wheels || o.axes) && scale > 0 {
		least = min(least, o.unevenClearance(scale, o.hold))
	}
	for stop := 0.0; stop < o.earlyStops && scale > 0; stop++ {
		least = min(least, o.stoppedAfter(scale, o.hold*stop/o.earlyStops))
		agility := o.earlyStops / (stop + 0.001)
		least = min(least, o.clearance(scale, agility, o.hold))
		if o.wheels || o.axes {
			least = min(least, o.chasing(scale, o.hold, agility, 1), o.chasing(scale, 0, 1, agility), o.chasing(scale, o.hold, agility, agility))
			// A base that starts at once may be stopped at any time, even before it has taken up the command.
			const nearlyAtOnce, longestStart = 1e3, 2.0
			share := stop / (o.earlyStops - 1)
			least = min(least, o.chasing(scale, o.hold*share, math.Inf(1), 1), o.chasing(scale, longestStart*share/nearlyAtOnce, nearlyAtOnce, 1))
			least = min(least, o.chasing(scale, 0, math.Inf(1), agility))
		}
	}
	return least
}

// stoppedAfter is the least clearance of a base at its braking rates that is stopped after a time.
func (o *oracle) stoppedAfter(scale, hold float64) float64 {
	if o.wheels || o.axes {
		return min(o.clearance(scale, 1, hold), o.unevenClearance(scale, hold))
	}
	return o.clearance(scale, 1, hold)
}

// thorough is the same case with many early stops and quicker rates, which makes it slow.
func (o oracle) thorough() *oracle {
	o.earlyStops = 32
	return &o
}

// careful tries a few of those.
func (o oracle) careful() *oracle {
	o.earlyStops = 4
	return &o
}

// cap is the scale up to which every scale keeps the margin.
func (o *oracle) cap(margin float64) float64 {
	low := 0.0
	for low < 1 && o.worst(low+0.125) >= margin {
		low += 0.125
	}
	for step := 0.0625; low < 1 && step > 1e-4; step /= 2 {
		if o.worst(low+step) >= margin {
			low += step
		}
	}
	return low
}
